//! An ordinary caller of the HTTP host, alone and beside callers who take all that they can.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::bench::Bench;
use crate::library::{self, MEASURED};
use crate::load::{Running, free_port};
use crate::measure::{peak_memory, seconds, shown};
use crate::serving::skill_call;

/// Longer than the host's patience, so that it drops the stalled clients and they come back.
const UNDER_LOAD: Duration = Duration::from_secs(12);
const IDLE: Duration = Duration::from_secs(4);
const PAUSE: Duration = Duration::from_millis(2);

/// Each load is a caller of its own.
const CALLERS: [&str; 7] =
    ["ordinary", "batches", "readers", "searches", "uploads", "values", "flood"];
const FLOOD_CONNECTIONS: usize = 64;

pub fn crowd(bench: &Bench) {
    let server = bench.server(&heavy_library(bench), &["--http"]);
    let file = bench.folder.join("tokens");
    let _ = std::fs::remove_file(&file);
    let [ordinary, batches, readers, searches, uploads, values, flood] =
        CALLERS.map(|name| token(&server, &file, name));
    let port = free_port();
    let mut command = Command::new(&server);
    command.args(["serve", "--http", &port.to_string(), "--tokens"]).arg(&file);
    let running = Running::start(&mut command, port);

    let read = message("resources/read", json!({"uri": "skill://atlas/world.bin"}));
    let search =
        json!({"name": "skill_search", "arguments": {"query": "the absent", "in_files": true}});
    let call = post(&ordinary, &message("tools/call", skill_call()).to_string());
    let mut stalled_upload = post(&uploads, &" ".repeat(4 << 20));
    stalled_upload.pop();
    let of_values = |count: usize| {
        let mut call = skill_call();
        call["arguments"]["options"] = json!({"k": vec![[0]; count]});
        post(&values, &message("tools/call", call).to_string())
    };
    let repeated = [
        (of_values(830_000), 2),
        (of_values(24_000), 2),
        (post(&batches, &json!(vec![&read; 100]).to_string()), 2),
        (post(&searches, &json!(vec![message("tools/call", search); 100]).to_string()), 4),
    ];
    let stalling =
        [(post(&readers, &read.to_string()), 50), (stalled_upload, 16), (Vec::new(), 1000)];

    let idle = ordinary_times(port, &call, IDLE);
    let is_over = &AtomicBool::new(false);
    let loaded = std::thread::scope(|scope| {
        for (request, clients) in &repeated {
            for _ in 0..*clients {
                scope.spawn(move || repeat(port, request, is_over));
            }
        }
        scope.spawn(|| {
            send_flood(
                port,
                &post(&flood, &message("tools/call", skill_call()).to_string()),
                is_over,
            )
        });
        for (request, clients) in &stalling {
            scope.spawn(move || stall(port, request, *clients, is_over));
        }
        let times = ordinary_times(port, &call, UNDER_LOAD);
        is_over.store(true, Relaxed);
        times
    });

    println!(
        "| An ordinary caller | Percentile | Idle | Under all loads | Ratio |\n|---|--:|--:|--:|--:|"
    );
    for (name, (idle, loaded)) in
        ["A call", "`/healthz`, newly connected"].iter().zip(idle.iter().zip(&loaded))
    {
        for share in [50, 99] {
            let [idle, loaded] = [idle, loaded].map(|times| times[times.len() * share / 100]);
            println!(
                "| {name} | {share} | {} | {} | {:.1} |",
                shown(idle),
                shown(loaded),
                loaded / idle
            );
        }
    }
    println!("\nThe host's peak memory is {:.0} MB.", peak_memory(running.0.id()).unwrap());
}

fn heavy_library(bench: &Bench) -> PathBuf {
    let folder = bench.folder.join("library-heavy");
    library::generate(&folder, 412);
    std::fs::create_dir_all(folder.join("atlas")).unwrap();
    let skill = "---\nname: atlas\ndescription: Holds a large file.\n---\nLook it up.\n";
    std::fs::write(folder.join("atlas/SKILL.md"), skill).unwrap();
    let world = Vec::from_iter((0..10 << 20).map(|at: usize| 0x80 | (at % 101) as u8));
    std::fs::write(folder.join("atlas/world.bin"), world).unwrap();
    folder
}

pub fn token(server: &Path, file: &Path, name: &str) -> String {
    let issued = Command::new(server).args(["token", name, "--tokens"]).arg(file).output().unwrap();
    String::from_utf8(issued.stdout).unwrap().trim().into()
}

pub fn message(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub fn post(token: &str, body: &str) -> Vec<u8> {
    let headers = "Host: localhost\r\nContent-Type: application/json\r\nAccept: application/json";
    let length = body.len();
    format!("POST /mcp HTTP/1.1\r\n{headers}\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n{body}").into()
}

pub fn connect(port: u16) -> BufReader<TcpStream> {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_nodelay(true).unwrap();
    BufReader::with_capacity(64 << 10, stream)
}

pub fn ask(stream: &mut BufReader<TcpStream>, request: &[u8]) -> String {
    stream.get_mut().write_all(request).unwrap();
    reply(stream)
}

/// The body of a reply that states its length.
fn reply(stream: &mut BufReader<TcpStream>) -> String {
    let head =
        Vec::from_iter(stream.lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    stream.take(length.unwrap_or_else(|| panic!("{head:?}"))).read_to_string(&mut body).unwrap();
    body
}

/// The sorted seconds of calls on one connection, and of health checks. Every one must succeed.
fn ordinary_times(port: u16, call: &[u8], duration: Duration) -> [Vec<f64>; 2] {
    let (mut stream, start) = (connect(port), Instant::now());
    let (mut calls, mut checks) = (Vec::new(), Vec::new());
    let health = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    while start.elapsed() < duration {
        calls.push(seconds(|| assert!(ask(&mut stream, call).contains(MEASURED))));
        std::thread::sleep(PAUSE);
        checks.push(seconds(|| assert_eq!(ask(&mut connect(port), health), "ok\n")));
        std::thread::sleep(PAUSE);
    }
    [calls, checks].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times
    })
}

fn repeat(port: u16, request: &[u8], is_over: &AtomicBool) {
    let mut stream = connect(port);
    while !is_over.load(Relaxed) {
        ask(&mut stream, request);
    }
}

/// Keeps a plain call waiting on each of many connections. One thread does it, as in wrk.
fn send_flood(port: u16, request: &[u8], is_over: &AtomicBool) {
    let mut streams = Vec::from_iter((0..FLOOD_CONNECTIONS).map(|_| connect(port)));
    for stream in &mut streams {
        stream.get_mut().write_all(request).unwrap();
    }
    while !is_over.load(Relaxed) {
        for stream in &mut streams {
            assert!(reply(stream).contains(MEASURED));
            stream.get_mut().write_all(request).unwrap();
        }
    }
}

/// Opens connections that send this and then neither write nor read, anew every few seconds.
fn stall(port: u16, request: &[u8], clients: usize, is_over: &AtomicBool) {
    while !is_over.load(Relaxed) {
        let open = |_| {
            let mut stream =
                TcpStream::connect(("127.0.0.1", port)).expect("`ulimit -n` allows 2048");
            // The host may refuse it halfway.
            let _ = stream.write_all(request);
            stream
        };
        let held = Vec::from_iter((0..clients).map(open));
        std::thread::sleep(UNDER_LOAD.mul_f32(0.9));
        drop(held);
    }
}
