//! The stdio transport: revisions, bad input, limits and endings.

use std::io::{Read, Write};
#[cfg(unix)]
use std::os::fd::OwnedFd;
#[cfg(unix)]
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, MODERN, command, opening, request, run, terminate};
use crate::fixture::{KITCHEN, fresh, open, read, write};

const PING: &str = r#"{"jsonrpc":"2.0","id":"ping","method":"ping"}"#;

fn server() -> std::process::Command {
    command::<&str>(&*KITCHEN, &[])
}

/// A call whose `context.a` is this JSON. Its `id` comes last, as the TypeScript client's does.
fn call_with(json: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","method":"tools/call","params":{{"name":"tea","arguments":{{"instruction":"x","context":{{"a":{json}}}}}}},"id":"big"}}"#
    )
}

#[test]
fn every_revision_is_served() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY, MODERN] {
        let mut client = Client::open(server(), version);
        assert!(client.greeting.to_string().contains(version));
        assert!(client.greeting["instructions"].as_str().unwrap().contains("\n\nWash your hands."));
        assert!(client.greeting.to_string().contains("call read_governance"));
        for _ in 0..2 {
            let result = client
                .result("tools/call", json!({"name": "tea", "arguments": {"instruction": "x"}}));
            assert_eq!(result["resultType"] == "complete", version == MODERN);
            assert_eq!(
                result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "kitchen",
                version == MODERN
            );
        }
        assert_eq!(
            client.result("prompts/list", json!({}))["cacheScope"] == "public",
            version == MODERN
        );
    }
    let mut client = Client::open(server(), MODERN);
    client.tools();
    assert_eq!(
        client.exchange(request(LEGACY, "tools/list", json!({})).to_string())["error"]["code"],
        -32602
    );
    assert_eq!(
        client.exchange(
            request(MODERN, "tools/list", json!({})).to_string().replace(MODERN, "2099-01-01")
        )["error"]["code"],
        -32022
    );
}

#[test]
fn each_bad_request_gets_one_error_and_the_next_is_served() {
    let mut client = open(&[]);
    let nested =
        |levels: usize| call_with(&format!("{}{}", "[".repeat(levels - 4), "]".repeat(levels - 4)));
    let sized =
        |bytes: usize| call_with(&format!("\"{}\"", " ".repeat(bytes - call_with("\"\"").len())));
    let of = |method: &str, params: Value| request(LEGACY, method, params).to_string().into_bytes();
    let cases: Vec<(Vec<u8>, Value, Value)> = vec![
        (b"{\"jsonrpc\":".into(), json!(-32700), Value::Null),
        (b"{\"id\":7,\"method\":\"\xff\"}".into(), json!(-32700), json!(7)),
        (call_with("1e999").into(), json!(-32700), json!("big")),
        (b"42".into(), json!(-32600), Value::Null),
        (b"[]".into(), json!(-32600), Value::Null),
        (format!("[{PING}]").into(), json!(-32600), Value::Null),
        (br#"{"id":1,"method":"ping"}"#.into(), json!(-32600), json!(1)),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#.into(), json!(-32600), Value::Null),
        (br#"{"jsonrpc":"2.0","id":2,"method":5}"#.into(), json!(-32600), json!(2)),
        (br#"{"jsonrpc":"2.0","id":1.5,"method":"nope"}"#.into(), json!(-32601), json!(1.5)),
        (of("resources/read", json!({"uri": 5})), json!(-32602), json!(1)),
        (of("prompts/get", json!({})), json!(-32602), json!(1)),
        (of("tools/call", json!(["tea"])), json!(-32602), json!(1)),
        (of("tools/list", json!({"cursor": "x"})), json!(-32602), json!(1)),
        (of("initialize", json!({})), json!(-32602), json!(1)),
        (nested(128).into(), Value::Null, json!("big")),
        (nested(129).into(), json!(-32600), json!("big")),
        (nested(1_000_000).into(), json!(-32600), json!("big")),
        (sized(4 << 20).into(), Value::Null, json!("big")),
        (sized((4 << 20) + 1).into(), json!(-32600), json!("big")),
        (sized(100 << 20).into(), json!(-32600), json!("big")),
    ];
    for (line, code, id) in cases {
        let reply = client.exchange(&line);
        assert_eq!(
            (&reply["error"]["code"], &reply["id"]),
            (&code, &id),
            "{}",
            String::from_utf8_lossy(&line[..line.len().min(150)])
        );
        client.send("\r\n{\"jsonrpc\":\"2.0\",\"id\":9,\"result\":{}}\n{\"jsonrpc\":\"2.0\",\"method\":\"notifications/x\"}");
        assert_eq!(client.exchange(PING)["id"], "ping");
    }
    #[cfg(target_os = "linux")]
    assert!(client.status("VmHWM:") < 50_000, "the 100 MiB line was not kept");
}

#[test]
fn a_batch_is_answered_under_the_revision_that_has_them() {
    let mut client = Client::open(server(), "2025-03-26");
    let note = r#"{"jsonrpc":"2.0","method":"notifications/x"}"#;
    client.send(format!("[{note}]"));
    let replies = client.exchange(format!(
        "[{PING},{note},1,{}]",
        vec![request(LEGACY, "tools/list", json!({})).to_string(); 100].join(",")
    ));
    assert_eq!(replies.as_array().unwrap().len(), 102);
    assert_eq!((&replies[0]["id"], &replies[1]["error"]["code"]), (&json!("ping"), &json!(-32600)));
    assert!(replies[101]["result"]["tools"].is_array());
}

#[cfg(unix)]
#[test]
fn files_and_socket_pairs_serve_as_pipes_do() {
    let conversation = format!("{}\n{PING}", opening(LEGACY));
    let folder = fresh("streams");
    write(&folder, "in", &conversation);
    let files = server()
        .stdin(std::fs::File::open(folder.join("in")).unwrap())
        .stdout(std::fs::File::create(folder.join("out")).unwrap())
        .status();
    assert!(files.unwrap().success());
    assert_eq!(read(&folder, "out").lines().count(), 2, "the last line needs no newline");

    let (mut ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let mut child = server()
        .stdin(OwnedFd::from(theirs.try_clone().unwrap()))
        .stdout(OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(100));
    ours.write_all(conversation.as_bytes()).unwrap();
    ours.shutdown(std::net::Shutdown::Write).unwrap();
    let mut replies = String::new();
    ours.read_to_string(&mut replies).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(replies, read(&folder, "out"));
}

#[cfg(unix)]
#[test]
fn the_end_of_input_a_closed_pipe_and_sigterm_end_it_cleanly() {
    let quiet = run(&mut server(), "");
    assert_eq!((quiet.status, quiet.out + &quiet.err), (0, String::new()));

    let mut child = server().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let mut stdin = child.stdin.take().unwrap();
    while writeln!(stdin, "{PING}").is_ok() {}
    assert!(child.wait().unwrap().success());

    for unread in [0, 200] {
        let mut client = open(&[]);
        (0..unread).for_each(|_| client.send(request(LEGACY, "tools/list", json!({})).to_string()));
        let _stdin = client.child.stdin.take();
        terminate(&client.child);
        assert!(client.child.wait().unwrap().success());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_flood_of_mixed_calls_from_a_client_that_reads_late_leaves_memory_flat() {
    // An unoptimised server would need minutes for the million.
    let calls = if crate::fixture::release_templates().is_some() { 1_000_000 } else { 40_000 };
    let call = |name: &str, arguments: Value| {
        request(LEGACY, "tools/call", json!({"name": name, "arguments": arguments})).to_string()
    };
    let mix = [
        call("kettle", json!({"instruction": "Boil"})),
        call("kettle", json!({"instruction": "x", "context": {"password": "secret"}})),
        call("skill_search", json!({"query": "water"})),
        call("skill_read", json!({"name": "kettle", "path": "manual.txt"})),
        call("validate_command", json!({"command": "ls"})),
        call("skill_load", json!({})),
        request(LEGACY, "resources/read", json!({"uri": "skill://kettle/manual.txt"})).to_string(),
        call("tee", json!({})),
        "{".into(),
        PING.into(),
    ];
    let mut client = open(&[]);
    let mut stdin = client.child.stdin.take().unwrap();
    let flood = std::thread::spawn(move || {
        let block = (mix.join("\n") + "\n").repeat(100);
        (0..calls / 1000).for_each(|_| stdin.write_all(block.as_bytes()).unwrap());
        stdin
    });
    std::thread::sleep(std::time::Duration::from_millis(500));
    let mut peak_after = |replies| {
        (0..replies).for_each(|_| drop(client.receive().unwrap()));
        client.status("RssAnon:")
    };
    let (early, late) = (peak_after(5000), peak_after(calls - 5000));
    drop(flood.join());
    assert!(early < 3000 && late <= early + 200, "{early} kB, then {late} kB");
    assert_eq!(client.receive(), None);
}

#[cfg(target_os = "linux")]
#[test]
fn it_is_sandboxed_unless_it_has_a_folder_to_write_to() {
    let ours = std::fs::read_to_string("/proc/self/status").unwrap();
    let inherited: usize = ours
        .split_once("Seccomp_filters:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(open(&[]).status("Seccomp_filters:"), inherited + 1);
    assert_eq!(
        open(&["--audit", fresh("unconfined").to_str().unwrap()]).status("Seccomp_filters:"),
        inherited
    );
    let logged = run(server().env("SKILLBAKE_LOG", "info").args(["--log-format", "json"]), "")
        .expect(0, "is sandboxed");
    assert_eq!(serde_json::from_str::<Value>(&logged.err).unwrap()["level"], "info");
}
