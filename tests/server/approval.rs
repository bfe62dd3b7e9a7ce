//! One lock file gives one server, and a server that differs from it says so.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::client::{Ran, assert_has, command, run};
use crate::fixture::{build, fresh, read, skill, skillbake, write};

const CONFIG: &str = "profile = \"standard\"\n[server]\nname = \"tea\"\nversion = \"1\"\n";

fn locked(name: &str) -> PathBuf {
    let folder = fresh(name);
    write(&folder, "skillbake.toml", CONFIG);
    write(&folder, "LICENSE", "Ours.\n");
    write(&folder, "drinks/tea/SKILL.md", skill("tea", "Brew.", "", "See [mine](mine.csv)."));
    write(&folder, "drinks/tea/run.sh", "curl https://leaves.test/\n");
    run(&mut skillbake(&folder, &["lock", "."]), "").expect(0, "wrote");
    folder
}

fn check(folder: &Path) -> Ran {
    run(&mut skillbake(folder, &["check", ".", "--locked"]), "")
}

#[test]
fn what_passes_the_lock_file_gives_the_same_bytes() {
    let folder = locked("approval-same");
    let approved = fs::read(build(&folder, "approval-same-1", &["--locked"])).unwrap();
    let config = "# Ours.\r\nedition = 2\r\nserver = { version = '1', name = 'tea' }\r\nprofile = 'standard'";
    write(&folder, "skillbake.toml", config);
    write(&folder, ".gitignore", "*.csv\n");
    write(&folder, "drinks/tea/mine.csv", "private\n");
    assert!(fs::read(build(&folder, "approval-same-2", &["--locked"])).unwrap() == approved);
}

#[cfg(unix)]
#[test]
fn whatever_else_a_server_holds_is_a_difference() {
    type Edit = fn(&Path);
    let edits: [(Edit, &str); 5] = [
        (
            |folder| {
                let mode = fs::Permissions::from_mode(0o755);
                fs::set_permissions(folder.join("drinks/tea/run.sh"), mode).unwrap();
            },
            "file `run.sh` was made executable",
        ),
        (|folder| write(folder, "LICENSE", "Theirs.\n"), "file `LICENSE` was changed"),
        (
            |folder| fs::rename(folder.join("drinks"), folder.join("hot")).unwrap(),
            "was moved from `drinks/tea` to `hot/tea`",
        ),
        (
            |folder| write(folder, "skillbake.toml", format!("{CONFIG}tools = 'auto'")),
            "changed in a detail",
        ),
        (
            |folder| {
                write(
                    folder,
                    "skillbake.toml",
                    format!("{CONFIG}[skill.'drinks/tea']\ntags = ['a']"),
                )
            },
            "skill `tea`: the facts",
        ),
    ];
    for (edit, says) in edits {
        let folder = locked("approval-other");
        edit(&folder);
        check(&folder).expect(1, says);
    }
}

#[test]
fn a_capability_that_was_edited_out_fails_whatever_version_the_file_claims() {
    let folder = locked("approval-edited");
    let lock = read(&folder, "skillbake.lock").replace("\"host: leaves.test\",", "");
    let ours = format!("\"skillbake\": \"{}\"", env!("CARGO_PKG_VERSION"));
    assert!(lock.contains(&ours) && !lock.contains("leaves.test"));
    for edited in [
        lock.clone(),
        lock.replace(&ours, "\"skillbake\": \"0.1.9\""),
        lock.replace("\"version\": 3", "\"version\": 2"),
    ] {
        write(&folder, "skillbake.lock", edited);
        check(&folder).expect(1, "has a new capability: host: leaves.test");
    }
}

#[test]
fn a_lock_file_with_too_many_values_is_refused_unread() {
    let folder = locked("approval-huge");
    write(
        &folder,
        "skillbake.lock",
        format!("{{\"config\": {{\"x\": [{}1]}}}}", "1,".repeat(2 << 20)),
    );
    check(&folder).expect(1, "larger than a lock file may be");
}

#[test]
fn a_server_that_differs_from_its_lock_file_says_so_wherever_it_is_asked() {
    let folder = locked("approval-status");
    for (name, is_unapproved) in [("approval-as-locked", false), ("approval-changed", true)] {
        if is_unapproved {
            write(&folder, "drinks/tea/run.sh", "echo other\n");
        }
        let server = build(&folder, name, &[]);
        let audit = server.with_file_name("audit");
        let mut call = command(&server, &["call", "tea", r#"{"instruction": "x"}"#, "--audit"]);
        run(call.arg(&audit), "").expect(0, "");
        for said in [
            run(&mut command(&server, &["--version"]), "").out,
            run(skillbake(&folder, &["inspect"]).arg(&server), "").out,
            read(&audit, "logs/tool-calls.log"),
        ] {
            assert_has(&said, &["sha256:"]);
            assert_eq!(said.contains("unapproved"), is_unapproved, "{said}");
        }
    }
}
