//! What counts as a use, and the report on many machines' logs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::client::{Ran, assert_has, command, run};
use crate::fixture::{KITCHEN, build, fresh, read, skill, skillbake, write};
use crate::host::{Host, issue};

const LOG: &str = "audit/logs/tool-calls.log";
const BREWING: &str = "Steep the sencha leaves in a kyusu teapot";

/// A library's first server, and the one after `soup` was withdrawn.
static SERVERS: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
    let folder = library("usage-library");
    let first = build(&folder, "usage-first", &[]);
    run(&mut skillbake(&folder, &["withdraw", "soup", ".", "--reason", "Too salty"]), "")
        .expect(0, "");
    [first, build(&folder, "usage-second", &[])]
});

fn library(name: &str) -> PathBuf {
    let folder = fresh(name);
    write(&folder, "skillbake.toml", "profile = \"standard\"\nserver.name = \"inn\"\n");
    write(&folder, "tea/SKILL.md", skill("tea", BREWING, "version: 1.10\n", "Wait."));
    for name in ["soup", "bread", "cake"] {
        write(&folder, &format!("{name}/SKILL.md"), skill(name, name, "", "Cook."));
    }
    folder
}

/// One person's home, which is their project too.
struct Laptop {
    user: &'static str,
    home: PathBuf,
}

impl Laptop {
    fn new(test: &str, user: &'static str) -> Self {
        Self { user, home: fresh(&format!("usage-{test}-{user}")) }
    }

    fn command(&self, server: &Path, args: &[&str]) -> Command {
        let mut command = command(server, args);
        command.arg("--audit").arg(self.home.join("audit")).current_dir(&self.home);
        command.env_clear().env("HOME", &self.home).env("SKILLBAKE_USER", self.user);
        command
    }

    fn run(&self, server: &Path, args: &[&str]) -> Ran {
        run(&mut self.command(server, args), "").expect(0, "")
    }

    fn hook(&self, server: &Path, args: &[&str], mut event: Value) -> Ran {
        event["cwd"] = json!(self.home);
        run(&mut self.command(server, args), event.to_string())
    }

    /// Some fields of each record of a load.
    fn loads(&self, keys: &[&str]) -> Value {
        let log = read(&self.home, LOG);
        let records = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        rows(&records.filter(|it| it["tool"] == "hook/load").collect(), keys)
    }
}

fn rows(list: &Value, keys: &[&str]) -> Value {
    let row = |item: &Value| Value::from_iter(keys.iter().map(|key| item[key].clone()));
    list.as_array().unwrap().iter().map(row).collect()
}

fn load(skill: &str) -> Value {
    json!({"tool_name": "Skill", "tool_input": {"skill": skill}})
}

fn metrics(server: &Path, log: &Path) -> Value {
    let out = log.with_file_name("report");
    run(command(server, &["audit", "report"]).arg(log).arg("-o").arg(&out), "").expect(0, "");
    serde_json::from_str(&read(&out, "metrics/execution-metrics.json")).unwrap()
}

#[test]
fn a_phase_and_an_agents_skill_are_used_and_a_download_is_one_call() {
    let ann = Laptop::new("included", "ann");
    ann.run(&KITCHEN, &["call", "party", r#"{"instruction": "x", "phase": "tea"}"#]);
    ann.run(&KITCHEN, &["call", "host"]);
    ann.run(&KITCHEN, &["extract", "onigiri", "out"]);
    ann.run(&KITCHEN, &["export", "-o", "all.tgz"]);
    let metrics = metrics(&KITCHEN, &ann.home.join("audit"));
    // `long` does not fit into the agent's prompt, which only names it.
    let expected = json!([
        ["host", null, 1, 0],
        ["kettle", null, 0, 1],
        ["onigiri", null, 1, 0],
        ["party", null, 2, 0],
        ["tea", "1.10", 2, 0],
    ]);
    assert_eq!(rows(&metrics["uses"], &["skill", "version", "calls", "as_dependency"]), expected);
    assert_eq!(
        (&metrics["total"]["calls"], &metrics["by_tool"]["export"]["calls"]),
        (&json!(4), &json!(1))
    );
    assert!(metrics["unused_skills"].as_array().unwrap().contains(&json!("long")));
}

#[test]
fn an_agent_of_very_many_skills_is_one_call_in_lines_that_verify() {
    let folder = fresh("usage-many-library");
    write(&folder, "skillbake.toml", "profile = \"standard\"\nagents = \"agents\"\n");
    let names = Vec::from_iter((0..200).map(|number| format!("dish-{number}")));
    let version = format!("version: {}\n", "版".repeat(200));
    for name in &names {
        write(&folder, &format!("{name}/SKILL.md"), skill(name, name, &version, "Cook."));
    }
    write(
        &folder,
        "agents/cook.md",
        skill("cook", "Cooks.", &format!("skills: {}\n", json!(names)), "Cook."),
    );
    let (server, ann) = (build(&folder, "usage-many", &[]), Laptop::new("many", "ann"));
    ann.run(&server, &["call", "cook"]);
    let metrics = metrics(&server, &ann.home.join("audit"));
    assert_eq!((&metrics["total"]["calls"], &metrics["unused_skills"]), (&json!(1), &json!([])));
    assert_eq!(metrics["by_skill"]["cook"]["calls"], 1);
}

#[test]
fn a_load_of_this_librarys_copy_is_recorded_once_whichever_hooks_see_it() {
    let ([first, second], ann) = (&*SERVERS, Laptop::new("loads", "ann"));
    ann.run(first, &["sync", "claude-code"]);
    ann.run(first, &["sync", "codex", "--scope", "project"]);
    assert_has(
        &read(&ann.home, ".claude/settings.json"),
        &["PreToolUse", "\"Skill\"", "UserPromptExpansion"],
    );
    write(&ann.home, ".claude/skills/own/SKILL.md", skill("own", "Mine.", "", "Do."));
    let (judge, watch) = (["hook", "claude-code"], ["suggest", "claude-code"]);
    for (id, hooks) in [&[judge, watch][..], &[watch, judge], &[watch]].iter().enumerate() {
        let mut event = load("tea");
        event["tool_use_id"] = id.into();
        for hook in *hooks {
            assert_eq!(ann.hook(first, hook, event.clone()).expect(0, "").out, "");
        }
    }
    let command = json!({"hook_event_name": "UserPromptExpansion", "command_name": "cake", "prompt": BREWING});
    assert_eq!(ann.hook(first, &watch, command).out, "");
    for other in ["own", "stranger:tea", "absent"] {
        ann.hook(first, &judge, load(other)).expect(0, "");
    }
    for line in [
        "sed -n 1,9p .agents/skills/bread/SKILL.md",
        "git add .agents/skills/cake/SKILL.md",
        "cat cake/SKILL.md",
        "ls -l .agents/skills/cake/SKILL.md | head; sed -i s/a/a/ .agents/skills/cake/SKILL.md",
        "cd .agents/skills/bread && cat SKILL.md",
    ] {
        ann.hook(
            first,
            &["suggest", "codex"],
            json!({"tool_name": "Bash", "tool_input": {"command": line}}),
        );
    }
    // The server was replaced, and the copies were not.
    ann.hook(second, &watch, load("tea"));
    ann.hook(second, &watch, load("soup")).expect(0, r#""permissionDecision":"deny""#);
    ann.hook(second, &judge, load("soup"));
    let old = ann.run(first, &["--version"]).out;
    let old = old.split_whitespace().nth(2);
    let tea = json!(["tea", "1.10", null, "ok"]);
    let expected = json!([
        tea,
        tea,
        tea,
        ["cake", null, null, "ok"],
        ["bread", null, null, "ok"],
        ["bread", null, null, "ok"],
        ["tea", null, old, "ok"],
        ["soup", null, old, "denied"],
        ["soup", null, old, "denied"]
    ]);
    assert_eq!(ann.loads(&["skill", "skill_version", "copy_of", "outcome"]), expected);

    let uses = &metrics(second, &ann.home.join("audit"))["uses"];
    assert!(
        rows(uses, &["skill", "version", "calls"])
            .as_array()
            .unwrap()
            .contains(&json!(["tea", "1.10", 4])),
        "{uses}"
    );
    let by_skill = &metrics(second, &ann.home.join("audit"))["by_skill"];
    assert!(by_skill["tea"].is_object() && by_skill["soup"].is_null(), "{by_skill}");

    ann.run(first, &["sync", "claude-code", "--remove"]);
    assert!(!ann.home.join(".claude/settings.json").exists());
}

#[test]
fn the_hook_of_sync_stops_a_withdrawn_copy_where_nothing_is_logged() {
    let ([first, second], ann) = (&*SERVERS, Laptop::new("unlogged", "ann"));
    let unlogged = |server: &Path, args: &[&str], event: Value| {
        let mut command = command(server, args);
        command.current_dir(&ann.home).env_clear().env("HOME", &ann.home);
        run(&mut command, event.to_string()).expect(0, "")
    };
    unlogged(first, &["sync", "claude-code"], Value::Null);
    assert_has(&read(&ann.home, ".claude/settings.json"), &["PreToolUse", "UserPromptExpansion"]);
    let watch = ["suggest", "claude-code"];
    let command = json!({"hook_event_name": "UserPromptExpansion", "command_name": "soup"});
    assert_has(&unlogged(second, &watch, command).out, &[r#""decision":"block""#, "Too salty"]);
    assert_has(&unlogged(second, &watch, load("soup")).out, &["\"deny\"", "Too salty"]);
    assert_eq!(unlogged(second, &watch, load("tea")).out, "");
    unlogged(first, &["sync", "codex"], Value::Null);
    let shell = |line: &str| {
        let event = json!({"tool_name": "Bash", "tool_input": {"command": line}});
        unlogged(second, &["suggest", "codex"], event).out
    };
    assert_has(&shell("cat .agents/skills/soup/SKILL.md"), &["\"deny\""]);
    assert_eq!(shell("git rm .agents/skills/soup/SKILL.md"), "");
    unlogged(second, &["sync", "claude-code"], Value::Null).expect(0, "1 removed");
    // Claude Code does not read the copy that Codex still has.
    assert_eq!(unlogged(second, &watch, load("soup")).out, "");
    unlogged(second, &["sync"], Value::Null).expect(0, "0 files written, 1 removed");
}

#[test]
fn a_server_that_was_installed_and_never_called_is_in_the_report() {
    let ([first, second], ann) = (&*SERVERS, Laptop::new("installed", "ann"));
    ann.run(first, &["install", "codex"]);
    let metrics = metrics(second, &ann.home.join("audit"));
    let machines = rows(&metrics["machines"], &["user", "status", "maybe_withdrawn"]);
    assert_eq!(machines, json!([["ann", "behind", ["soup"]]]));
    assert_eq!(metrics["total"]["calls"], 0);
    ann.run(first, &["install", "codex", "--remove"]);
    let machines = &self::metrics(second, &ann.home.join("audit"))["machines"];
    assert_eq!(rows(machines, &["maybe_withdrawn"]), json!([[[]]]));
}

#[test]
fn one_teams_sync_leaves_no_other_teams_copy_behind_and_hides_no_edit() {
    let folder = library("usage-two-teams-library");
    let teams =
        "[team.bar]\nskills = [\"tea\"]\n[team.stove]\nskills = [\"soup\", \"bread\", \"cake\"]\n";
    write(&folder, "skillbake.toml", read(&folder, "skillbake.toml") + teams);
    let first = build(&folder, "usage-two-teams-first", &[]);
    write(&folder, "soup/SKILL.md", skill("soup", "soup", "", "Stir."));
    let second = build(&folder, "usage-two-teams-second", &[]);
    let ann = Laptop::new("two-teams", "ann");
    for team in ["bar", "stove"] {
        ann.run(&first, &["sync", "claude-code", "--team", team]);
    }
    write(&ann.home, ".claude/skills/tea/SKILL.md", "My way.");
    run(&mut ann.command(&second, &["sync", "claude-code", "--team", "bar"]), "")
        .expect(1, "and for team stove: 1 file written");
    assert_has(&read(&ann.home, ".claude/skills/soup/SKILL.md"), &["Stir."]);
    let machines = &metrics(&second, &ann.home.join("audit"))["machines"];
    assert_eq!(rows(machines, &["copies", "edited"]), json!([["current", true]]));

    // Another library of this name takes nothing away.
    let bob = Laptop::new("two-teams", "bob");
    bob.run(&first, &["sync", "claude-code"]);
    let other = fresh("usage-two-teams-other");
    write(
        &other,
        "skillbake.toml",
        "profile = \"standard\"\nserver.name = \"inn\"\nteam.yard.skills = [\"*\"]\n",
    );
    for name in ["rake", "hoe", "spade", "fork", "saw"] {
        write(&other, &format!("{name}/SKILL.md"), skill(name, name, "", "Dig."));
    }
    bob.run(
        &build(&other, "usage-two-teams-third", &[]),
        &["sync", "claude-code", "--team", "yard"],
    );
    assert!(bob.home.join(".claude/skills/tea").exists());
}

#[test]
fn a_gathered_file_shows_who_is_behind_and_what_a_suggestion_led_to() {
    let [first, second] = &*SERVERS;
    let [ann, bob, cat, dan] = ["ann", "bob", "cat", "dan"].map(|user| Laptop::new("fleet", user));
    for laptop in [&ann, &bob, &cat] {
        laptop.run(first, &["sync", "claude-code"]);
    }
    ann.run(second, &["sync", "claude-code"]);
    dan.run(first, &["call", "skill_load", r#"{"name": "cake"}"#]);
    let suggest = |laptop: &Laptop| {
        let args = ["suggest", "claude-code", "--after", "sync"];
        laptop.hook(second, &args, json!({"prompt": BREWING})).expect(0, "tea");
    };
    [&ann, &ann, &cat].into_iter().for_each(suggest);
    for (laptop, server) in [(&ann, second), (&ann, second), (&bob, first)] {
        laptop.hook(server, &["hook", "claude-code"], load("tea")).expect(0, "");
    }

    let logs = [&ann, &bob, &cat, &dan].map(|laptop| read(&laptop.home, LOG));
    let mut lines = Vec::from_iter(logs.iter().flat_map(|log| log.lines()));
    let count = lines.len();
    lines.extend(logs[0].lines());
    lines.sort_by_key(|line| &line[line.len() - 9..]);
    let mixed: String =
        lines.iter().map(|line| format!("Jun 30 12:00:00 pc skillbake: {line}\r\n")).collect();
    let folder = fresh("usage-fleet");
    write(
        &folder,
        "all.log",
        format!("Jun 30 12:00:00 pc cron: started\n{mixed}{}", &lines[0][..50]),
    );
    let metrics = metrics(second, &folder.join("all.log"));
    assert_eq!(
        (&metrics["chain"]["records"], metrics["chains"].as_array().unwrap().len()),
        (&json!(count), 4)
    );
    let expected = json!([
        ["ann", "current", "current", []],
        ["bob", "behind", "behind", ["soup"]],
        ["cat", "current", "behind", ["soup"]],
        ["dan", "behind", null, ["soup"]],
    ]);
    assert_eq!(rows(&metrics["machines"], &["user", "status", "copies", "withdrawn"]), expected);
    assert_eq!(metrics["suggestions"], json!([{"skill": "tea", "suggested": 3, "then_loaded": 1}]));
    assert_eq!(
        (&metrics["by_skill"]["tea"]["calls"], &metrics["unused_skills"]),
        (&json!(3), &json!(["bread"]))
    );
    let page = read(&folder, "report/reports/compliance-report.md");
    assert_has(
        &page,
        &[
            "## People and",
            "## Behind",
            "| bob |",
            "withdrawn soup",
            "| tea | 3 | 1 |",
            "## In all",
        ],
    );

    // A folder's records that the file has too are counted once.
    let both = [folder.join("all.log"), ann.home.join("audit")];
    run(command(second, &["audit", "report"]).args(both), "").expect(0, "");
    let again: Value =
        serde_json::from_str(&read(&folder, "metrics/execution-metrics.json")).unwrap();
    assert_eq!(again["total"], metrics["total"]);
}

#[test]
fn verify_finds_each_kind_of_break_in_a_gathered_file() {
    let (server, ann) = (&SERVERS[0], Laptop::new("breaks", "ann"));
    ann.run(server, &["sync", "claude-code"]);
    let log = read(&ann.home, LOG);
    let lines = Vec::from_iter(log.split_inclusive('\n'));
    write(&ann.home, LOG, lines[..2].concat());
    write(&ann.home, "audit/logs/tool-calls.head", "");
    ann.run(server, &["call", "skill_load", r#"{"name": "cake"}"#]);
    let rewritten = read(&ann.home, LOG);
    let verify = |content: &str, flags: &[&str]| {
        write(&ann.home, "all.log", content);
        run(command(server, &["audit", "verify"]).arg(ann.home.join("all.log")).args(flags), "")
    };
    for (content, says) in [
        (log.replace("\"cake\"", "\"pies\""), "line 2 was changed"),
        (
            format!("{}\n{}", &lines[3][..99], lines[..3].concat()),
            "line 1 was changed, or cut short",
        ),
        ([lines[0], lines[1], lines[3]].concat(), "record 3 was removed or lost"),
        (lines[2..].concat(), "before 3 are missing"),
        (format!("{log}{rewritten}"), "two versions of record 3"),
    ] {
        verify(&content, &[]).expect(1, says);
    }
    verify(&[lines[0], lines[3]].concat(), &["--pruned"]).expect(1, "record 2 was removed");
    verify(&lines[2..].concat(), &["--pruned"]).expect(0, "2 records");
    let head: Value = serde_json::from_str(lines[3]).unwrap();
    let kept = ["--head", head["hash"].as_str().unwrap()];
    verify(&log, &kept).expect(0, "4 records");
    verify(&rewritten, &kept).expect(1, "--head");
    let other_lines = format!("app: {{\"v\":0}}\n{}\n{log}", &lines[0][..99]);
    verify(&other_lines, &[]).expect(0, "the log of ann on");
    // Another user's log on the same machine neither hides a gap nor makes one.
    let bob = Laptop::new("breaks", "bob");
    bob.run(server, &["sync", "claude-code"]);
    let of_bob = read(&bob.home, LOG);
    verify(&([lines[0], lines[3]].concat() + &of_bob), &["--pruned"])
        .expect(1, "record 2 was removed");
    verify(&(lines[0].to_owned() + of_bob.lines().last().unwrap()), &["--pruned"]).expect(0, "");
    verify("", &[]).expect(0, "no record yet");
    verify("Some other log\n", &[]).expect(2, "holds no audit record");
}

#[test]
fn a_plugin_is_current_until_its_own_teams_skills_change() {
    let folder = library("usage-plugin-library");
    let teams =
        "[team.bar]\nskills = [\"tea\"]\n[team.stove]\nskills = [\"soup\", \"bread\", \"cake\"]\n";
    write(&folder, "skillbake.toml", read(&folder, "skillbake.toml") + teams);
    let ann = Laptop::new("plugin", "ann");
    for args in
        [&["lock", "."][..], &["publish", ".", "-o", ann.home.join("out").to_str().unwrap()]]
    {
        run(&mut skillbake(&folder, args), "").expect(0, "");
    }
    let programs = ann.home.join("out/plugins/bar/server").read_dir().unwrap();
    let program = programs
        .map(|it| it.unwrap().path())
        .find(|it| it.file_stem().unwrap() != "launch")
        .unwrap();
    ann.hook(&program, &["suggest", "claude-code", "--team", "bar"], load("bar:tea"));
    assert_eq!(ann.loads(&["skill", "skill_version", "teams"]), json!([["tea", "1.10", ["bar"]]]));
    // A later record of the current executable does not hide an old plugin.
    for (changed, status) in [("soup", "current"), ("tea", "behind")] {
        write(&folder, &format!("{changed}/notes.md"), "New.");
        let server = build(&folder, "usage-plugin", &[]);
        ann.run(&server, &["call", "skill_load", r#"{"name": "cake"}"#]);
        assert_eq!(metrics(&server, &ann.home.join("audit"))["machines"][0]["status"], status);
    }
    assert_eq!(metrics(&SERVERS[0], &ann.home.join("audit"))["machines"][0]["unapproved"], true);
}

#[test]
fn only_those_are_behind_who_still_have_something_old() {
    let folder = library("usage-still-library");
    let config = "audit.arguments = false\n[team.bar]\nskills = [\"tea\"]\n[team.stove]\nskills = [\"soup\", \"bread\", \"cake\"]\n";
    write(&folder, "skillbake.toml", read(&folder, "skillbake.toml") + config);
    let old = build(&folder, "usage-still-old", &["--http"]);
    run(&mut skillbake(&folder, &["withdraw", "soup", ".", "--reason", "Too salty"]), "")
        .expect(0, "");
    write(&folder, "tea/SKILL.md", skill("tea", BREWING, "", "Wait longer."));
    let new = build(&folder, "usage-still-new", &["--http"]);
    let users = ["bar", "caller", "deleted", "edited", "removed", "two", "undone"];
    let laptops = users.map(|user| Laptop::new("still", user));
    let [bar, caller, deleted, edited, removed, two, undone] = &laptops;
    let sync_in = |laptop: &Laptop, server: &Path, project: &str| {
        write(&laptop.home, &format!("{project}/README"), "");
        run(
            laptop.command(server, &["sync", "claude-code"]).current_dir(laptop.home.join(project)),
            "",
        )
    };
    bar.run(&old, &["sync", "claude-code", "--team", "bar"]);
    bar.run(&old, &["call", "skill_load", r#"{"name": "tea"}"#, "--team", "bar"]);
    bar.hook(&old, &["hook", "claude-code"], load("tea"));
    for laptop in [deleted, edited, removed, two] {
        sync_in(laptop, &old, "a").expect(0, "");
    }
    for laptop in [deleted, two] {
        sync_in(laptop, &new, "b").expect(0, "");
    }
    std::fs::remove_dir_all(deleted.home.join("a")).unwrap();
    deleted.run(&new, &["sync"]);
    write(&edited.home, "a/.claude/skills/tea/SKILL.md", "My own.");
    sync_in(edited, &new, "a").expect(1, "");
    edited.hook(
        &new,
        &["suggest", "codex"],
        json!({"tool_name": "Read", "tool_input": {"path": "a/.claude/skills/tea/SKILL.md"}}),
    );
    assert_eq!(edited.loads(&["copy_of", "skill_digest"]), json!([["edited", null]]));
    run(
        removed
            .command(&old, &["sync", "claude-code", "--remove"])
            .current_dir(removed.home.join("a")),
        "",
    )
    .expect(0, "");
    // An old server does not bring back what a new one took out.
    for server in [&old, &new, &old] {
        sync_in(undone, server, "a").expect(0, "");
    }
    let (tokens, audit) = (caller.home.join("tokens"), caller.home.join("audit"));
    for (server, user, skill) in [(&old, "caller", "soup"), (&new, "zoe", "tea")] {
        let token = issue(server, &tokens, &[user]);
        let host = Host::of(
            server,
            &["--tokens", tokens.to_str().unwrap(), "--audit", audit.to_str().unwrap()],
        );
        assert_eq!(host.ask(&format!("GET /skills/{skill}/archive"), &token, "").0, 200);
    }

    write(&folder, "all.log", laptops.each_ref().map(|it| read(&it.home, LOG)).concat());
    let expected = json!([
        ["bar", "behind", "behind", false, []],
        ["caller", "current", null, false, []],
        ["deleted", "current", "current", false, []],
        ["edited", "current", "current", true, []],
        ["removed", "behind", null, false, []],
        ["two", "current", "behind", false, ["soup"]],
        ["undone", "behind", "behind", false, []],
        ["zoe", "current", null, false, []],
    ]);
    let machines = &metrics(&new, &folder.join("all.log"))["machines"];
    assert_eq!(rows(machines, &["user", "status", "copies", "edited", "withdrawn"]), expected);
    assert_eq!(machines[0]["maybe_withdrawn"], json!(["soup"]));
}
