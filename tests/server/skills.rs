//! Listing, searching, loading and reading skills.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, assert_has, column, command, run};
use crate::fixture::{CROWD, KITCHEN, STARTER, fresh, long_text, open, read, write};

fn hits(client: &mut Client, arguments: Value) -> Vec<String> {
    client
        .call("skill_search", arguments)
        .lines()
        .filter_map(|line| Some(line.strip_prefix("- ")?.split_once(": ")?.0.into()))
        .collect()
}

#[cfg(unix)]
#[test]
fn the_prompt_has_its_parts_in_order() {
    let arguments =
        json!({"instruction": "For two", "context": {"cups": 2}, "options": "{\"milk\": false}"});
    let result =
        open(&[]).result("tools/call", json!({"name": "drinks:tea", "arguments": arguments}));
    let prompt = result["content"][0]["text"].as_str().unwrap();
    assert!(
        prompt.starts_with("# Executing: Green Tea\n\n## Skill Documentation\n\n# Green Tea\n")
            && !prompt.contains("matcha")
    );
    let extract = format!("{} extract tea ", KITCHEN.display());
    assert_has(
        prompt,
        &[
            "- references/Water table.md",
            "- kettle: Use when",
            &extract,
            "## Your Task",
            "For two",
            "## Context",
            "## Options",
            "{\"milk\":false}",
            "Apply the skill",
        ],
    );
    let used = &result["_meta"]["toolUse"];
    assert_eq!([&used["name"], &used["category"], &used["version"]], ["tea", "drinks", "1.10"]);
    assert!(result.get("structuredContent").is_none());
}

#[test]
fn each_mode_lists_its_tools_and_answers_to_every_name() {
    let crowd = |mode: &str| Client::open(command(&*CROWD, &["--tools", mode]), LEGACY);
    assert_eq!(crowd("auto").tools(), ["skill_search", "skill_load", "skill_read", "bread-7"]);
    assert_eq!(crowd("per-skill").tools().len(), 1203);
    assert_eq!(crowd("single").tools(), ["mcp"]);
    for mode in ["auto", "per-skill", "search", "single"] {
        let mut client = crowd(mode);
        assert_has(&client.call("salad_1199", json!({"instruction": "x"})), &["Cook it."]);
        let instructions = client.greeting["instructions"].as_str().unwrap();
        assert!(instructions.chars().count() <= 2048);
        assert_has(instructions, &["Topics: bread, salad, soup", "1,200 skills", "skill_search"]);
        assert_eq!(instructions.matches("Topics: ").count(), 1);
    }
    assert!(open(&[]).tools().contains(&"tea".into()));
}

#[test]
fn every_schema_is_one_that_all_clients_take() {
    for args in [&[][..], &["--agent", "project-planner"], &["--tools", "single"]] {
        for tool in
            Client::open(command(STARTER, args), LEGACY).result("tools/list", json!({}))["tools"]
                .as_array()
                .unwrap()
        {
            let properties = tool["inputSchema"]["properties"].as_object().unwrap();
            assert!(
                !properties.is_empty()
                    && properties.values().all(|p| p["type"] != "array" || p["items"].is_object()),
                "{tool}"
            );
            assert!(
                tool["description"].as_str().unwrap().chars().count() <= 1024
                    && tool["title"].is_string(),
                "{tool}"
            );
            assert!(tool["annotations"]["readOnlyHint"].is_boolean(), "{tool}");
        }
    }
}

#[test]
fn search_stems_forgives_filters_and_reads_chinese_and_japanese() {
    let mut client = open(&[]);
    for (query, best) in [
        ("how do I brew a leaf?", "tea"),
        ("boiling", "kettle"),
        ("guestz", "party"),
        ("泡茶水温", "pao-cha"),
        ("レシピ", "onigiri"),
        ("rice", "onigiri"),
        ("Vault Door", "vault-door"),
    ] {
        assert_eq!(
            hits(&mut client, json!({"query": query})).first().map(String::as_str),
            Some(best),
            "{query}"
        );
    }
    assert_eq!(hits(&mut client, json!({"tag": "HOT"})), ["tea"]);
    assert_eq!(hits(&mut client, json!({"query": "unobtainium", "category": "tea"})), ["matcha"]);
    assert_has(
        &client.call("skill_search", json!({"query": "SENCHA soft", "in_files": true})),
        &["- tea: references/Water table.md:1: Soft water"],
    );
    assert_has(&client.call("skill_search", json!({})), &["drinks (1): tea", "host, porter"]);
    assert_has(&client.call("skill_search", json!({"query": "zzzz"})), &["No skill matches"]);
    run(&mut command(&*KITCHEN, &["search", "brew", "leaves", "--limit", "1"]), "")
        .expect(0, "- tea: Brewing");
}

#[test]
fn files_are_found_by_the_paths_that_skills_write() {
    let mut client = open(&[]);
    let mut read = |path: &str| client.call("skill_read", json!({"name": "tea", "path": path}));
    for path in [
        "references/Water table.md",
        "{baseDir}/REFERENCES/water%20table.md#top",
        ".\\references\\Water table.md",
        ".claude/skills/tea/references/Water table.md",
    ] {
        assert_eq!(read(path), "Soft water suits sencha.\r\n", "{path}");
    }
    for path in
        ["../../tools/kettle/manual.txt", "../Kettle/manual.txt", "skill://kettle/manual.txt"]
    {
        assert_eq!(read(path), "Descale monthly.", "{path}");
    }
    assert_has(&read("data.bin"), &["cannot be shown as text", "extract tea"]);
    assert_has(
        &read(""),
        &["- SKILL.md", "## Dependencies\n\n- kettle", "## Dependants\n\n- party"],
    );
    let image = client.result(
        "tools/call",
        json!({"name": "skill_read", "arguments": {"name": "tea", "path": "leaf.png"}}),
    );
    assert_eq!(
        [&image["content"][1]["type"], &image["content"][1]["mimeType"]],
        ["image", "image/png"]
    );
    for path in ["../../../../etc/passwd", "../vault-door/SKILL.md", "../../tools/knife/SKILL.md"] {
        assert_has(
            &client.refusal("skill_read", json!({"name": "tea", "path": path})),
            &["has no file"],
        );
    }
}

#[test]
fn a_long_skills_pages_join_to_its_body() {
    let mut client = open(&[]);
    let mut page = client
        .call("skill_load", json!({"name": "long"}))
        .split_once("Documentation\n\n")
        .unwrap()
        .1
        .to_owned();
    let (mut whole, mut pages) = (String::new(), 1);
    while let Some((text, rest)) = page.split_once("\n\n[Page ") {
        assert!(page.chars().count() <= 30_000);
        whole += text;
        let next = rest.split_once("skill_read with ").unwrap().1.split_once("]\n").unwrap().0;
        (page, pages) = (client.call("skill_read", serde_json::from_str(next).unwrap()), pages + 1);
    }
    assert!(pages > 2 && whole + &page == long_text() + "\n");
    assert_has(
        &client.refusal("skill_read", json!({"name": "long", "path": "SKILL.md", "page": 99})),
        &[&format!("the last page is {pages}")],
    );
}

#[test]
fn phases_come_one_at_a_time() {
    let mut client = open(&[]);
    let mut phase = |name: Value| client.call("party", json!({"instruction": "x", "phase": name}));
    let overview = phase(Value::Null);
    assert_has(&overview, &["Start here.", "1. plan\n2. shop\n3. tea", r#""phase":"plan""#]);
    assert!(!overview.contains("List the guests"));
    assert_has(
        &phase("Plan".into()),
        &[
            "List the guests",
            "- [ ] Everyone is counted",
            "Quality Gate holds",
            r#""phase":"shop""#,
        ],
    );
    assert_has(&phase("shop".into()), &["Documentation\n\nBuy cake.", r#""phase":"tea""#]);
    assert_has(
        &phase("tea".into()),
        &["# Executing: Green Tea", "It is the last phase.", "extract tea"],
    );
    assert_has(
        &client.refusal("party", json!({"instruction": "x", "phase": "nap"})),
        &["`plan`, `shop`, `tea`"],
    );
}

#[test]
fn a_skill_for_the_user_alone_is_a_prompt_and_in_no_tool() {
    let mut client = open(&["--tools", "single"]);
    assert_has(
        &client.result("prompts/get", json!({"name": "knife"})).to_string(),
        &["Mind the edge."],
    );
    let mut said = client.greeting.to_string()
        + &client.ask("tools/call", json!({"name": "knife"})).to_string();
    for action in ["list_tools", "list_prompts", "list_resources"] {
        assert!(!client.call("mcp", json!({"action": action})).contains("knife"));
    }
    said += &client.refusal("mcp", json!({"action": "get_prompt", "name": "knife"}));
    said +=
        &client.refusal("mcp", json!({"action": "read_resource", "uri": "skill://knife/SKILL.md"}));
    said += &client.refusal("skill_read", json!({"name": "knife"}));
    said += &client.call("skill_search", json!({"query": "sharpen blades"}));
    assert!(!said.contains("edge") && !said.contains("Sharpen"), "{said}");
}

#[test]
fn the_single_tool_reaches_everything_within_the_page_limit() {
    let mut client = Client::open(command(&*CROWD, &["--tools", "single"]), LEGACY);
    assert_eq!(
        client.call_json("mcp", json!({"action": "list_servers"}))["servers"][0]["skills"],
        1200
    );
    assert_has(&client.call("mcp", json!({"action": "call_tool", "name": "skill_load", "arguments": "{\"name\": \"soup-3\"}"})), &["Cook it."]);
    assert_has(
        &client.call("mcp", json!({"action": "get_prompt", "name": "soup-3"})),
        &["Cook it."],
    );
    assert_has(
        &client.call("mcp", json!({"action": "read_resource", "uri": "skill://soup-3/SKILL.md"})),
        &["name: soup-3"],
    );
    assert_has(&client.refusal("mcp", json!({"action": "call_tool"})), &["needs `name`"]);
    let (mut names, mut cursor) = (std::collections::BTreeSet::new(), json!(""));
    while !cursor.is_null() {
        let mut page = client.call_json("mcp", json!({"action": "list_prompts", "cursor": cursor}));
        assert!(page.to_string().len() < 30_000);
        names.extend(column(&page["prompts"], "name"));
        cursor = page["nextCursor"].take();
    }
    assert_eq!(names.len(), 1200);
}

#[cfg(unix)]
#[test]
fn the_prompts_extract_command_gives_scripts_that_run() {
    let folder = fresh("extract it");
    let prompt = run(
        command(&*KITCHEN, &["call", "tea", r#"{"instruction": "x"}"#]).env("TMPDIR", &folder),
        "",
    )
    .out;
    let line = prompt.split_once("```sh\n").unwrap().1.lines().next().unwrap();
    let place = prompt
        .split_once("mean the folder ")
        .unwrap()
        .1
        .lines()
        .next()
        .unwrap()
        .trim_end_matches('.');
    run(
        &mut command(
            "sh",
            &[
                "-c",
                &format!("{line} && cd {place} && scripts/timer.sh && cat ../kettle/manual.txt"),
            ],
        ),
        "",
    )
    .expect(0, "steeped\nDescale");
}

#[cfg(unix)]
#[test]
fn extract_overwrites_nothing_unasked_and_follows_no_link() {
    let folder = fresh("extract");
    let extract = |more: &[&str]| {
        run(command(&*KITCHEN, &["extract", "tea"]).args(more).current_dir(&folder), "")
    };
    extract(&["out"]).expect(0, "written");
    assert!(
        read(&folder, "out/kettle/SKILL.md").starts_with("\u{feff}---\r\n"),
        "the original bytes"
    );
    write(&folder, "out/kettle/manual.txt", "mine");
    extract(&["out"]).expect(1, "--force");
    assert_eq!(read(&folder, "out/kettle/manual.txt"), "mine");
    extract(&["out", "--force"]).expect(0, "1 files written");

    write(&folder, "trap/tea/x", "");
    std::fs::create_dir(folder.join("elsewhere")).unwrap();
    symlink(folder.join("elsewhere"), folder.join("trap/tea/scripts")).unwrap();
    extract(&["trap", "--force"]).expect(2, "is a link");
    assert_eq!(folder.join("elsewhere").read_dir().unwrap().count(), 0);
}
