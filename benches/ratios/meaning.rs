//! Search with a model: the start, a query beside onnxruntime, a huge query, and memory.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::bench::{Bench, ROOT};
use crate::library;
use crate::measure::{Peer, interleave, opening, request, seconds, shown, whole_run};

const MODEL: [&str; 4] =
    ["Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", "tokenizer.json", "README.md"];
const SKILLS: usize = 412;

pub fn model(bench: &Bench) {
    let model = bench.folder.join("all-MiniLM-L6-v2");
    let mut download = Command::new("hf");
    download.args(["download", "--quiet"]).args(MODEL).arg("--local-dir").arg(&model);
    if !model.join(MODEL[1]).exists() && !download.output().is_ok_and(|ran| ran.status.success()) {
        return println!("`hf` could not download the model, so this is left out.");
    }
    let [plain, with_model] = [bench.library(SKILLS), library_with_model(bench)]
        .map(|library| bench.server(&library, &[]));

    println!("| With the model | Time | Beside | Time | Ratio |\n|---|--:|---|--:|--:|");
    let row = |names: [&str; 2], times: Vec<f64>| {
        let (own, other, ratio) = (shown(times[0]), shown(times[1]), times[0] / times[1]);
        println!("| {} | {own} | {} | {other} | {ratio:.2} |", names[0], names[1]);
    };
    let start = |server| Peer::first_reply(&mut Command::new(server), &opening(false));
    let starts = interleave(20, 20, &mut [&mut || start(&with_model), &mut || start(&plain)]);
    row(["Spawn to `initialize`", "a server without it"], starts);

    let [mut check, mut plain_check] =
        [library_with_model(bench), bench.library(SKILLS)].map(|library| {
            let mut command = bench.skillbake();
            command.arg("check").arg(library);
            command
        });
    let checks = interleave(
        21,
        1,
        &mut [&mut || whole_run(&mut check), &mut || whole_run(&mut plain_check)],
    );
    row(["`check`, with the vectors kept", "a library without it"], checks);

    let mut server = Peer::open(&mut Command::new(&with_model), false);
    let first = seconds(|| server.result(&search("rollback")));
    let mut peer = Command::new("python3");
    let has_peer = Command::new("python3").args(["-c", "import onnxruntime, tokenizers"]).output();
    if has_peer.is_ok_and(|ran| ran.status.success()) {
        peer.arg(format!("{ROOT}/benches/ratios/programs/onnxruntime_peer.py")).arg(&model);
        let mut peer = Peer::spawn(&mut peer);
        for query in ["leaked api key", "find the api key that leaked into our git history"] {
            let (call, line) = (search(query), format!("{query}\n"));
            let mut own = || seconds(|| server.ask(&call).len());
            let mut other = || seconds(|| peer.ask(line.as_bytes()).len());
            let times = interleave(20, 10, &mut [&mut own, &mut other]);
            row([&format!("`{query}`"), "onnxruntime, one thread"], times);
        }
    }
    let usual_memory = server.peak_memory();

    let text = std::fs::read_to_string(&library::files(&bench.library(SKILLS))[0]).unwrap();
    let page = text.replace(['\n', '"'], " ").chars().cycle().take(3000).collect::<String>();
    let [page, huge] = [1, (4 << 20) / page.len() - 1].map(|pages| search(&page.repeat(pages)));
    let server = std::cell::RefCell::new(server);
    let ask = |call: &[u8]| seconds(|| server.borrow_mut().result(call));
    row(
        ["A query of 4 MiB", "one of 3,000 characters"],
        interleave(10, 3, &mut [&mut || ask(&huge), &mut || ask(&page)]),
    );
    println!(
        "\nThe first search loads the model, and takes {}. Peak memory is {usual_memory:.0} MB, and {:.0} MB after the longest query.",
        shown(first),
        server.borrow().peak_memory()
    );
}

fn library_with_model(bench: &Bench) -> PathBuf {
    let folder = bench.folder.join("library-with-model");
    library::generate(&folder, SKILLS);
    let config = std::fs::read_to_string(folder.join("skillbake.toml")).unwrap();
    let search = "\n[search]\nmodel = \"../all-MiniLM-L6-v2\"\n";
    std::fs::write(folder.join("skillbake.toml"), config + search).unwrap();
    folder
}

fn search(query: &str) -> Vec<u8> {
    request("tools/call", json!({"name": "skill_search", "arguments": {"query": query}}), false)
}
