//! The HTTP host, on loopback.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::client::{
    Client, LEGACY, MODERN, assert_has, command, opening, request, run, terminate,
};
use crate::fixture::{KITCHEN, KITCHEN_ON_HTTP, fresh, read, token};
use crate::host::{Host, MCP, finish, mcp_headers};

#[test]
fn mcp_gives_the_answers_of_rmcp_and_of_stdio_without_a_session() {
    let host = Host::start(&[]);
    for version in [LEGACY, MODERN] {
        let mut stdio = Client::open(command::<&str>(&*KITCHEN, &[]), version);
        for arguments in [
            json!({"name": "kettle", "arguments": {"instruction": "é"}}),
            json!({"name": "kettle"}),
            json!({"name": "kettel"}),
        ] {
            let message = request(version, "tools/call", arguments);
            let plain = mcp_headers(version, &message);
            // Any other spelling of a header takes the request through rmcp.
            let [fast, slow] = [&plain, &plain.replace("json, text", "json,text")]
                .map(|headers| host.text("POST /mcp", headers, &message.to_string()));
            let [fast, slow] = [fast, slow]
                .map(|(status, body)| (status, serde_json::from_str::<Value>(&body).unwrap()));
            assert_eq!((&fast, &fast.1), (&slow, &stdio.exchange(message.to_string())));
        }
    }
    let call = request(MODERN, "tools/call", json!({"name": "kettle"}));
    assert_eq!(
        host.ask(
            "POST /mcp",
            &mcp_headers(MODERN, &call).replace("kettle", "tea"),
            &call.to_string()
        )
        .0,
        400
    );
    assert_has(&host.text("POST /mcp", MCP, "{").1, &["-32700"]);
    assert_has(
        &host.text("POST /mcp", MCP, &json!([request(LEGACY, "ping", json!({})), 5]).to_string()).1,
        &["[{", "\"result\"", "-32600"],
    );
    let replies = host.over_socket(
        "",
        &[
            opening(LEGACY),
            request(
                LEGACY,
                "tools/call",
                json!({"name": "tea", "arguments": {"instruction": "x"}}),
            ),
        ],
    );
    assert_has(&replies[1], &["Steep at 80", "/skills/tea/archive"]);
}

#[test]
fn rest_calls_tools_and_hands_out_files() {
    let host = Host::start(&["--agent", "host"]);
    let tools = host.text("GET /tools", "", "").1;
    assert!(
        tools.contains("validate_path")
            && !tools.contains("read_audit_log")
            && !tools.contains("agent_goal")
    );
    for (name, body, status, says) in [
        ("tea", r#"{"instruction": "x"}"#.into(), 200, "Steep at 80"),
        ("tea", json!({"instruction": token("ghp_")}).to_string(), 400, "hold a secret"),
        ("tea", "[".into(), 400, "not JSON"),
        ("tee", String::new(), 404, "did you mean `tea`?"),
        ("get_agent_state", String::new(), 404, "not offered"),
    ] {
        let reply = host.text(&format!("POST /tools/{name}"), "", &body);
        assert!(reply.0 == status && reply.1.contains(says), "{reply:?}");
    }
    assert_has(
        &host.text("GET /skills/tea/archive", "", "").1,
        &["kettle/manual.txt", "tea/scripts/timer.sh", "0000755"],
    );
    assert_has(&host.text("GET /openapi.json", "", "").1, &["3.1.0", "\"/tools/tea\""]);
    assert_has(
        &host.text("GET /metrics", "", "").1,
        &[
            "{skill=\"tea\",outcome=\"ok\"} 2",
            "{skill=\"tea\",outcome=\"refused\"} 1",
            "seconds_count 5",
        ],
    );
}

const ROUTES: [&str; 13] = [
    "POST /mcp",
    "GET /ws",
    "GET /tools",
    "POST /tools/tea",
    "GET /openapi.json",
    "GET /metrics",
    "GET /skills/tea/archive",
    "GET /api/library",
    "GET /api/skills",
    "GET /api/skills/tea",
    "GET /api/skills/tea/SKILL.md",
    "GET /api/usage",
    "GET /api/connect",
];

#[test]
fn a_foreign_host_or_origin_and_an_oversized_body_are_refused() {
    let host = Host::start(&["--allow-host", "skills.test"]);
    for route in ROUTES.iter().chain(&["GET /", "GET /healthz"]) {
        for header in [
            "Host: evil.test",
            "Host: localhost.evil.test",
            "Origin: http://evil.test",
            "Origin: null",
            "Origin: http://127.0.0.1:1",
        ] {
            assert_eq!(host.ask(route, &format!("{header}\r\n"), "").0, 403, "{route} {header}");
        }
    }
    assert_eq!(
        host.ask("GET /", "Host: skills.test\r\nOrigin: https://skills.test\r\n", "").0,
        200
    );
    for route in ["POST /mcp", "POST /tools/tea"] {
        assert_eq!(finish(host.begin(route, MCP, (4 << 20) + 1)).0, 413);
    }
    run(&mut command(&*KITCHEN_ON_HTTP, &["serve", "--http", "0.0.0.0:0"]), "")
        .expect(2, "--tokens");
}

#[test]
fn a_token_is_needed_named_in_the_audit_and_held_to_its_agent() {
    let folder = fresh("tokens");
    let issue = |args: &[&str]| {
        run(
            command(&*KITCHEN_ON_HTTP, &["token", "--tokens", "tokens"])
                .args(args)
                .current_dir(&folder),
            "",
        )
    };
    let [whole, scoped] = [issue(&["ci"]), issue(&["guest", "--agent", "host"])]
        .map(|ran| ran.expect(0, "").out.trim().to_owned());
    issue(&["ci"]).expect(2, "twice");
    assert!(!read(&folder, "tokens").contains(&whole[10..]));
    let host = Host::start(&[
        "--tokens",
        folder.join("tokens").to_str().unwrap(),
        "--audit",
        folder.to_str().unwrap(),
    ]);
    let hash = read(&folder, "tokens").split_whitespace().nth(1).unwrap().to_owned();
    let [whole, scoped, wrong, hash] = [&whole, &scoped, &whole[..whole.len() - 1], &hash]
        .map(|token| format!("Authorization: Bearer {token}\r\n"));
    for route in ROUTES {
        assert_eq!(
            ["", &wrong, &hash].map(|header| host.ask(route, header, "").0),
            [401; 3],
            "{route}"
        );
    }
    assert_eq!(host.ask("GET /healthz", "", "").0, 200);

    let call = request(
        LEGACY,
        "tools/call",
        json!({"name": "skill_load", "arguments": {"name": "matcha"}}),
    );
    let read_it =
        request(LEGACY, "resources/read", json!({"uri": "skill://matcha/SKILL.md"})).to_string();
    for (route, body, telltale) in [
        ("POST /mcp", &*call.to_string(), "unobtainium"),
        ("POST /mcp", &read_it, "unobtainium"),
        ("POST /tools/matcha", r#"{"instruction": "x"}"#, "unobtainium"),
        ("GET /skills/matcha/archive", "", "unobtainium"),
        ("GET /skills/tea/archive", "", "unobtainium"),
        ("GET /api/skills/matcha", "", "unobtainium"),
        ("GET /api/skills/tea/matcha/SKILL.md", "", "unobtainium"),
        ("GET /api/skills?q=whisk", "", "matcha"),
        ("GET /api/skills", "", "matcha"),
        ("GET /api/skills/kettle", "", "vault-door"),
        ("GET /api/library", "", "\"tea\""),
        ("GET /tools", "", "matcha"),
        ("GET /openapi.json", "", "matcha"),
        ("GET /metrics", "", "matcha"),
        ("GET /api/usage", "", "matcha"),
    ] {
        let reaches = [&whole, &scoped]
            .map(|token| host.text(route, &format!("{MCP}{token}"), body).1.contains(telltale));
        assert_eq!(reaches, [true, false], "{route}");
    }
    assert_eq!(
        [&whole, &scoped].map(|token| host.over_socket(token, &[opening(LEGACY), call.clone()])[1]
            .contains("unobtainium")),
        [true, false]
    );
    assert_has(&read(&folder, "logs/tool-calls.log"), &["\"user\":\"ci\"", "\"user\":\"guest\""]);
}

#[test]
fn slow_clients_are_let_go() {
    let host = Host::start(&[]);
    let (silent, slow) =
        (TcpStream::connect(&host.address).unwrap(), host.begin("POST /tools/tea", "", 10));
    assert_eq!((finish(silent).0, finish(slow).0), (0, 408));
}

#[cfg(unix)]
#[test]
fn sigterm_lets_the_request_in_hand_finish() {
    let (mut host, body) = (Host::start(&[]), r#"{"instruction": "x"}"#);
    let mut stream = host.begin("POST /tools/tea", "Expect: 100-continue\r\n", body.len());
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    terminate(&host.child);
    while TcpStream::connect(&host.address).is_ok() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    stream.write_all(body.as_bytes()).unwrap();
    assert_eq!(finish(stream).0, 200);
    assert!(host.child.wait().unwrap().success());
}

#[test]
fn mcp_answers_any_client_that_takes_json() {
    let host = Host::start(&[]);
    let call = |arguments: Value| {
        request(LEGACY, "tools/call", json!({"name": "tea", "arguments": arguments}))
    };
    let cut = call(json!({"instruction": "CUT"})).to_string().replace("CUT", r"\ud83c");
    let as_text = call(json!("{\"instruction\": \"Go\"}")).to_string();
    for accept in ["", "Accept: */*\r\n", "Accept: application/json;q=0.9\r\n"] {
        for (route, body, says) in [
            ("POST /mcp/", &opening(LEGACY).to_string(), "serverInfo"),
            ("POST /mcp", &cut, "Steep"),
            ("POST /mcp", &as_text, "Steep"),
        ] {
            let (status, reply) =
                host.text(route, &format!("Content-Type: application/json\r\n{accept}"), body);
            assert!(status == 200 && reply.contains(says), "{route} {accept}: {status} {reply}");
        }
    }
    assert_eq!(
        host.text("POST /mcp", "Content-Type: application/json\r\nAccept: text/html\r\n", &cut).0,
        406
    );
}
