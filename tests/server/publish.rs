//! `skillbake publish`: what a plugin holds, when it changes, and what a later run may replace.
//! The real clients install one in `tests/e2e/publish.test.mjs`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

#[cfg(target_os = "linux")]
use crate::client::{Client, LEGACY, command};
use crate::client::{Ran, assert_has, column, run};
use crate::fixture::{ROOT, fresh, read, skill, skillbake, write};

const CONFIG: &str = r#"profile = "standard"
server = { name = "inn", pinned = ["zz-last", "payroll-run"] }
audit.dir = "log"
team.bar.skills = ["tea", "party", "games", "knife", "dish-*", "zz-last", "shelf:stock"]
team.office.skills = ["payroll-*"]
skill.payroll-run.tags = ["money"]
waiver = [{ rule = "broken-link", path = "{tea,payroll-run}", reason = "To come" }]
policy.rule = [{ id = "no-force", tier = 0, commands = ["git push --force"], reason = "It destroys work" }]
"#;
const HOST: [&str; 2] = ["--url", "https://skills.example.com"];

/// The office's skills lie beside, inside and in one added plugin with those of the bar.
fn library(name: &str) -> PathBuf {
    let folder = fresh(name);
    let put = |path: &str, more: &str, body: &str| {
        let name = path.rsplit('/').next().unwrap();
        let text =
            skill(name, &format!("About {name}. {}", "Use it well. ".repeat(70)), more, body);
        write(&folder, &format!("{path}/SKILL.md"), text);
    };
    put("skills/tea", "", "Steep, as in [it](gone.png).");
    put("skills/tea/payroll-perks", "", "Free tea.");
    put("skills/party", "depends-on: [zz-last]\n", "Invite them, and [play](games/SKILL.md).");
    put("skills/party/games", "", "Play charades.");
    put("skills/knife", "disable-model-invocation: true\ndepends-on: [tea]\n", "Mind the edge.");
    put("skills/zz-last", "", "Lock up.");
    put("skills/payroll-run", "", "Pay, as in [it](gone.png).");
    (0..7).for_each(|number| put(&format!("skills/dish-{number}"), "", "Cook."));
    put("upstream/stock", "", "Count the jars.");
    put("upstream/payroll-tax", "", "Count the tax.");
    let list = json!({"plugins": [{"name": "shelf", "source": "./", "license": "MIT", "skills": ["./stock", "./payroll-tax"]}]});
    write(&folder, "upstream/.claude-plugin/marketplace.json", list.to_string());
    write(&folder, "skills/skillbake.toml", CONFIG);
    bake(&folder, &["add", "./upstream"]).expect(0, "");
    bake(&folder, &["lock"]).expect(0, "");
    folder
}

fn bake(folder: &Path, args: &[&str]) -> Ran {
    run(&mut skillbake(folder, args), "")
}

fn publish(folder: &Path, flags: &[&str]) -> Ran {
    bake(folder, &[&["publish", "-o", "out"], flags].concat())
}

fn tree(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let content =
        |path: PathBuf| (path.strip_prefix(folder).unwrap().into(), fs::read(path).unwrap());
    entries.filter(|path| path.is_file()).map(content).collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

fn parsed(folder: &Path, path: &str) -> Value {
    serde_json::from_str(&read(folder, path)).unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn a_plugin_offers_its_teams_skills_once_and_knows_no_other() {
    use std::os::unix::fs::PermissionsExt;

    let folder = library("publish-teams");
    publish(&folder, &[]).expect(0, "codex plugin add TEAM@inn");
    let bar = folder.join("out/plugins/bar");
    let first = tree(&bar);
    for (path, bytes) in &first {
        let text = format!("{}{}", path.display(), String::from_utf8_lossy(bytes));
        assert!(!text.contains("payroll-"), "{}", path.display());
    }
    let native = ["dish-0", "dish-1", "dish-2", "dish-3", "dish-4", "knife", "zz-last"];
    assert_eq!(names_in(&bar.join("skills")), native);
    assert_has(&read(&bar, "served/party/SKILL.md"), &["[play](../games/SKILL.md)"]);
    assert_has(&read(&bar, "skills/knife/SKILL.md"), &["needs `tea`"]);

    let launcher = bar.join("server/launch");
    let mut start = command(&launcher, &["--team", "bar"]);
    start.current_dir(&folder);
    let mut client = Client::open(start, LEGACY);
    let served = ["dish-5", "dish-6", "games", "party", "stock", "tea"];
    let is_skill = |name: &String| !name.contains('_');
    assert_eq!(Vec::from_iter(client.tools().into_iter().filter(is_skill)), served);
    assert_eq!(column(&client.result("prompts/list", json!({}))["prompts"], "name"), served);
    assert!(!client.call("skill_search", json!({"query": "zz-last"})).contains("- zz-last"));
    assert_has(&client.call("skill_load", json!({"name": "party"})), &["zz-last"]);
    assert_has(&client.call("skill_load", json!({"name": "zz-last"})), &["Lock up."]);
    assert_has(&read(&folder, "log/logs/tool-calls.log"), &[r#""teams":["bar"]"#]);
    assert!(!run(&mut command(&launcher, &["--version"]), "").out.contains("unapproved"));
    run(command(&launcher, &["export", "-o", "bar.tar.gz"]).current_dir(&folder), "").expect(0, "");
    bake(&folder, &["import", "bar.tar.gz", "-o", "imported"]).expect(0, "");

    // On another platform it says so, and blocks nothing.
    write(&folder, "tools/uname", "#!/bin/sh\necho Plan9 mips\n");
    fs::set_permissions(folder.join("tools/uname"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}/tools:{}", folder.display(), std::env::var("PATH").unwrap());
    let elsewhere = |args: &[&str]| run(command(&launcher, args).env("PATH", &path), "{}");
    let told: Value = serde_json::from_str(&elsewhere(&["suggest", "codex"]).out).unwrap();
    assert_has(told["systemMessage"].as_str().unwrap(), &["plan9-mips", "NOT enforced"]);
    assert_eq!(elsewhere(&["hook", "codex"]).expect(0, "").out, "");
    elsewhere(&[]).expect(1, "no program for this platform");

    // Neither the library's place nor the other team's skills reach this plugin.
    let moved = library("publish-teams-moved");
    write(&moved, "upstream/payroll-tax/rates.md", "New rates.");
    bake(&moved, &["update"]).expect(0, "");
    bake(&moved, &["lock"]).expect(0, "");
    bake(&moved, &["withdraw", "payroll-run", "--reason", "It overpays"]).expect(0, "");
    publish(&moved, &[]).expect(0, "");
    assert!(tree(&moved.join("out/plugins/bar")) == first);
    let version = |folder| parsed(folder, "out/plugins/office/plugin.json")["version"].clone();
    assert_ne!(version(&folder), version(&moved));
    let mut call =
        command(moved.join("out/plugins/office/server/launch"), &["call", "payroll-run"]);
    run(call.current_dir(&moved), "").expect(2, "It overpays");

    // A team that has lost its last skill must still get the update.
    for name in ["payroll-tax", "payroll-perks"] {
        bake(&moved, &["withdraw", name, "--reason", "It is taxed"]).expect(0, "");
    }
    publish(&moved, &[]).expect(0, "0 native, 0 served");
    run(&mut call, "").expect(2, "It overpays");
}

#[test]
fn without_a_policy_only_a_team_that_lost_a_skill_has_its_calls_judged() {
    let folder = library("publish-unjudged");
    let config = read(&folder, "skills/skillbake.toml");
    write(&folder, "skills/skillbake.toml", config.replace("policy.rule", "# policy.rule"));
    bake(&folder, &["lock"]).expect(0, "");
    bake(&folder, &["withdraw", "payroll-run", "--reason", "It overpays"]).expect(0, "");
    publish(&folder, &[]).expect(0, "");
    let before = |team: &str, event: &str| {
        let file = parsed(&folder, &format!("out/plugins/{team}/hooks/hooks.json"));
        file["hooks"][event].to_string()
    };
    for event in ["PreToolUse", "UserPromptExpansion"] {
        // The library has an audit log, so the other team's loads are recorded.
        assert_has(&before("bar", event), &["suggest claude-code", "|| true"]);
        assert_has(&before("office", event), &["hook claude-code", "exit 2"]);
    }
}

#[test]
fn with_a_clients_id_a_plugin_signs_in_and_sends_no_token() {
    let folder = library("publish-sign-in");
    publish(&folder, &[&HOST[..], &["--client-id", "desk"]].concat()).expect(0, "signs in as");
    let config = read(&folder, "out/plugins/bar/.mcp.json");
    assert!(config.contains("\"clientId\": \"desk\"") && !config.contains("Bearer"), "{config}");
}

#[test]
fn a_native_skill_keeps_claude_codes_variable_only_where_that_client_acts_on_it() {
    let folder = fresh("publish-variable");
    let config = "profile = \"standard\"\nserver.name = \"inn\"\n";
    write(&folder, "skills/skillbake.toml", config);
    for (name, mark) in [("draw", ""), ("load", "!")] {
        let body = format!("Run {mark}`${{CLAUDE_SKILL_DIR}}/go.sh`");
        let text = skill(name, name, "disable-model-invocation: true\n", &body);
        write(&folder, &format!("skills/{name}/SKILL.md"), text);
        write(&folder, &format!("skills/{name}/go.sh"), "true\n");
    }
    bake(&folder, &["lock"]).expect(0, "");
    publish(&folder, &HOST).expect(0, "");
    let files = tree(&folder.join("out"));
    let text = |end: &str| {
        String::from_utf8_lossy(files.iter().find(|(path, _)| path.ends_with(end)).unwrap().1)
    };
    assert_has(&text("draw/SKILL.md"), &["Run `./go.sh`", "start at the folder"]);
    assert_has(
        &text("load/SKILL.md"),
        &["!`${CLAUDE_SKILL_DIR}/go.sh`", "is the folder that holds"],
    );
}

#[test]
fn add_gives_each_skill_back_once() {
    let folder = library("publish-add");
    write(&folder, "skills/skillbake.toml", CONFIG.replace("\"payroll-*\"", "\"*\""));
    bake(&folder, &["lock"]).expect(0, "");
    publish(&folder, &HOST).expect(0, "");
    let names = |lock: &str| {
        Vec::from_iter(parsed(&folder, lock)["skills"].as_object().unwrap().keys().cloned())
    };
    write(&folder, "other/skills/skillbake.toml", "rules.broken-link = \"off\"\n");
    bake(&folder.join("other"), &["add", "../out"]).expect(0, "");
    bake(&folder.join("other"), &["lock"]).expect(0, "");
    assert_eq!(names("other/skills/skillbake.lock"), names("skills/skillbake.lock"));
}

#[test]
fn it_takes_only_an_approved_library_and_safe_addresses() {
    let folder = library("publish-refusals");
    publish(&folder, &["--url", "http://skills.example.com"]).expect(2, "https://");
    publish(&folder, &["--repository", "https://me@example.com/a.git"]).expect(2, "no credential");
    bake(&folder, &["publish", "-o", "skills/out", HOST[0], HOST[1]]).expect(2, "in the library");
    write(&folder, "skills/tea/note.md", "Unreviewed.");
    publish(&folder, &HOST).expect(1, "lock-mismatch");
    fs::remove_file(folder.join("skills/skillbake.lock")).unwrap();
    publish(&folder, &HOST).expect(1, "there is none");
    assert!(!folder.join("out").exists());
}

#[test]
fn a_later_run_replaces_only_what_an_earlier_one_wrote() {
    let folder = library("publish-again");
    let out = folder.join("out");
    // It has a plugin of a team that is gone, and one of someone else.
    for (path, bytes) in tree(&Path::new(ROOT).join("tests/formats/published-1")) {
        write(&out, path.to_str().unwrap(), bytes);
    }
    write(&out, "plugins/cellar/NOTES.md", "Mine.");
    let flags = [HOST[0], HOST[1], "--repository", "inn/plugins"];
    publish(&folder, &flags).expect(0, "removed: cellar");
    // The folder remembers its repository.
    publish(&folder, &HOST).expect(0, "marketplace add inn/plugins");
    let list = parsed(&out, ".claude-plugin/marketplace.json");
    assert_eq!(column(&list["plugins"], "name"), ["guest", "bar", "office"]);
    assert_eq!(names_in(&out.join("plugins/cellar")), ["NOTES.md"]);
    assert!(out.join("plugins/guest/skills/wave/SKILL.md").exists());
    assert!(!out.join("plugins/bar/server").exists());
    let host = json!({"type": "streamable-http", "url": "https://skills.example.com/mcp"});
    assert_eq!(parsed(&out, "plugins/bar/mcp.json")["mcpServers"]["inn-bar"], host);
    let settings = parsed(&out, "plugins/bar/managed-settings.json");
    assert_eq!(settings["enabledPlugins"], json!({"bar@old-inn": true}));
    assert_eq!(settings["extraKnownMarketplaces"]["old-inn"]["source"]["repo"], "inn/plugins");

    let written = tree(&out);
    assert!(!publish(&folder, &flags).expect(0, "unchanged").out.contains(" new "));
    write(&out, "plugins/bar/served/tea/SKILL.md", "Edited.");
    publish(&folder, &flags).expect(2, "is not as `publish` wrote it");
    assert_eq!(read(&out, "plugins/bar/served/tea/SKILL.md"), "Edited.");
    publish(&folder, &[&flags[..], &["--force"]].concat()).expect(0, "");
    assert!(tree(&out) == written);

    write(&out, ".claude-plugin/skillbake-published.json", r#"{"version": 2}"#);
    publish(&folder, &flags).expect(2, "newer skillbake");
}
