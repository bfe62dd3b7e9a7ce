//! What a release promises: what it stored still opens.
//!
//! The samples in `tests/formats` were written by the first version of each format. Never make
//! them anew: add one when a format gets a new version.

use std::path::Path;

use serde_json::{Value, json};
use skillbake_files::digest::Digest;

use crate::client::{Client, LEGACY, assert_has, command, run};
use crate::fixture::{ROOT, STARTER, build, fresh, read, skillbake, token, write};
use crate::host::Host;

fn samples(name: &str) -> std::path::PathBuf {
    let folder = fresh(name);
    let formats = Path::new(ROOT).join("tests/formats");
    for file in walkdir::WalkDir::new(&formats).into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            let path = file.path().strip_prefix(&formats).unwrap().to_str().unwrap();
            write(&folder, path, std::fs::read(file.path()).unwrap());
        }
    }
    folder
}

#[test]
fn the_first_config_lock_file_and_bundle_still_open() {
    let folder = samples("formats-library");
    run(&mut skillbake(&folder, &["check", "config-1/skills", "--locked"]), "")
        .expect(0, "1 waived");
    let lock: Value =
        serde_json::from_str(&read(&folder, "config-1/skills/skillbake.lock")).unwrap();
    run(&mut skillbake(&folder, &["import", "bundle-1.tar.gz"]), "").expect(0, "imported into");
    // It is the locked library, and holds every file of that.
    write(&folder, "sample/skillbake.lock", lock.to_string());
    run(&mut skillbake(&folder, &["check", "sample", "--locked"]), "").expect(0, "passed");
}

#[test]
fn the_second_lock_file_and_the_first_source_record_and_sync_manifest_still_open() {
    let folder = samples("formats-sources").join("sources-1");
    let server = build(&folder.join("skills"), "sources-1", &["--locked"]);
    run(&mut skillbake(&folder, &["update", "--check"]), "").expect(0, "is up to date");

    let synced = folder.join(".claude/skills");
    std::fs::create_dir(folder.join(".claude")).unwrap();
    std::fs::rename(folder.join("../sync-1"), &synced).unwrap();
    let mut remove = command(&server, &["sync", "claude-code", "--scope", "user", "--remove"]);
    run(remove.env_clear().env("HOME", &folder), "").expect(0, "1 removed");
    assert!(!synced.join("tea").exists());
}

#[test]
fn the_third_lock_file_and_the_record_of_a_followed_plugin_still_open() {
    let folder = samples("formats-followed").join("sources-2");
    run(&mut skillbake(&folder, &["check", "--locked"]), "").expect(0, "passed: 1 skill");
    run(&mut skillbake(&folder, &["remove", "payments"]), "").expect(0, "refund");
}

#[test]
fn a_sync_manifest_with_roles_still_opens() {
    let folder = samples("formats-roles");
    let server = build(&folder.join("release-2/skills"), "formats-roles-server", &[]);
    let synced = folder.join(".claude/skills");
    std::fs::create_dir(folder.join(".claude")).unwrap();
    std::fs::rename(folder.join("sync-1-roles"), &synced).unwrap();
    for (role, kettle_stays) in [(&[][..], true), (&["--agent", "porter"], false)] {
        let mut remove = command(&server, &["sync", "claude-code", "--scope", "user", "--remove"]);
        run(remove.args(role).env_clear().env("HOME", &folder), "").expect(0, "removed");
        assert_eq!(["tea", "kettle"].map(|it| synced.join(it).exists()), [false, kettle_stays]);
    }
}

#[test]
fn the_first_audit_log_and_goal_state_still_open_and_go_on() {
    let folder = samples("formats-state");
    let mut server = command(
        STARTER,
        &["--agent", "project-planner", "--state", "state-1", "--audit", "audit-1"],
    );
    server.current_dir(&folder);
    let mut client = Client::open(server, LEGACY);
    assert_has(
        &client.call("get_agent_state", json!({})),
        &[
            "Write the parser",
            "completed",
            "\"dependencies\":[\"goal-1\"]",
            "execute_immediately",
            "\"language\":\"Rust\"",
        ],
    );
    assert_eq!(
        client.call_json("create_agent_goal", json!({"description": "More"}))["goal"]["id"],
        "goal-3"
    );
    run(command(STARTER, &["audit", "report", "audit-1"]).current_dir(&folder), "")
        .expect(0, "8 records is intact");
}

#[test]
fn a_lock_file_a_bundle_and_questions_of_a_library_with_a_model_still_open() {
    let folder = samples("formats-model").join("model-1");
    // It was locked below this licence.
    write(&folder, "LICENSE", read(ROOT.as_ref(), "LICENSE"));
    run(&mut skillbake(&folder, &["check", "--locked", "--deny-warnings"]), "").expect(0, "passed");
    run(&mut skillbake(&folder, &["test"]), "").expect(0, "0 of 4 questions failed");
    run(&mut skillbake(&folder, &["import", "bundle.tar.gz", "-o", "again"]), "")
        .expect(0, "model:");
    run(&mut skillbake(&folder, &["diff", "skills", "again"]), "").expect(0, "Nothing has changed");
}

#[test]
fn records_with_their_library_their_report_and_tokens_that_expire_still_open() {
    let folder = samples("formats-host");
    let server = |args: &[&str]| run(command(STARTER, args).current_dir(&folder), "");
    // An earlier report is known for one, and is replaced without `--force`.
    server(&["audit", "report", "audit-1-origin"]).expect(0, "2 records is intact");
    assert_has(
        &read(&folder, "audit-1-origin/reports/compliance-report.md"),
        &["| sample-host | 2 |", "| tea | ann | 1.2 sha256:"],
    );
    server(&["audit", "report", "audit-1-usage"]).expect(0, "5 records is intact");
    assert_has(
        &read(&folder, "audit-1-usage/reports/compliance-report.md"),
        &["| ann | sample-host | inn 1.0.0", "| tea | 1 | 1 |"],
    );
    assert_has(
        &server(&["token", "--list", "--tokens", "tokens-1.txt"]).expect(0, "").out,
        &[
            "whole library, never expires",
            "agent security-auditor, expires at 2999-07-01",
            "expired at 2020",
        ],
    );
}

/// Each folder has all that one release stores, for one small library.
const RELEASES: [&str; 2] = ["release-1", "release-2"];

#[test]
fn each_releases_lock_file_passes_until_a_file_or_a_setting_differs() {
    for release in RELEASES {
        let folder = samples(&format!("lock-of-{release}")).join(release);
        let check = || run(&mut skillbake(&folder, &["check", "--locked"]), "");
        // Neither release could read the script, which is in Windows-1252.
        assert_has(&check().expect(0, "passed").out, &["note[lock-mismatch]", "host: leaves.test"]);
        let server = build(&folder.join("skills"), &format!("{release}-locked"), &["--locked"]);
        assert!(!run(&mut command(&server, &["--version"]), "").out.contains("unapproved"));
        run(command(&server, &["verify", "--lock"]).arg(folder.join("skills")), "")
            .expect(0, "match the lock file");
        run(&mut skillbake(&folder, &["fix"]), "").expect(0, "changed");
        let config = read(&folder, "skills/skillbake.toml");
        assert!(!config.contains("edition") && !config.contains("lock-outdated"));
        check().expect(0, "passed");

        for (old, new, says) in [
            ("for a pot", "for a bath", "skill `kettle`: the facts"),
            ("1.0.0", "1.0.1", "config `server` was changed"),
        ] {
            write(&folder, "skills/skillbake.toml", config.replace(old, new));
            assert_has(&check().expect(1, says).out, &["skillbake lock"]);
            let other = build(&folder.join("skills"), &format!("{release}-other"), &[]);
            run(command(&other, &["verify", "--lock"]).arg(folder.join("skills")), "")
                .expect(1, "failed");
        }
        write(&folder, "skills/skillbake.toml", config);
        write(&folder, "skills/tea/scripts/brew.sh", "curl https://other.test/\n");
        check().expect(1, "has a new capability: host: other.test");
    }
}

#[test]
fn a_bundle_that_passed_its_releases_gate_unpacks_whole_and_is_then_reported_on() {
    for release in RELEASES {
        let folder = samples(&format!("bundle-of-{release}")).join(release);
        let import = run(&mut skillbake(&folder, &["import", "careless.tar.gz"]), "");
        assert_has(&import.expect(1, "unpacked into kitchen").err, &["error[remote-code]"]);
        let packed = std::fs::File::open(folder.join("careless.tar.gz")).unwrap();
        let mut compared = 0;
        for file in tar::Archive::new(flate2::read::GzDecoder::new(packed)).entries().unwrap() {
            let (mut file, mut bytes) = (file.unwrap(), Vec::new());
            std::io::copy(&mut file, &mut bytes).unwrap();
            if let Ok(path) = file.path().unwrap().strip_prefix("library") {
                assert_eq!(std::fs::read(folder.join("kitchen").join(path)).unwrap(), bytes);
                compared += 1;
            }
        }
        assert!(compared >= 8, "{compared}");
    }
}

#[test]
fn each_releases_goals_audit_log_and_tokens_go_on() {
    for release in RELEASES {
        let folder = samples(&format!("state-of-{release}")).join(release);
        let built = build(&folder.join("skills"), &format!("{release}-host"), &["--http"]);
        let server = |args: &[&str]| {
            run(command(&built, args).current_dir(&folder).env("SKILLBAKE_USER", "ann"), "")
        };
        let planner = ["--agent", "planner", "--state", "goals", "--audit", "audit"];
        let state = server(&[&planner[..], &["call", "get_agent_state"]].concat());
        assert_eq!(state.out, read(&folder, "state.json"));
        server(&["audit", "report", "audit", "--head", read(&folder, "head").trim()])
            .expect(0, "chain of 5 records is intact");
        assert_has(&read(&folder, "audit/reports/compliance-report.md"), &["| ann | 5 |"]);

        // No token is kept here, so each hash is exchanged for that of a new one.
        let (mut tokens, secrets) = (read(&folder, "tokens"), [token("ci"), token("guest")]);
        let hashes = tokens.split_whitespace().filter(|word| word.starts_with("sha256:"));
        for (hash, secret) in Vec::from_iter(hashes.map(str::to_owned)).iter().zip(&secrets) {
            tokens = tokens.replace(hash, &Digest::of(secret.as_bytes()).to_string());
        }
        write(&folder, "tokens", tokens);
        let host = Host::of(&built, &["--tokens", folder.join("tokens").to_str().unwrap()]);
        let status = |secret: &str| {
            let header = format!("Authorization: Bearer {secret}\r\n");
            host.ask("GET /skills/tea/archive", &header, "").0
        };
        assert_eq!([status(&secrets[0]), status(&secrets[1]), status("wrong")], [200, 404, 401]);
    }
}
