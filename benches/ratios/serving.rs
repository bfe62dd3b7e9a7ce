//! The stdio server: its calls, its start, its search and its hook.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use skillbake_catalog::blob::{Blob, Header};

use crate::bench::{Bench, ROOT, fastmcp};
use crate::library::{self, MEASURED};
use crate::measure::{Peer, interleave, median, opening, request, seconds, shown};

pub fn skill_call() -> Value {
    let arguments = json!({"instruction": "Write tests for the parser in src/parse.rs", "context": {"language": "Rust", "files": ["src/parse.rs"]}});
    json!({"name": MEASURED, "arguments": arguments})
}

/// FastMCP serves a skill as a resource.
pub fn skill_resource() -> Value {
    json!({"uri": format!("skill://{MEASURED}/SKILL.md")})
}

pub fn calls(bench: &Bench) {
    let library = bench.library(44);
    let [few, many] = [44, 10_000].map(|skills| bench.server(&bench.library(skills), &[]));
    let (stock, floor) = (bench.stock(&library), bench.program("floor"));
    println!("| Server | Request | Reply | Floor | Server | × floor |\n|---|---|--:|--:|--:|--:|");
    let servers = [("44 skills", few), ("10,000 skills", many), ("rmcp's loop, 44 skills", stock)];
    for (name, server) in servers {
        for (method, params) in [("tools/call", skill_call()), ("tools/list", json!({}))] {
            for (era, modern) in [("2025-11-25", false), ("2026-07-28", true)] {
                let line = request(method, params.clone(), modern);
                let trip = round_trip(&server, &floor, &line, modern);
                println!(
                    "| {name} | `{method}`, {era} | {} B | {} | {} | {:.2} |",
                    trip.reply_length,
                    shown(trip.floor),
                    shown(trip.server),
                    trip.server / trip.floor
                );
            }
        }
    }
    if let Some(mut command) = fastmcp(&library) {
        let mut peer = Peer::open(&mut command, false);
        let [read, list] = [
            request("resources/read", skill_resource(), false),
            request("resources/list", json!({}), false),
        ]
        .map(|line| median((0..200).map(|_| seconds(|| peer.result(&line))).collect()));
        println!(
            "\nFastMCP: the same skill as a resource in {}, and its list in {}",
            shown(read),
            shown(list)
        );
    }
}

struct RoundTrip {
    reply_length: usize,
    floor: f64,
    server: f64,
}

fn round_trip(server: &Path, floor: &Path, line: &[u8], modern: bool) -> RoundTrip {
    let mut reply_length = 0;
    // Where the kernel puts a process matters, so each is started many times.
    let runs = [(); 31].map(|()| {
        let mut server = Peer::open(&mut Command::new(server), modern);
        reply_length = server.result(line);
        let mut floor = Peer::spawn(Command::new(floor).arg(reply_length.to_string()));
        let time = |peer: &mut Peer| seconds(|| peer.ask(line).len());
        interleave(10, 50, &mut [&mut || time(&mut floor), &mut || time(&mut server)])
    });
    let [floor, server] = [0, 1].map(|at| median(runs.iter().map(|run| run[at]).collect()));
    RoundTrip { reply_length, floor, server }
}

pub fn start(bench: &Bench) {
    let (small, empty) = (bench.library(44), bench.program("empty"));
    let programs = [
        ("44 skills", bench.server(&small, &[])),
        ("10,000 skills", bench.server(&bench.library(10_000), &[])),
        ("rmcp's loop, 44 skills", bench.stock(&small)),
    ];
    let first = |path: &Path, modern| Peer::first_reply(&mut Command::new(path), &opening(modern));
    let times = [false, true].map(|modern| {
        let [a, b, c] = programs.each_ref().map(|(_, path)| move || first(path, modern));
        interleave(400, 1, &mut [&mut || first(&empty, modern), &mut { a }, &mut { b }, &mut { c }])
    });
    println!(
        "| Program | Spawn to `initialize` | × empty | Spawn to `server/discover` | × empty | Peak memory | Less content |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    println!(
        "| An empty static program | {} | | {} | | | |",
        shown(times[0][0]),
        shown(times[1][0])
    );
    for (at, (name, path)) in programs.iter().enumerate() {
        let peaks = [false, true].map(|modern| {
            let mut peer = Peer::open(&mut Command::new(path), modern);
            peer.result(&request("tools/list", json!({}), modern));
            peer.result(&request("tools/call", skill_call(), modern));
            peer.peak_memory()
        });
        let [legacy, modern] = times
            .each_ref()
            .map(|times| format!("{} | {:.2}", shown(times[at + 1]), times[at + 1] / times[0]));
        println!(
            "| {name} | {legacy} | {modern} | {:.1} MB | {:.1} MB |",
            peaks[0].max(peaks[1]),
            size_less_content(path)
        );
    }
    if let Some(mut command) = fastmcp(&small) {
        let time =
            median((0..3).map(|_| Peer::first_reply(&mut command, &opening(false))).collect());
        let mut peer = Peer::open(&mut command, false);
        peer.result(&request("resources/list", json!({}), false));
        peer.result(&request("resources/read", skill_resource(), false));
        println!(
            "| FastMCP, 44 skills | {} | {:.0} | | | {:.1} MB | |",
            shown(time),
            time / times[0][0],
            peer.peak_memory()
        );
    }
}

pub fn search(bench: &Bench) {
    let library = bench.library(10_000);
    let mut peer = Peer::open(&mut Command::new(bench.server(&library, &[])), false);
    let texts: Vec<_> = library::files(&library)
        .iter()
        .map(|file| std::fs::read(file).unwrap().to_ascii_lowercase())
        .collect();
    println!(
        "| Query, over 10,000 skills | Linear scan | `skill_search` | Share |\n|---|--:|--:|--:|"
    );
    for query in ["rollback", "database migration", "write tests for the request parser"] {
        let line = request(
            "tools/call",
            json!({"name": "skill_search", "arguments": {"query": query}}),
            false,
        );
        peer.result(&line);
        // The fastest honest scan: text already in lower case, SIMD search, and no stop words.
        let words = query.split(' ').filter(|word| !skillbake_search::is_stop_word(word));
        let finders: Vec<_> = words.map(memchr::memmem::Finder::new).collect();
        let scan = || {
            texts
                .iter()
                .map(|text| finders.iter().map(|word| word.find_iter(text).count()).sum::<usize>())
                .max()
        };
        let times = interleave(
            10,
            5,
            &mut [&mut || seconds(scan), &mut || seconds(|| peer.ask(&line).len())],
        );
        println!(
            "| {query} | {} | {} | 1/{:.0} |",
            shown(times[0]),
            shown(times[1]),
            times[0] / times[1]
        );
    }
}

pub fn hook(bench: &Bench) {
    let (server, empty) =
        (bench.server(&Path::new(ROOT).join("skills"), &[]), bench.program("empty"));
    println!(
        "| A hook's whole run | Empty program | `hook claude-code` | × empty |\n|---|--:|--:|--:|"
    );
    let calls = [
        (
            "A denied command",
            "Bash",
            json!({"command": "cargo test && git push --force origin main"}),
            true,
        ),
        (
            "An allowed write",
            "Write",
            json!({"file_path": "src/new.rs", "content": "fn main() {}\n".repeat(200)}),
            false,
        ),
    ];
    for (name, tool, input, is_denied) in calls {
        let input = json!({"cwd": ROOT, "tool_name": tool, "tool_input": input}).to_string();
        let run = |command: &mut Command| {
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
            child.wait_with_output().unwrap()
        };
        let hook = || run(Command::new(&server).args(["hook", "claude-code"]));
        assert_eq!(String::from_utf8_lossy(&hook().stdout).contains("\"deny\""), is_denied);
        let times = interleave(
            400,
            1,
            &mut [&mut || seconds(|| run(&mut Command::new(&empty))), &mut || seconds(hook)],
        );
        println!(
            "| {name} | {} | {} | {:.2} |",
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0]
        );
    }
}

/// From saving a skill to a call that returns the new text, with the client told in between.
pub fn dev(bench: &Bench) {
    println!("| Skills | From an edit to the new answer | Slowest of 15 |\n|--:|--:|--:|");
    for skills in [44, 412] {
        let library = bench.folder.join("edited");
        let _ = std::fs::remove_dir_all(&library);
        library::generate(&library, skills);
        let is_measured = |file: &PathBuf| file.parent().unwrap().ends_with(MEASURED);
        let file = library::files(&library).into_iter().find(is_measured).unwrap();
        let text = std::fs::read_to_string(&file).unwrap();
        let mut dev = bench.skillbake();
        let mut peer = Peer::open(dev.arg("dev").arg(&library).stderr(Stdio::null()), false);
        let call = request("tools/call", skill_call(), false);
        let edit = |number: u64| {
            // Edits land at different points between two looks at the files.
            std::thread::sleep(Duration::from_millis(600 + number * 7));
            let mark = format!("Edit {number}.");
            seconds(|| {
                std::fs::write(&file, format!("{text}\n{mark}\n")).unwrap();
                peer.read_until("resources/list_changed");
                assert!(String::from_utf8_lossy(peer.ask(&call)).contains(&mark));
            })
        };
        let times: Vec<_> = (0..15).map(edit).collect();
        let slowest = times.iter().copied().fold(0.0, f64::max);
        println!("| {skills} | {} | {} |", shown(median(times)), shown(slowest));
    }
}

fn size_less_content(server: &Path) -> f64 {
    let bytes = std::fs::read(server).unwrap();
    let blob = Blob(&bytes[memchr::memmem::find(&bytes, &Header::magic()).unwrap()..]);
    (bytes.len() - blob.header().len.get()) as f64 / 1e6
}
