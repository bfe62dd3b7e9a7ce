//! `withdraw`, from the library to the servers that are built after it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;

use crate::client::{Client, LEGACY, Ran, assert_has, command, run};
use crate::fixture::{ROOT, build, fresh, read, skill, skillbake, token, write};

const REASON: &str = "It scalds \"everyone\"";
const CONFIG: &str = r#"# Ours.
profile = "standard"
agents = "agents"

[server]
name = "cafe"
pinned = ["tea"] # The favourite.

[skill."drinks/tea"]
description = "Brew unobtainium."

[team.bar]
skills = ["te*"]
tags = ["hot"]

[team.floor]
skills = ["host", "party", "drinks"]

[[layer]]
path = "../vendor"

[[waiver]]
rule = "broken-link"
path = "drinks/tea"
reason = "The picture is to come"
"#;

/// Everything in it names `tea`, and only the text of `tea` has the word "unobtainium".
fn cafe(name: &str) -> PathBuf {
    let folder = fresh(name);
    let tea = skill(
        "tea",
        "Leaves.",
        "tags: [hot]\ndepends-on: [pot]\n",
        "Steep unobtainium, see [it](gone.png).",
    );
    let party = "depends-on: [tea]\nphases: [tea]\n";
    for (path, text) in [
        ("skills/skillbake.toml", CONFIG.into()),
        ("skills/drinks/SKILL.md", skill("drinks", "All we pour.", "", "See [tea](tea/SKILL.md).")),
        ("skills/drinks/tea/SKILL.md", tea),
        ("skills/drinks/tea/table.md", "More unobtainium.".into()),
        (
            "skills/party/SKILL.md",
            skill("party", "Host guests.", party, "[A](../drinks/tea/table.md)"),
        ),
        ("skills/cake/SKILL.md", skill("cake", "Bake a sponge.", "", "Fold the flour in.")),
        ("skills/pot/SKILL.md", skill("pot", "Warm the china.", "", "Rinse it.")),
        ("skills/skills-registry.json", r#"{"skills": [{"path": "skills/drinks/tea"}]}"#.into()),
        ("skills/agents/host.md", skill("host", "Receives.", "skills: [tea, cake]\n", "Greet.")),
        ("vendor/tea/SKILL.md", skill("tea", "Bags.", "", "Dunk unobtainium.")),
    ] {
        write(&folder, path, text);
    }
    ours(&folder, &["lock"]).expect(0, "wrote");
    folder
}

fn ours(folder: &Path, args: &[&str]) -> Ran {
    run(&mut skillbake(folder, args), "")
}

fn withdraw(folder: &Path, name: &str) -> Ran {
    ours(folder, &["withdraw", name, "--reason", REASON])
}

#[test]
fn one_edit_takes_all_of_a_skill_out_and_every_route_gives_the_reason() {
    let folder = cafe("withdraw-routes");
    fs::copy(folder.join("skills/skillbake.lock"), folder.join("old.lock")).unwrap();
    withdraw(&folder, "tea").expect(0, "without it: party, host");
    assert!(read(&folder, "skills/skillbake.toml").starts_with(CONFIG));
    ours(&folder, &["check", "--locked", "--deny-warnings"]).expect(0, "");
    ours(&folder, &["diff", "old.lock", "skills"]).expect(0, REASON);

    let server = build(&folder.join("skills"), "withdraw-routes-server", &["--locked", "--http"]);
    assert!(memchr::memmem::find(&fs::read(&server).unwrap(), b"unobtainium").is_none());
    run(skillbake(&folder, &["inspect"]).arg(&server), "").expect(0, REASON);
    run(command(&server, &["extract", "tea", "out"]).current_dir(&folder), "").expect(2, REASON);
    let mut client = Client::open(command(&server, &["--agent", "host"]), LEGACY);
    for (method, params) in [
        ("tools/call", json!({"name": "tea"})),
        ("tools/call", json!({"name": "skill_load", "arguments": {"name": "tea"}})),
        ("tools/call", json!({"name": "skill_read", "arguments": {"name": "tea", "path": "a"}})),
        ("prompts/get", json!({"name": "tea"})),
        ("resources/read", json!({"uri": "skill://tea/table.md"})),
    ] {
        assert_has(&client.ask(method, params).to_string(), &["`tea` was withdrawn: It scalds"]);
    }
    run(&mut command(&server, &["call", "party", r#"{"phase": "tea", "instruction": "Go"}"#]), "")
        .expect(0, "withdrawn");

    run(command(&server, &["export", "-o", "cafe.tar.gz"]).current_dir(&folder), "").expect(0, "");
    ours(&folder, &["import", "cafe.tar.gz", "-o", "copy"]).expect(0, "");
    fs::copy(folder.join("skills/skillbake.lock"), folder.join("copy/skillbake.lock")).unwrap();
    ours(&folder, &["check", "copy", "--locked", "--deny-warnings"]).expect(0, "");

    fs::remove_dir_all(folder.join("skills/drinks/tea")).unwrap();
    ours(&folder, &["check", "--locked", "--deny-warnings"]).expect(0, "");
}

#[test]
fn it_approves_nothing_else_and_takes_a_skill_that_fails_the_gate() {
    let folder = cafe("withdraw-lock");
    let cake = read(&folder, "skills/cake/SKILL.md");
    write(&folder, "skills/cake/SKILL.md", format!("{cake}Lick the bowl.\n"));
    write(&folder, "skills/drinks/tea/key.md", token("ghp_"));
    withdraw(&folder, "tea").expect(0, "not approved");
    ours(&folder, &["check"]).expect(0, "");
    ours(&folder, &["check", "--locked"]).expect(1, "skill `cake`: file `SKILL.md` was changed");
    write(&folder, "skills/cake/SKILL.md", cake);
    ours(&folder, &["check", "--locked"]).expect(0, "");

    write(&folder, "skills/drinks/tea/key.md", "New, and not reviewed.");
    ours(&folder, &["withdraw", "tea", "--undo"]).expect(0, "not approved");
    ours(&folder, &["check", "--locked"]).expect(1, "skill `tea` was added");
    ours(&folder, &["lock"]).expect(0, "wrote");
    withdraw(&folder, "tea").expect(0, "commit");
    ours(&folder, &["withdraw", "tea", "--undo"]).expect(0, "commit");
    ours(&folder, &["check", "--locked"]).expect(0, "");

    write(&folder, "skills/cake/SKILL.md", b"\0\xff\0");
    withdraw(&folder, "cake").expect(0, "withdrew");
    ours(&folder, &["check", "--locked"]).expect(0, "");

    let config = read(&folder, "skills/skillbake.toml");
    withdraw(&folder, "partty").expect(2, "did you mean `party`");
    withdraw(&folder, "host").expect(2, "is an agent");
    for (reason, says) in [(&*token("ghp_"), "credential"), ("a\nb", "line break"), (" ", "empty")]
    {
        ours(&folder, &["withdraw", "party", "--reason", reason]).expect(2, says);
    }
    assert_eq!(read(&folder, "skills/skillbake.toml"), config);
}

#[test]
fn an_added_skill_stays_withdrawn_through_updates_and_its_rival_keeps_its_name() {
    let folder = fresh("withdraw-added");
    write(&folder, "skills/skillbake.toml", "profile = \"standard\"\n");
    let listed = json!([{"name": "a", "source": "./a"}, {"name": "b", "source": "./b"}]);
    write(
        &folder,
        "market/.claude-plugin/marketplace.json",
        json!({"plugins": listed}).to_string(),
    );
    let review = |plugin: &str, text: &str| {
        let path = format!("market/{plugin}/skills/review/SKILL.md");
        write(&folder, &path, skill("review", text, "", text));
    };
    review("a", "Find faults.");
    review("b", "Praise the author.");
    ours(&folder, &["add", "market"]).expect(0, "");
    withdraw(&folder, "a:review").expect(0, "withdrew `a-review`");
    let served = || {
        ours(&folder, &["lock"]).expect(0, "");
        let lock: serde_json::Value =
            serde_json::from_str(&read(&folder, "skills/skillbake.lock")).unwrap();
        Vec::from_iter(lock["skills"].as_object().unwrap().keys().cloned())
    };
    review("a", "Find more faults.");
    ours(&folder, &["update"]).expect(0, "");
    assert_eq!(served(), ["b-review"]);
    fs::remove_dir_all(folder.join("skills/.sources/market/a/skills")).unwrap();
    assert_eq!(served(), ["b-review"]);

    withdraw(&folder, "b-review").expect(0, "commit");
    let server = build(&folder.join("skills"), "withdraw-added-server", &["--locked"]);
    run(&mut command(&server, &["call", "skill_load", r#"{"name": "a:review"}"#]), "")
        .expect(1, REASON);
    run(&mut command(&server, &["search", "faults"]), "").expect(0, "No skill");
}

/// The servers from before a withdrawal of `tea`, from after it, and from after its undoing.
static SERVERS: LazyLock<[PathBuf; 3]> = LazyLock::new(|| {
    let folder = cafe("withdraw-servers");
    let bake = |name| build(&folder.join("skills"), name, &["--locked"]);
    let before = bake("withdraw-before");
    withdraw(&folder, "tea").expect(0, "");
    let after = bake("withdraw-after");
    ours(&folder, &["withdraw", "tea", "--undo"]).expect(0, "");
    [before, after, bake("withdraw-undone")]
});

/// Runs a server in a folder of a temporary home.
fn at(home: &Path, folder: &str, server: &Path, line: &str, input: &str) -> Ran {
    fs::create_dir_all(home.join(folder)).unwrap();
    let mut command = command(server, &Vec::from_iter(line.split(' ')));
    run(command.env_clear().env("HOME", home).current_dir(home.join(folder)), input)
}

#[test]
fn one_sync_clears_every_folder_keeps_an_edit_and_only_a_later_server_undoes_it() {
    let [before, after, undone] = &*SERVERS;
    let home = fresh("withdraw-sync");
    let sync = |server: &Path, line: &str| at(&home, "elsewhere", server, line, "");
    sync(before, "sync").expect(2, "name a client");
    sync(before, "sync codex --agent host --team floor").expect(0, "");
    at(&home, "project", before, "sync claude-code --name own", "").expect(0, "");
    let copies =
        [".agents/skills/tea", "project/.claude/skills/tea", "project/.claude/skills/drinks/tea"];
    let there = || copies.map(|copy| home.join(copy).exists());
    for edited in [copies[0], copies[2]] {
        write(&home, &format!("{edited}/SKILL.md"), "My way.");
    }

    sync(after, "sync --check").expect(1, "and is still here");
    assert_eq!(there(), [true; 3]);
    sync(after, "sync").expect(0, ".skillbake-withdrawn");
    assert_eq!(there(), [false; 3]);
    for aside in [".agents/.skillbake-withdrawn", "project/.claude/.skillbake-withdrawn"] {
        assert_eq!(read(&home.join(aside), "tea/SKILL.md"), "My way.");
        assert_eq!(read(&home.join(aside), ".gitignore"), "*\n");
    }
    sync(after, "sync --check").expect(0, "matches");
    // The first servers refuse this version.
    assert_has(&read(&home, ".agents/skills/.skillbake-cafe.json"), &["\"version\": 2"]);
    sync(before, "sync --force").expect(0, "a later server has withdrawn it");
    assert_eq!(there(), [false; 3]);

    sync(undone, "sync").expect(0, "written");
    assert_eq!(there(), [true; 3]);
    sync(undone, "sync codex").expect(0, "0 files written");
    assert!(!home.join(".agents/skills/party").exists());
    sync(undone, "sync codex --remove").expect(0, "");
    assert_eq!(home.join(".agents/skills").read_dir().unwrap().count(), 0);
}

#[test]
fn the_stored_manifests_and_the_list_of_folders_still_open() {
    let [before, after, _] = &*SERVERS;
    let sample = |path: &str| read(&Path::new(ROOT).join("tests/formats"), path);
    let home = fresh("withdraw-formats");
    write(&home, ".cursor/skills/.skillbake-cafe.json", sample("sync-1/.skillbake-skills.json"));
    write(&home, ".cursor/skills/tea/SKILL.md", sample("sync-1/tea/SKILL.md"));
    at(&home, "", after, "sync", "").expect(0, "and is removed");

    write(&home, "far/skills/.skillbake-cafe.json", sample("sync-2/.skillbake-cafe.json"));
    write(&home, ".local/state/skillbake/synced.json", sample("sync-2/synced.json"));
    at(&home, "", before, "sync", "").expect(0, "far/skills");
    assert_eq!(
        ["cake", "tea", "party"].map(|it| home.join("far/skills").join(it).exists()),
        [true, false, false]
    );
}

#[test]
fn the_hook_denies_this_librarys_copy_and_nobody_elses() {
    let [before, after, _] = &*SERVERS;
    let home = fresh("withdraw-hook home");
    for client in ["claude-code", "codex", "gemini"] {
        at(&home, "project", before, &format!("sync {client}"), "").expect(0, "");
    }
    for own in ["mine/.claude", ".copilot", "cache/cafe", "cache/other"] {
        write(&home, &format!("{own}/skills/tea/SKILL.md"), "Tea.");
    }
    for plugin in ["cafe", "other"] {
        let manifest = json!({"name": plugin}).to_string();
        write(&home, &format!("cache/{plugin}/.claude-plugin/plugin.json"), manifest);
    }
    let call =
        |tool: &str, key: &str, value: &str| json!({"tool_name": tool, "tool_input": {key: value}});
    let cat = |path: &str| {
        call("Bash", "command", &format!("sed -n 1,99p '{}'", home.join(path).display()))
    };
    let slash = |name| json!({"hook_event_name": "UserPromptExpansion", "command_name": name});
    for (client, folder, event, is_denied) in [
        ("claude-code", "project/src", call("Skill", "skill", "tea"), true),
        ("claude-code", "project", slash("tea"), true),
        ("claude-code", "project", slash("cake"), false),
        ("claude-code", "mine", call("Skill", "skill", "tea"), false),
        ("claude-code", "mine", call("Skill", "skill", "cafe:tea"), true),
        ("claude-code", "project", call("Skill", "skill", "other:tea"), false),
        ("gemini", "mine", call("activate_skill", "name", "tea"), true),
        ("copilot", "mine", call("skill", "skill", "tea"), false),
        ("cursor", "project", call("Read", "file_path", ".claude/skills/tea/SKILL.md"), true),
        ("codex", "mine", call("Bash", "command", "cat ~/.agents/skills/tea/SKILL.md"), true),
        ("codex", "mine", call("Bash", "command", "ls ~/.agents/skills/tea"), false),
        ("codex", "mine", cat(".agents/skills/tea/SKILL.md"), true),
        ("codex", "mine", cat("cache/cafe/skills/tea/SKILL.md"), true),
        ("codex", "mine", cat("cache/other/skills/tea/SKILL.md"), false),
        ("codex", "mine", cat("mine/.claude/skills/tea/SKILL.md"), false),
    ] {
        let ran =
            at(&home, folder, after, &format!("hook {client}"), &event.to_string()).expect(0, "");
        assert_eq!(ran.out.contains("It was withdrawn: It scalds"), is_denied, "{client} {event}");
    }
}

#[test]
fn a_withdrawal_leaves_no_cache_and_spares_another_library_of_the_default_name() {
    let home = fresh("withdraw-unnamed");
    let server_of = |project: &str| {
        build(&home.join(project).join("skills"), &format!("withdraw-unnamed-{project}"), &[])
    };
    for (project, names) in
        [("ours", ["deploy", "tea", "jam"]), ("theirs", ["deploy", "rum", "gin"])]
    {
        write(&home, &format!("{project}/skills/skillbake.toml"), "profile = \"standard\"\n");
        for name in names {
            write(
                &home,
                &format!("{project}/skills/{name}/SKILL.md"),
                skill(name, name, "", "Do it."),
            );
        }
        at(&home, project, &server_of(project), "sync claude-code", "").expect(0, "written");
    }
    write(&home, "ours/.claude/skills/deploy/__pycache__/run.pyc", "");
    let withdraw = ["withdraw", "deploy", "--reason", "Unsafe"];
    run(&mut skillbake(&home.join("ours"), &withdraw), "").expect(0, "withdrew");
    at(&home, "ours", &server_of("ours"), "sync", "").expect(0, "and is removed");
    assert!(home.join("theirs/.claude/skills/deploy/SKILL.md").exists());
}
