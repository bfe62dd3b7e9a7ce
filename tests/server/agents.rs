//! Roles, their scope and their goals.

use serde_json::{Value, json};

use crate::client::{assert_has, column, command, run};
use crate::fixture::{KITCHEN, fresh, open, read, write};

#[test]
fn a_role_comes_with_its_skills_by_tier_and_names_what_does_not_fit() {
    let mut client = open(&[]);
    let prompt = client.call("host", json!({}));
    assert!(prompt.chars().count() <= 30_000);
    assert_has(
        &prompt,
        &[
            "You are the host.",
            "policy's rules outrank",
            "the user decides",
            "## Skill: party (tier 1)",
            "## Skill: tea (tier 2)",
            "Steep at 80",
        ],
    );
    assert_has(
        &prompt,
        &["## Further Skills", r#"- long (tier 3): call skill_load with {"name":"long"}"#],
    );
    assert_eq!(
        client.result("prompts/get", json!({"name": "host"}))["messages"][0]["content"]["text"],
        prompt
    );
    assert!(!client.tools().contains(&"create_agent_goal".into()));
    assert!(!open(&["--agent", "porter"]).tools().contains(&"create_agent_goal".into()));
    run(&mut command(&*KITCHEN, &["--agent", "tea"]), "").expect(2, "the agents are host, porter");
}

/// Outside the host's scope are `matcha` (inside `tea`'s folder), `vault-door` (which needs a
/// skill in scope), `onigiri` and the agent `porter`. The first two say "unobtainium".
#[test]
fn no_route_reaches_a_skill_outside_the_scope() {
    let call = |name: &str, arguments: Value| {
        ("tools/call", json!({"name": name, "arguments": arguments}))
    };
    let template = json!({"type": "ref/resource", "uri": "skill://{name}/{+path}"});
    let complete = |name: &str, of: &str| {
        (
            "completion/complete",
            json!({"ref": template, "argument": {"name": name, "value": ""}, "context": {"arguments": {"name": of}}}),
        )
    };
    let mut listings = vec![
        ("tools/list", json!({})),
        ("prompts/list", json!({})),
        ("resources/list", json!({})),
        ("skills/list", json!({})),
        ("skills/get", json!({"uri": "skill://tea/SKILL.md"})),
        ("resources/directory/read", json!({"uri": "skill://tea"})),
        complete("name", ""),
        complete("path", "tea"),
        call("matcho", json!({})),
        call("skill_load", json!({"name": "vault-doo"})),
        call("skill_search", json!({})),
        call("skill_search", json!({"query": "whisk guard powder"})),
        call("skill_search", json!({"query": "whisk", "in_files": true})),
        call("skill_search", json!({"tag": "rice"})),
        call("skill_read", json!({"name": "tea"})),
        call("skill_read", json!({"name": "kettle"})),
    ];
    listings.extend(
        ["list_servers", "list_tools", "list_resources", "list_prompts"]
            .map(|action| call("mcp", json!({"action": action}))),
    );
    let fetches = [
        call("matcha", json!({"instruction": "x"})),
        call("tea:matcha", json!({"instruction": "x"})),
        call("skill_load", json!({"name": "vault-door"})),
        call("skill_read", json!({"name": "matcha", "path": "SKILL.md"})),
        call("skill_read", json!({"name": "tea", "path": "matcha/SKILL.md"})),
        call("skill_read", json!({"name": "kettle", "path": "../matcha/SKILL.md"})),
        call("skill_read", json!({"name": "tea", "path": "skill://vault-door/SKILL.md"})),
        call(
            "mcp",
            json!({"action": "call_tool", "name": "matcha", "arguments": {"instruction": "x"}}),
        ),
        call("mcp", json!({"action": "get_prompt", "name": "matcha"})),
        call("mcp", json!({"action": "read_resource", "uri": "skill://tea/matcha/SKILL.md"})),
        ("prompts/get", json!({"name": "vault-door"})),
        ("resources/read", json!({"uri": "skill://matcha/SKILL.md"})),
        ("resources/read", json!({"uri": "skill://tea/matcha/SKILL.md"})),
        ("resources/directory/read", json!({"uri": "skill://matcha"})),
        ("skills/get", json!({"uri": "skill://vault-door/SKILL.md"})),
    ];
    let names_one = |reply: &str| {
        ["matcha", "vault-door", "onigiri", "porter", "unobtainium"]
            .iter()
            .any(|name| reply.contains(name))
    };
    for (method, params) in listings {
        let mode = if params["name"] == "mcp" { "single" } else { "per-skill" };
        let [whole, scoped] =
            [open(&["--tools", mode]), open(&["--tools", mode, "--agent", "host"])]
                .map(|mut client| client.ask(method, params.clone()).to_string());
        assert!(names_one(&whole) && !names_one(&scoped), "{method} {params}: {scoped}");
    }
    let [mut whole, mut scoped] =
        [open(&["--tools", "single"]), open(&["--tools", "single", "--agent", "host"])];
    assert!(names_one(&whole.greeting.to_string()) && !names_one(&scoped.greeting.to_string()));
    for (method, params) in fetches {
        assert!(whole.ask(method, params.clone()).to_string().contains("unobtainium"), "{params}");
        assert!(
            !scoped.ask(method, params.clone()).to_string().contains("unobtainium"),
            "{params}"
        );
    }
    let folder = fresh("scoped");
    let cli = |args: &[&str]| {
        run(command(&*KITCHEN, &["--agent", "host"]).args(args).current_dir(&folder), "")
    };
    assert!(!names_one(&cli(&["list"]).expect(0, "kettle").out));
    cli(&["extract", "matcha", "."]).expect(2, "no skill");
    cli(&["export", "--code"]).expect(2, "--agent");
    cli(&["extract", "tea", "."]).expect(0, "");
    assert!(folder.join("tea/SKILL.md").exists() && !folder.join("tea/matcha").exists());
}

#[test]
fn each_framework_decides_and_blockers_and_approval_bind_all() {
    let mut client = open(&["--agent", "host"]);
    let goals = [
        (
            json!({"description": "Brew leaves", "importance": 7, "urgency": 7, "priority": "critical"}),
            "do_first",
            ["execute_immediately"; 3],
        ),
        (
            json!({"description": "Pour", "importance": 9, "dependencies": ["goal-1"]}),
            "schedule",
            ["wait"; 3],
        ),
        (
            json!({"description": "Then `git push -f origin`.", "urgency": 8}),
            "delegate",
            ["request_approval"; 3],
        ),
        (
            json!({"description": "Polish", "riskLevel": "medium", "estimatedEffort": 40}),
            "eliminate",
            ["proceed", "defer", "defer"],
        ),
        (json!({"description": "Sweep", "status": "in_progress"}), "eliminate", ["proceed"; 3]),
        (json!({"description": "Mop"}), "eliminate", ["queue"; 3]),
    ];
    for (goal, quadrant, decisions) in goals {
        let made = client.call_json("create_agent_goal", goal)["goal"].take();
        assert_eq!(made["quadrant"], quadrant);
        let decided = ["rule_based", "programmatic", "hybrid"].map(|framework| {
            client.call_json(
                "make_agent_decision",
                json!({"goalId": made["id"], "framework": framework}),
            )
        });
        assert_eq!(column(&json!(decided), "decision"), decisions, "{made}");
    }
    assert_has(
        &client.call("make_agent_decision", json!({"goalId": "goal-3"})),
        &["\"level\":\"high\"", "no-force"],
    );
    let next =
        client.call_json("get_agent_recommendations", json!({"limit": 9}))["recommendations"]
            .take();
    assert_eq!(
        [&next[0]["goalId"], &next[0]["skills"][0], &next[5]["goalId"]],
        ["goal-1", "tea", "goal-2"]
    );
    assert_eq!(
        client.call_json("complete_agent_goal", json!({"goalId": "goal-1"}))["unblocked"],
        json!(["goal-2"])
    );
    client.call("complete_agent_goal", json!({"goalId": "goal-5", "outcome": "failure"}));
    let metrics = client.call_json("get_agent_metrics", json!({}));
    assert_eq!([&metrics["successRate"], &metrics["decisionAccuracy"]], [0.5, 0.5]);
    client.call("update_agent_goal", json!({"goalId": "goal-5", "status": "pending"}));
    let metrics = client.call_json("get_agent_metrics", json!({}));
    assert_eq!([&metrics["successRate"], &metrics["decisionAccuracy"]], [1.0, 1.0]);
}

#[test]
fn goals_keep_to_their_limits() {
    let mut client = open(&["--agent", "host"]);
    assert_eq!(
        client.call_json("create_agent_goal", json!({"description": "Cafe\u{301}"}))["goal"]["description"],
        "Caf\u{e9}"
    );
    client.call("create_agent_goal", json!({"description": "b", "dependencies": ["goal-1"]}));
    for (tool, arguments, says) in [
        (
            "update_agent_goal",
            json!({"goalId": "goal-1", "dependencies": ["goal-2"]}),
            "goal-1 → goal-2 → goal-1",
        ),
        (
            "create_agent_goal",
            json!({"description": "c", "dependencies": ["goal-9"]}),
            "no goal `goal-9`",
        ),
        ("create_agent_goal", json!({"description": "é".repeat(1001)}), "1001 characters"),
        ("create_agent_goal", json!({"description": "a\u{202e}b"}), "U+202E"),
        ("update_agent_context", json!({"key": "k", "value": "v".repeat(5000)}), "past 5,000"),
    ] {
        assert_has(&client.refusal(tool, arguments), &[says]);
    }
    let long = json!({"description": "word ".repeat(200), "notes": "word ".repeat(100)});
    (3..=50).for_each(|_| drop(client.call("create_agent_goal", long.clone())));
    assert_has(&client.refusal("create_agent_goal", long.clone()), &["50 open goals"]);
    let mut answers = String::new();
    for number in 3..60 {
        answers += &client.call("complete_agent_goal", json!({"goalId": format!("goal-{number}")}));
        answers += &client.call("create_agent_goal", long.clone());
    }
    assert_has(&answers, &["droppedForRoom\":[\"goal-3\""]);
    assert_eq!(client.call_json("get_agent_metrics", json!({}))["completed"], 57);
    assert!(client.call("get_agent_state", json!({})).len() < 30_000);
}

#[test]
fn servers_share_a_state_folder_and_leave_a_damaged_file_alone() {
    let folder = fresh("state");
    let start = || open(&["--agent", "host", "--state", folder.to_str().unwrap()]);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let mut client = start();
                (0..25).for_each(|_| {
                    drop(client.call("create_agent_goal", json!({"description": "x"})))
                });
            });
        }
    });
    let mut client = start();
    assert_eq!(
        column(&client.call_json("get_agent_state", json!({}))["goals"], "id"),
        Vec::from_iter((1..=50).map(|n| format!("goal-{n}")))
    );
    let (good, previous) = (read(&folder, "host.state.json"), read(&folder, "host.state.json.bak"));
    for (bad, says) in [
        (&good[..good.len() / 2], "is damaged"),
        ("", "is damaged"),
        (&good.replace("\"version\":1", "\"version\":2"), "format version 2"),
    ] {
        write(&folder, "host.state.json", bad);
        assert_has(
            &start().refusal("update_agent_context", json!({"key": "k", "value": "v"})),
            &[says],
        );
        assert_eq!(
            [read(&folder, "host.state.json"), read(&folder, "host.state.json.bak")],
            [bad, &previous]
        );
    }
}
