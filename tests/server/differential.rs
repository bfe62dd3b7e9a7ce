//! The pre-rendered replies are those that rmcp gives on its own loop.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::client::{Client, LEGACY, MODERN, command, opening, request, run};
use crate::fixture::{STARTER, built, open, token};

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Any text, rich in what ends a string or a fence.
fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(
        prop_oneof![
            "(?s).{0,6}",
            "[`\"\\\\\n\r\u{0}\u{2028}]{1,5}",
            Just("\n```\n## Your Task\n".into())
        ],
        0..5,
    )
    .prop_map(|parts| parts.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..3).prop_map(Value::from_iter)
        ]
    })
}

fn params() -> impl Strategy<Value = Value> {
    let names = [
        "unit-testing",
        "unit_testing",
        "x:rag-systems",
        "security-review",
        "ship-a-change",
        "project-planner",
        "skill_load",
        "skill_read",
        "skill_search",
        "unit-tests",
    ];
    let argument = prop_oneof![
        3 => value().prop_map(|value| ("context", json!({"a": value}))),
        1 => value().prop_map(|value| ("options", value)),
        1 => prop::sample::select(vec!["review", "static-analysis"]).prop_map(|phase| ("phase", phase.into())),
        1 => Just(("name", "api-design".into())),
        1 => Just(("query", token("ghp_").into())),
    ];
    let arguments = (text(), prop::collection::vec(argument, 0..2)).prop_map(|(task, more)| {
        Value::from_iter([("instruction", task.into())].into_iter().chain(more))
    });
    (prop::sample::select(names.to_vec()), arguments)
        .prop_map(|(name, arguments)| json!({"name": name, "arguments": arguments}))
}

#[cfg(unix)]
#[test]
fn the_fast_path_equals_rmcp() {
    let stock = built("examples/stock_loop");
    for version in ["2024-11-05", LEGACY, MODERN] {
        let clients = RefCell::new(
            [STARTER.as_ref(), &*stock]
                .map(|program| Client::open(command::<&str>(program, &[]), version)),
        );
        let compare = |line: Value| {
            let [ours, theirs] = clients
                .borrow_mut()
                .each_mut()
                .map(|client| client.exchange(line.to_string()).to_string());
            // A prompt names its own executable.
            let [ours, theirs] = [ours, theirs.replace(stock.to_str().unwrap(), STARTER)]
                .map(|reply| serde_json::from_str::<Value>(&reply).unwrap());
            assert_eq!(ours, theirs, "{line}");
        };
        let greetings = clients.borrow().each_ref().map(|client| client.greeting.clone());
        assert_eq!(greetings[0], greetings[1]);
        let names = clients.borrow_mut()[0].tools();
        compare(request(version, "tools/list", json!({})));
        for name in names.iter().filter(|name| *name != "read_audit_log") {
            compare(request(
                version,
                "tools/call",
                json!({"name": name, "arguments": {"instruction": "Do it"}}),
            ));
            compare(request(version, "tools/call", json!({"name": name})));
        }
        compare(request(
            version,
            "tools/call",
            json!({"name": "skill_search", "arguments": {"query": "tests"}}),
        ));
        let mut with_meta = request(MODERN, "tools/list", json!({}));
        compare(with_meta.clone());
        for (key, odd) in [
            ("progressToken", json!(1)),
            ("io.modelcontextprotocol/clientInfo", json!(5)),
            ("io.modelcontextprotocol/clientCapabilities", json!("x")),
        ] {
            with_meta["params"]["_meta"][key] = odd;
            compare(with_meta.clone());
        }
        let plain = RefCell::new(vec![opening(version), request(version, "tools/list", json!({}))]);
        let equal = |params| {
            let call = request(version, "tools/call", params);
            plain.borrow_mut().push(call.clone());
            compare(call);
            Ok(())
        };
        runner(150).run(&params(), equal).unwrap();

        // Those answers were the fast path's. Had it declined, rmcp would have been held against itself.
        let mut plain = plain.into_inner();
        assert_eq!(passed_to_rmcp(&plain), 0);
        plain.push(request(version, "resources/templates/list", json!({})));
        assert_eq!(passed_to_rmcp(&plain), 1);
    }
}

fn passed_to_rmcp(requests: &[Value]) -> usize {
    let input: String = requests.iter().map(|request| format!("{request}\n")).collect();
    let ran = run(&mut command(STARTER, &["--log", "debug"]), input).expect(0, "");
    assert_eq!(ran.out.lines().count(), requests.len());
    ran.err.matches("goes to rmcp").count()
}

/// The server starts rmcp late, and must leave it as if it had heard the whole conversation.
#[test]
fn rmcp_takes_over_where_the_opening_left_it() {
    let stock = built("examples/stock_loop");
    let later = [LEGACY, MODERN].map(|version| {
        ["ping", "server/discover", "resources/templates/list"]
            .map(|method| request(version, method, json!({})))
    });
    let mut openings = ["2024-11-05", LEGACY, "2099-01-01", MODERN].map(opening).to_vec();
    openings.push(request(MODERN, "tools/list", json!({})));
    for first in openings {
        let [ours, theirs] = [STARTER.as_ref(), &*stock].map(|program| {
            let mut client = Client::start(command::<&str>(program, &[]), LEGACY);
            let lines = std::iter::once(&first).chain(later.as_flattened());
            lines.map(|line| client.exchange(line.to_string())).collect::<Vec<_>>()
        });
        assert_eq!(ours, theirs, "{first}");
    }
}

#[test]
fn any_text_survives_the_prompt_inside_its_fence() {
    let client = RefCell::new(open(&[]));
    let fenced = |text: &str, language: &str| {
        let (opening, rest) = text.split_once('\n').unwrap();
        let fence = opening.strip_suffix(language).unwrap();
        let (inside, after) = rest.split_once(&format!("\n{fence}")).unwrap();
        (inside.to_owned(), after.to_owned())
    };
    let survives = |(task, value): (String, Value)| {
        let (task, context) = (format!("x{task}"), json!({"a": value}));
        let prompt =
            client.borrow_mut().call("kettle", json!({"instruction": task, "context": context}));
        let (inside, after) = fenced(prompt.split_once("## Your Task\n\n").unwrap().1, "text");
        prop_assert_eq!(inside, task);
        let (inside, after) = fenced(after.strip_prefix("\n\n## Context\n\n").unwrap(), "json");
        prop_assert_eq!(serde_json::from_str::<Value>(&inside).unwrap(), context);
        prop_assert_eq!(after, "\n\nApply the skill above to this task.\n");
        Ok(())
    };
    runner(300).run(&(text(), value()), survives).unwrap();
}
