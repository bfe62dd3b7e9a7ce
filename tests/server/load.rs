//! The HTTP host beside callers who take too much. Only a stall fails here; the benchmark has the
//! times.

use std::io::{BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::{Value, json};

use crate::client::{LEGACY, assert_has, opening, request};
use crate::fixture::{PNG, build, fresh, long_text, skill, write};
use crate::host::{Host, MCP, finish, issue, read_head, soon_gets};

static HEAVY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = fresh("heavy-library");
    write(&folder, "skillbake.toml", "profile = \"standard\"\n");
    write(&folder, "tea/SKILL.md", skill("tea", "Brew tea.", "", "Brew."));
    write(&folder, "maps/SKILL.md", skill("maps", "Read maps.", "", "Look."));
    write(&folder, "maps/notes.txt", long_text());
    write(&folder, "maps/photo.png", binary(200_000));
    write(&folder, "atlas/SKILL.md", skill("atlas", "Hold the world.", "", "Look."));
    write(&folder, "atlas/world.bin", binary(10 << 20));
    build(&folder, "heavy", &["--http"])
});

const CALL: &str = r#"{"instruction": "x"}"#;

/// For a request that takes milliseconds. The host drops a stalled caller after ten seconds, so
/// a request that waits for that is late.
const DEADLINE: Duration = Duration::from_secs(5);

fn binary(size: usize) -> Vec<u8> {
    PNG.iter().copied().chain((0..size).map(|at| 0x80 | (at % 101) as u8)).collect()
}

fn read_of(path: &str) -> Value {
    request(LEGACY, "resources/read", json!({"uri": format!("skill://{path}")}))
}

/// A host, and the headers of a greedy caller and of a modest one.
fn with_two_callers(name: &str, args: &[&str]) -> (Host, String, String) {
    let file = fresh(name).join("tokens");
    let [greedy, modest] =
        ["greedy", "modest"].map(|name| MCP.to_owned() + &issue(&HEAVY, &file, &[name]));
    (Host::of(&HEAVY, &[&["--tokens", file.to_str().unwrap()], args].concat()), greedy, modest)
}

/// Sends a request, and reads no more of the reply than its head.
fn head_of(host: &Host, route: &str, headers: &str, body: &str) -> (String, TcpStream) {
    let mut stream = host.begin(route, headers, body.len());
    let _ = stream.write_all(body.as_bytes());
    (read_head(&mut BufReader::with_capacity(1, &stream)), stream)
}

/// Asserts that a request is carried out before the deadline.
#[track_caller]
fn assert_in_time(host: &Host, route: &str, headers: &str, body: &str) {
    let start = Instant::now();
    let mut stream = host.begin(route, headers, body.len());
    stream.set_write_timeout(Some(DEADLINE)).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    let _ = stream.write_all(body.as_bytes());
    let (status, _) = finish(stream);
    let waited = start.elapsed();
    assert!(status == 200 && waited < DEADLINE, "{route}: status {status} after {waited:?}");
}

#[test]
fn a_large_file_arrives_whole_by_every_way() {
    let host = Host::of(&HEAVY, &[]);
    let decoded = |data: &Value| {
        base64::engine::general_purpose::STANDARD.decode(data.as_str().unwrap()).unwrap()
    };
    let image = request(
        LEGACY,
        "tools/call",
        json!({"name": "skill_read", "arguments": {"name": "maps", "path": "photo.png"}}),
    );
    let messages = [read_of("maps/notes.txt"), read_of("maps/photo.png"), image];
    let post = |body: String| host.text("POST /mcp", MCP, &body).1;
    let alone = messages.each_ref().map(|message| post(message.to_string())).join(",");
    let on_socket =
        host.over_socket("", &[&[opening(LEGACY)], &messages[..]].concat())[1..].join(",");
    for replies in
        [format!("[{alone}]"), post(json!(messages).to_string()), format!("[{on_socket}]")]
    {
        let replies: Value = serde_json::from_str(&replies).unwrap();
        assert!(replies[0]["result"]["contents"][0]["text"] == long_text());
        assert!(decoded(&replies[1]["result"]["contents"][0]["blob"]) == binary(200_000));
        assert!(decoded(&replies[2]["result"]["content"][1]["data"]) == binary(200_000));
    }
    let packed = host.ask("GET /skills/atlas/archive", "", "").1;
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(&packed[..]));
    let mut content = Vec::new();
    archive.entries().unwrap().nth(1).unwrap().unwrap().read_to_end(&mut content).unwrap();
    assert!(content == binary(10 << 20));
}

#[test]
fn a_batch_with_too_much_to_say_is_refused() {
    let host = Host::of(&HEAVY, &[]);
    let batch = json!(vec![read_of("atlas/world.bin"); 100]);
    let (status, reply) = host.text("POST /mcp", MCP, &batch.to_string());
    assert_eq!(status, 400);
    assert_has(&reply, &["-32600", "16 MiB"]);
    assert_has(&host.over_socket("", &[opening("2025-03-26"), batch])[1], &["-32600", "16 MiB"]);
}

#[test]
fn a_socket_answers_a_long_batch_within_the_limit() {
    let host = Host::start(&[]);
    let params = json!({"name": "long", "arguments": {"instruction": "Read it"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let replies = host.over_socket("", &[opening("2025-03-26"), json!(vec![call; 100])]);
    assert!(replies[1].len() > 1 << 20, "{}", replies[1]);
    let replies: Vec<Value> = serde_json::from_str(&replies[1]).unwrap();
    assert!(replies.len() == 100 && replies.iter().all(|reply| reply["result"].is_object()));
}

#[cfg(unix)]
#[test]
fn clients_that_do_not_read_hold_little_and_only_their_own_share() {
    let (host, greedy, modest) = with_two_callers("load-readers", &[]);
    let body = read_of("atlas/world.bin").to_string();
    let held = Vec::from_iter((0..50).map(|_| head_of(&host, "POST /mcp", &greedy, &body)));
    assert!(held.iter().all(|(head, _)| head.starts_with("http/1.1 200")));
    // These go at once, since on a busy machine the first would be dropped before the last is sent.
    let send = |_| {
        let mut stream = host.begin("POST /mcp", &greedy, body.len());
        stream.write_all(body.as_bytes()).unwrap();
        stream
    };
    let more = Vec::from_iter((0..300).map(send));
    let mut heads = more.iter().rev().map(|it| read_head(&mut BufReader::with_capacity(1, it)));
    let refusal = heads.find(|head| !head.starts_with("http/1.1 200")).expect("one is refused");
    assert_has(&refusal, &["429", "retry-after: 1"]);
    assert_in_time(&host, "GET /skills/maps/archive", &modest, "");
    #[cfg(target_os = "linux")]
    assert!(crate::client::status(&host.child, "RssAnon:") < 100_000);
}

#[test]
fn stalled_uploads_hold_no_download_and_only_their_own_share() {
    let (host, greedy, modest) = with_two_callers("load-uploads", &[]);
    let almost = vec![b' '; (4 << 20) - 1];
    let stall = |_| {
        let mut stream = host.begin("POST /tools/tea", &greedy, almost.len() + 1);
        let _ = stream.write_all(&almost);
        stream
    };
    let stalled = Vec::from_iter((0..16).map(stall));
    assert_in_time(&host, "GET /skills/maps/archive", &greedy, "");
    assert_in_time(&host, "POST /tools/tea", &greedy, CALL);
    assert_in_time(&host, "POST /tools/tea", &modest, &format!("{CALL}{}", " ".repeat(1 << 20)));
    assert!(stalled.into_iter().rev().any(|stream| finish(stream).0 == 429));
}

#[test]
fn too_many_costly_requests_are_refused_and_hold_nobody_else_up() {
    let (host, greedy, modest) = with_two_callers("load-searches", &[]);
    let search =
        json!({"name": "skill_search", "arguments": {"query": "absent", "in_files": true}});
    let batch = json!(vec![request(LEGACY, "tools/call", search.clone()); 100]).to_string();
    let send = |_| {
        let mut stream = host.begin("POST /mcp", &greedy, batch.len());
        stream.write_all(batch.as_bytes()).unwrap();
        stream
    };
    let waiting = Vec::from_iter((0..40).map(send));
    let in_files = search["arguments"].to_string();
    assert_in_time(&host, "GET /healthz", "", "");
    assert_in_time(&host, "POST /tools/skill_search", &modest, &in_files);
    assert_in_time(&host, "POST /tools/tea", &greedy, CALL);
    assert!(waiting.into_iter().rev().any(|stream| finish(stream).0 == 429));
}

#[test]
fn idle_connections_give_way_and_health_always_gets_through() {
    let (host, greedy, modest) = with_two_callers("load-connections", &["--max-connections", "4"]);
    let idle = Vec::from_iter((0..100).map(|_| TcpStream::connect(&host.address).unwrap()));
    let mut sockets = Vec::from_iter((0..4).map(|_| host.socket(&greedy)));
    assert_has(&head_of(&host, "GET /tools", &greedy, "").0, &["429", "retry-after: 1"]);
    assert_in_time(&host, "GET /healthz", "", "");
    assert_in_time(&host, "POST /tools/tea", &modest, CALL);
    assert!(sockets[0].exchange(&opening(LEGACY)).contains("serverInfo"));
    drop(idle);
}

#[test]
fn a_stalled_audit_log_refuses_calls_and_holds_up_nothing_else() {
    let folder = fresh("load-stalled-log");
    let (host, ann, bob) = with_two_callers("load-stalled", &["--audit", folder.to_str().unwrap()]);
    let head = std::fs::File::open(folder.join("logs/tool-calls.head")).unwrap();
    head.lock().unwrap();
    let read = read_of("tea/SKILL.md").to_string();
    let routes = [("POST /tools/tea", CALL), ("GET /skills/tea/archive", ""), ("POST /mcp", &read)];
    let waiting = [&ann, &bob].map(|caller| {
        routes.map(|(route, body)| {
            let mut stream = host.begin(route, caller, body.len());
            stream.write_all(body.as_bytes()).unwrap();
            stream
        })
    });
    assert_in_time(&host, "GET /healthz", "", "");
    assert_in_time(&host, "GET /api/skills", &ann, "");
    assert_in_time(&host, "POST /mcp", &ann, &request(LEGACY, "tools/list", json!({})).to_string());
    for stream in waiting.into_iter().flatten() {
        assert_has(&String::from_utf8_lossy(&finish(stream).1), &["must be recorded", "stalled"]);
    }
    drop(head);
    soon_gets(&host, "GET /skills/maps/archive", &ann, 200);
    let log = std::fs::read_to_string(folder.join("logs/tool-calls.log")).unwrap();
    assert!(log.lines().count() == 1 && log.contains("maps"), "{log}");
}

#[test]
fn a_body_of_tiny_values_is_refused_unread_in_every_form() {
    let host = Host::of(&HEAVY, &[]);
    let options = |count: usize| format!("{{\"k\":[{}0]}}", "[0],".repeat(count));
    let many = options(830_000);
    let arguments = |options: &str| format!("{{\"instruction\":\"x\",\"options\":{options}}}");
    let call = |arguments: &str| {
        format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"tea","arguments":{arguments}}}}}"#
        )
    };
    let in_strings = call(&json!(arguments(&options(20_000))).to_string());
    for (route, body) in [
        ("POST /tools/tea", arguments(&many)),
        ("POST /tools/tea", arguments(&json!(many).to_string())),
        ("POST /mcp", call(&arguments(&many))),
        ("POST /mcp", call(&json!(arguments(&many)).to_string())),
        ("POST /mcp", format!("[{}]", vec![in_strings; 40].join(","))),
    ] {
        let reply = host.text(route, MCP, &body).1;
        assert!(reply.contains("Invalid") || reply.contains("50,000"), "{route}: {reply:.300}");
    }
    #[cfg(target_os = "linux")]
    assert!(crate::client::status(&host.child, "VmHWM:") < 150_000);
    assert_has(&host.text("POST /mcp", MCP, &call(&arguments(&many))).1, &["\"id\":1", "50,000"]);
    assert_eq!(host.ask("POST /tools/tea", "", &arguments(&options(20_000))).0, 200);
    assert_eq!(host.ask("POST /tools/tea", "", &json!({"instruction": many}).to_string()).0, 200);
}
