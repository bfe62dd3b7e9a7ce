//! `--team`, on every way to the skills.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, Ran, assert_has, command, run};
use crate::fixture::{ROOT, build, fresh, read, skill, skillbake, write};
use crate::host::{Host, issue, soon_gets};

const CONFIG: &str = r#"
profile = "standard"
agents = "../agents"
[server]
name = "acme"
pinned = ["style", "payroll"]
instructions = "We write Go."
[[layer]]
path = "../vendor"
[team.everyone]
skills = ["style"]
[team.data]
skills = ["sql-*", "analyst"]
[team.web]
tags = ["Browser"]
sources = ["vendor"]
[team.people]
categories = ["hr"]
[team.hall]
skills = ["lantern-*"]
"#;
const SQL: &str = "Tune slow warehouse queries with indexes and partitions";
const PAYROLL: &str = "Reconcile monthly salaries against the unobtainium ledger";
const STYLE: &str = "Apply the house typography to memos and letterheads";

/// `vendor` has only a copy of `icons`, and `hall` has too many skills to name.
static ACME: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = fresh("acme-library");
    write(&folder, "skills/skillbake.toml", CONFIG);
    write(
        &folder,
        "agents/analyst.md",
        skill("analyst", "Reads data.", "skills: [sql-tuning]\n", "Go."),
    );
    let add = |path: &str, description: &str, more: &str| {
        let name = path.rsplit('/').next().unwrap();
        write(&folder, &format!("{path}/SKILL.md"), skill(name, description, more, description));
    };
    add("skills/style", STYLE, "");
    add("skills/sql-tuning", SQL, "depends-on: [login]\n");
    add("skills/login", "Sign in to the bastion.", "");
    add("skills/css", "Lay out pages.", "tags: [browser]\n");
    add("skills/icons", "Draw glyphs.", "");
    add("vendor/icons", "Draw glyphs.", "");
    add("skills/hr/payroll", PAYROLL, "depends-on: [login]\n");
    for number in 0..70 {
        add(
            &format!("skills/lantern-with-a-rather-long-name-{number}"),
            &format!("Light lantern {number}."),
            "",
        );
    }
    build(&folder.join("skills"), "acme", &["--http"])
});

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn open(line: &str) -> Client {
    Client::open(command(&*ACME, &words(line)), LEGACY)
}

/// Runs the server with this folder as its home and its project.
fn in_home(home: &Path, line: &str) -> Ran {
    run(command(&*ACME, &words(line)).env_clear().env("HOME", home).current_dir(home), "")
}

#[test]
fn a_team_gets_its_choice_with_that_of_everyone_and_what_they_need() {
    for (line, expected) in [
        ("--team everyone", "style"),
        ("--team data", "login sql-tuning style analyst"),
        ("--team web", "css icons style"),
        ("--team web --team data --team web", "css icons login sql-tuning style analyst"),
        ("--team web --team data --tools search", "style analyst"),
        ("--team web --team people --tools search", "payroll style"),
        ("--team data --team web --agent analyst", "login sql-tuning analyst"),
    ] {
        let mut tools = open(line).tools();
        tools.retain(|tool| !tool.starts_with("skill_"));
        assert_eq!(tools, words(expected), "{line}");
    }
    let home = fresh("teams-unknown");
    in_home(&home, "--team dta").expect(2, "there is no team `dta`; did you mean `data`?");
    in_home(&home, "--team accounting")
        .expect(2, "the teams are data, everyone, hall, people, web");
    in_home(&home, "--team web --agent analyst").expect(2, "no agent `analyst` for team web");
    in_home(&home, "--team web export --code").expect(2, "--team");
}

#[test]
fn several_teams_are_told_of_what_each_has() {
    let greeting = open("--team data --team web").greeting.to_string();
    assert_has(
        &greeting,
        &["css, icons, login, sql-tuning, style.", "We write Go.", "holds 5 skills"],
    );
    let listing = open("--team hall --team people").result("tools/list", json!({}));
    let description = listing["tools"][0]["description"].as_str().unwrap();
    assert_has(description, &["Topics: ", "lantern"]);
    assert!(description.len() <= 1024 && !description.contains("sql"), "{description}");
}

#[test]
fn no_route_names_the_skill_of_another_team() {
    let call = |name: &str, arguments: Value| {
        ("tools/call", json!({"name": name, "arguments": arguments}))
    };
    let requests = [
        ("tools/list", json!({})),
        ("prompts/list", json!({})),
        ("resources/list", json!({})),
        ("skills/list", json!({})),
        ("prompts/get", json!({"name": "payrol"})),
        call("payrol", json!({})),
        call("skill_search", json!({"query": "monthly salaries"})),
        call("skill_search", json!({"query": "ledger", "in_files": true})),
        call("skill_read", json!({"name": "login"})),
    ];
    let fetches = [
        call("skill_load", json!({"name": "payroll"})),
        ("resources/read", json!({"uri": "skill://payroll/SKILL.md"})),
    ];
    for (line, sees) in [
        ("--team data", false),
        ("--team data --team web", false),
        ("--team data --team people", true),
    ] {
        let mut client = open(line);
        assert_eq!(client.greeting.to_string().contains("payroll"), sees, "{line}");
        for (sign, asked) in [("payroll", &requests[..]), ("unobtainium", &fetches[..])] {
            for (method, params) in asked {
                let reply = client.ask(method, params.clone()).to_string();
                assert_eq!(reply.contains(sign), sees, "{line}: {method} {params}: {reply}");
            }
        }
    }
}

#[test]
fn a_token_holds_its_teams_and_never_widens() {
    let folder = fresh("teams-tokens");
    let file = folder.join("tokens");
    let ann =
        issue(&ACME, &file, &words("ann --team web --team data --team everyone --expires 30d"));
    let bob = issue(&ACME, &file, &words("bob --team people"));
    let root = issue(&ACME, &file, &["root"]);
    in_home(&folder, "token --tokens tokens --list").expect(0, "ann   teams data + web, expires");

    let paths = [&file, &folder].map(|path| path.to_str().unwrap());
    let host = Host::of(&ACME, &["--tokens", paths[0], "--audit", paths[1]]);
    let task = r#"{"instruction": "x"}"#;
    assert_eq!([&ann, &bob].map(|it| host.ask("POST /tools/payroll", it, task).0), [404, 200]);
    assert_eq!(host.ask("GET /skills/payroll/archive", &ann, "").0, 404);
    for route in ["tools", "openapi.json", "metrics", "api/usage", "api/skills", "api/skills/login"]
    {
        let names_it = |token| host.text(&format!("GET /{route}"), token, "").1.contains("payroll");
        assert_eq!([&ann, &bob].map(|token| names_it(token)), [false, true], "{route}");
    }
    assert_has(&host.text("GET /metrics", &root, "").1, &["payroll"]);
    assert_has(
        &read(&folder, "logs/tool-calls.log"),
        &[r#""teams":["data","web"]"#, r#""teams":["people"]"#],
    );
    in_home(&folder, "audit verify .").expect(0, "");

    let narrow = Host::of(
        &ACME,
        &[&["--tokens", paths[0]], &words("--team data --team web --team people")[..]].concat(),
    );
    assert_eq!(
        ["css", "lantern-with-a-rather-long-name-0"]
            .map(|it| narrow.ask(&format!("GET /api/skills/{it}"), &root, "").0),
        [200, 404]
    );
    in_home(&folder, "serve --http 0 --tokens tokens --team data")
        .expect(2, "line 1: the token is for a team that --team does not name");
    let sound = read(&folder, "tokens");
    // A token that a running host cannot serve keeps no other from being revoked.
    let others = sound.lines().filter(|line| line.contains("teams=people"));
    write(&folder, "tokens", others.collect::<String>().replace("teams=people", "teams=sales"));
    soon_gets(&narrow, "GET /api/skills/css", &root, 401);
    for gone in ["teams=sales", "teams="] {
        write(&folder, "tokens", sound.replace("teams=people", gone));
        in_home(&folder, "serve --http 0 --tokens tokens").expect(2, "line 2: there is no team");
    }
}

#[test]
fn a_stored_file_of_teams_tokens_opens() {
    let listed =
        in_home(&Path::new(ROOT).join("tests/formats"), "token --list --tokens tokens-1-teams.txt");
    let listed = listed.expect(0, "ann  teams data + web, never expires\n");
    assert_has(&listed.out, &["bot  agent analyst of team data, expires at 2999"]);
}

#[cfg(target_os = "linux")]
#[test]
fn two_teams_installs_stand_side_by_side_and_the_wider_hook_speaks() {
    let home = fresh("teams-install");
    let install = |more: &str| in_home(&home, &format!("install claude-code --scope user {more}"));
    let speakers = |prompt: &str| {
        let settings: Value = serde_json::from_str(&read(&home, ".claude/settings.json")).unwrap();
        let mut said = Vec::new();
        for group in settings["hooks"]["UserPromptSubmit"].as_array().unwrap() {
            let mut shell =
                command("/bin/sh", &["-c", group["hooks"][0]["command"].as_str().unwrap()]);
            shell.env_clear().env("HOME", &home).current_dir(&home);
            let out = run(&mut shell, json!({"cwd": "/", "prompt": prompt}).to_string()).out;
            said.extend(out.split("__").nth(1).map(String::from));
        }
        said
    };
    install("--team data").expect(0, "acme-data");
    install("--team people").expect(0, "acme-people");
    install("--team web --name acme-data").expect(2, "another library, team or agent");
    assert_eq!([SQL, PAYROLL].map(speakers), [["acme-data"], ["acme-people"]]);

    install("--team people --team data").expect(0, "");
    let config: Value = serde_json::from_str(&read(&home, ".claude.json")).unwrap();
    assert_eq!(
        config["mcpServers"]["acme-data-people"]["args"],
        json!(words("--team data --team people"))
    );
    assert_eq!(speakers(STYLE), ["acme-data-people"]);
    install("--team data --team people --remove").expect(0, "");
    assert_eq!(speakers(SQL), ["acme-data"]);
}

#[cfg(target_os = "linux")]
#[test]
fn sync_keeps_what_another_team_has() {
    let home = fresh("teams-sync");
    let sync =
        |more: &str| in_home(&home, &format!("sync claude-code --scope user {more}")).expect(0, "");
    let present = || {
        ["style", "css", "sql-tuning", "payroll"]
            .map(|it| home.join(".claude/skills").join(it).exists())
    };
    sync("--team data");
    sync("--team web");
    assert_eq!(present(), [true, true, true, false]);
    sync("--team data --remove");
    assert_eq!(present(), [true, true, false, false]);
}

#[test]
fn a_bundle_has_the_same_teams() {
    let folder = fresh("teams-bundle");
    in_home(&folder, "export -o acme.tar.gz").expect(0, "");
    run(&mut skillbake(&folder, &words("import acme.tar.gz -o copy")), "").expect(0, "");
    let described = run(skillbake(&folder, &["inspect"]).arg(&*ACME), "").expect(0, "5 teams:");
    assert_has(&described.out, &["  web: 3 skills\n", "      for data, people\n"]);
    let approved = run(skillbake(&folder, &words("inspect --format lock")).arg(&*ACME), "").out;
    write(&folder, "copy/skillbake.lock", approved);
    run(&mut skillbake(&folder, &words("check copy --locked")), "").expect(0, "passed");
}
