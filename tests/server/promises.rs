//! What a release promises: its surface stays, and what it stored still opens.
//!
//! The samples in `tests/formats` were written by the first version of each format. Never make
//! them anew: add one when a format gets a new version.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, assert_has, command, run};
use crate::fixture::{ROOT, STARTER, build, built, fresh, read, skillbake};

fn samples(name: &str) -> std::path::PathBuf {
    let folder = fresh(name);
    run(command("cp", &["-R", &format!("{ROOT}/tests/formats/.")]).arg(&folder), "").expect(0, "");
    folder
}

#[test]
fn the_first_config_lock_file_and_bundle_still_open() {
    let folder = samples("formats-library");
    run(&mut skillbake(&folder, &["check", "config-1/skills", "--locked", "--deny-warnings"]), "")
        .expect(0, "1 waived");
    let lock: Value =
        serde_json::from_str(&read(&folder, "config-1/skills/skillbake.lock")).unwrap();
    run(&mut skillbake(&folder, &["import", "bundle-1.tar.gz"]), "")
        .expect(0, lock["digest"].as_str().unwrap());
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
    run(&mut skillbake(&folder, &["check", "--locked", "--deny-warnings"]), "").expect(0, "passed");
    run(&mut skillbake(&folder, &["test"]), "").expect(0, "0 of 4 questions failed");
    let lock: Value = serde_json::from_str(&read(&folder, "skills/skillbake.lock")).unwrap();
    run(&mut skillbake(&folder, &["import", "bundle.tar.gz", "--preview"]), "")
        .expect(0, lock["digest"].as_str().unwrap());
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
    assert_has(
        &server(&["token", "--list", "--tokens", "tokens-1.txt"]).expect(0, "").out,
        &[
            "whole library, never expires",
            "agent security-auditor, expires at 2999-07-01",
            "expired at 2020",
        ],
    );
}

#[test]
fn the_commands_and_tools_are_those_of_the_snapshot() {
    let mut surface = help(&built("skillbake"), &[]) + &help(STARTER.as_ref(), &[]);
    for args in [
        &["--agent", "project-planner", "--tools", "search"][..],
        &["--tools", "single"],
        &["--agent", "security-auditor"],
    ] {
        for tool in
            Client::open(command(STARTER, args), LEGACY).result("tools/list", json!({}))["tools"]
                .as_array()
                .unwrap()
        {
            let line = format!("\n{} {}\n", tool["name"], tool["inputSchema"]);
            if !surface.contains(&line) {
                surface += &line;
            }
        }
    }
    let file = Path::new(ROOT).join("tests/formats/surface.txt");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(&file, &surface).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == surface,
        "the surface changed; if it only grew, run with UPDATE_EXPECT=1\n{surface}"
    );
}

/// The help of a command and of each one below it.
fn help(program: &Path, path: &[&str]) -> String {
    let text = run(command(program, path).arg("--help"), "").expect(0, "Usage:").out;
    let listed = text
        .split("Commands:\n")
        .nth(1)
        .unwrap_or_default()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let below: String = listed
        .filter(|name| *name != "help")
        .map(|name| help(program, &[path, &[name]].concat()))
        .collect();
    let own = if path.is_empty() { &text } else { text.split("Server options:").next().unwrap() };
    format!("{}\n\n{below}", own.trim_end())
}
