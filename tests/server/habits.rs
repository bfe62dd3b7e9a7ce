//! What real clients send and cut, done here by the rules that `tests/e2e/agents.test.mjs` sees.

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, MODERN, assert_has, column, command, opening, request};
use crate::fixture::{CROWD, KITCHEN, STARTER, build, fresh, skill, token, write};

fn open_as(server: impl AsRef<std::ffi::OsStr>, name: &str) -> Client {
    let mut client = Client::start(command::<&str>(server, &[]), LEGACY);
    let mut handshake = opening(LEGACY);
    handshake["params"]["clientInfo"]["name"] = name.into();
    client.exchange(handshake.to_string());
    client
}

fn prompt(client: &mut Client, name: &str, arguments: Value) -> String {
    let result = client.result("prompts/get", json!({"name": name, "arguments": arguments}));
    result["messages"][0]["content"]["text"].as_str().unwrap().into()
}

fn declared(client: &mut Client) -> Value {
    client.result("prompts/list", json!({}))["prompts"][0]["arguments"].take()
}

#[test]
fn a_slash_command_carries_the_whole_sentence_in_each_client() {
    let mut plain = open_as(&*KITCHEN, "another");
    assert_eq!(
        declared(&mut plain),
        json!([{"name": "instruction", "description": "The task", "required": false}])
    );
    let old = json!({"instruction": "Invite", "context": "{\"guests\": 9}", "phase": "plan"});
    assert_has(&prompt(&mut plain, "party", old), &["List the guests", "\"guests\":9"]);
    assert_has(
        &prompt(&mut plain, "party", json!({"instruction": "phase=shop for nine"})),
        &["Buy cake", "\nfor nine\n"],
    );

    let mut claude = open_as(&*KITCHEN, "claude-code");
    let keys = column(&declared(&mut claude), "name");
    let mut typed =
        |words: &str| prompt(&mut claude, "tea", keys.iter().zip(words.split(' ')).collect());
    assert_has(
        &typed("brew a pot for the two of us, and do it now"),
        &["\nbrew a pot for the two of us, and do it now\n"],
    );
    assert_has(&typed(&"word ".repeat(100)), &["the user's command has the rest"]);

    let mut gemini = open_as(&*KITCHEN, "gemini-cli-mcp-client");
    assert_eq!(declared(&mut gemini)[0]["required"], true);
    assert_has(&prompt(&mut gemini, "tea", json!({"instruction": ""})), &["the task at hand"]);
}

#[test]
fn opencode_finds_no_placeholder_or_command_in_a_skills_own_text() {
    let folder = fresh("template-library");
    write(&folder, "a/SKILL.md", skill("a", "A.", "", "It costs $5. Run !`date` on @~/notes."));
    let server = build(&folder, "template", &["--profile", "standard"]);
    let placeholders = json!({"instruction": "$1", "context": "$2", "options": "$3"});
    let text = prompt(&mut open_as(&server, "opencode"), "a", placeholders.clone());
    assert!(["$5", "!`", "@~"].iter().all(|special| !text.contains(special)), "{text}");
    assert_has(
        &text.replace('\u{2060}', ""),
        &["It costs $5. Run !`date` on @~/notes.", "\n$ARGUMENTS\n"],
    );
    assert_has(&prompt(&mut open_as(&server, "node"), "a", placeholders), &["$5", "\n$1\n"]);
}

#[test]
fn no_page_passes_what_the_client_takes() {
    let folder = fresh("pages-library");
    let lines = |count: usize, line: &str| {
        Vec::from_iter((0..count).map(|number| format!("<{number}>{line}")))
    };
    // Over both limits, between them, just under the usual one, and too many short lines.
    let skills = [
        lines(900, &"茶".repeat(40)),
        lines(200, &"茶".repeat(40)),
        lines(236, &"茶".repeat(40)),
        lines(2500, ""),
    ];
    for (number, lines) in skills.iter().enumerate() {
        write(
            &folder,
            &format!("s{number}/SKILL.md"),
            skill(&format!("s{number}"), "A.", "", &lines.join("\n")),
        );
    }
    let server = build(&folder, "pages", &["--profile", "standard"]);
    for (name, limit, task) in [("codex-mcp-client", 30_000, 500), ("copilot-cli", 20_000, 9000)] {
        let mut client = open_as(&server, name);
        for (number, lines) in skills.iter().enumerate() {
            let mut pages =
                vec![client.call(&format!("s{number}"), json!({"instruction": "x".repeat(task)}))];
            while let Some((_, call)) =
                pages.last().unwrap().split_once("To go on, call skill_read with ")
            {
                let arguments = serde_json::from_str(call.split_once(']').unwrap().0).unwrap();
                pages.push(client.call("skill_read", arguments));
            }
            assert!(
                pages.iter().all(|page| page.len() <= limit && page.lines().count() < 2000),
                "{name} {number}"
            );
            let arrived =
                pages.iter().flat_map(|page| page.lines()).filter(|line| line.starts_with('<'));
            assert!(arrived.eq(lines), "{name} {number}");
            assert_eq!(pages.len() == 1, number == 1 && limit == 30_000, "{name} {number}");
        }
    }
}

#[test]
fn the_instructions_open_with_what_the_library_is_about_and_how_to_search() {
    for (server, about) in [(CROWD.as_path(), "soup"), (STARTER.as_ref(), "test")] {
        for mode in ["per-skill", "search", "single"] {
            let mut client = Client::open(command(server, &["--tools", mode]), MODERN);
            let instructions = client.greeting["instructions"].as_str().unwrap();
            assert_has(&instructions[..200], &["skill_search", about]);
            let first = &client.result("tools/list", json!({}))["tools"][0];
            assert_eq!(first["_meta"]["anthropic/alwaysLoad"], true, "{mode}");
        }
    }
}

#[test]
fn the_starters_listing_stays_within_its_budget() {
    const TOKENS: usize = 8200;
    let tools = open_as(STARTER, "tests").result("tools/list", json!({}))["tools"].to_string();
    assert!(tools.len() / 4 <= TOKENS, "{}", tools.len() / 4);
}

#[test]
fn what_clients_add_or_cut_is_served() {
    for version in [LEGACY, MODERN] {
        let mut client = Client::open(command::<&str>(&*KITCHEN, &[]), version);
        let search =
            json!({"query": "tea", "limit": 0, "wait_for_previous": true, "toolCallId": "call-1"});
        assert_has(&client.call("skill_search", search), &["- tea"]);
        client.call("read_audit_log", json!({"toolCallId": "call-2"}));
        for (slip, meant) in
            [("querry", "query"), ("Limit", "limit"), ("tags", "tag"), ("search_query", "query")]
        {
            assert_has(
                &client.refusal("skill_search", json!({slip: "1"})),
                &[&format!("did you mean `{meant}`")],
            );
        }
        for (tool, key) in [("skill_search", "note"), ("read_governance", "command")] {
            assert_has(&client.refusal(tool, json!({key: token("ghp_")})), &["secret", key]);
        }

        let call = request(
            version,
            "tools/call",
            json!({"name": "tea", "arguments": {"instruction": "CUT"}}),
        );
        let reply =
            client.exchange(call.to_string().replace("CUT", r"a\ud83c\udf75\ud83c \\ud83c \udf75"));
        assert_has(
            reply["result"]["content"][0]["text"].as_str().unwrap(),
            &["a🍵\u{fffd} \\ud83c \u{fffd}"],
        );

        let arguments = json!({"instruction": "Brew"});
        let as_object = client.result("tools/call", json!({"name": "tea", "arguments": arguments}));
        let as_text =
            client.result("tools/call", json!({"name": "tea", "arguments": arguments.to_string()}));
        assert_eq!(as_text, as_object);
        assert_has(&client.refusal("skill_search", json!("tea")), &["JSON object"]);
        assert!(
            !client.refusal("tea", json!(format!("use {}", token("ghp_")))).contains(&token(""))
        );
        let log = client.call_json("read_audit_log", json!({"limit": 3}));
        assert_eq!(column(&log["records"], "outcome"), ["refused", "refused", "ok"]);
        assert_eq!(log["records"][0]["rule"], "secret");
    }
}
