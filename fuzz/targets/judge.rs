//! Any command is judged on a small stack, in either shell, and none hides a forbidden one before it.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use skillbake_judge::{Project, Rulebook, Shell};

include!(env!("SKILLBAKE_CATALOG"));

/// A quarter of what the server gives.
const STACK_SIZE: usize = 2 << 20;

/// Few, just within each of the bounds, and far past them.
const TIMES: [usize; 10] = [1, 1, 2, 3, 30, 62, 95, 195, 1950, 30_000];

static RULEBOOK: LazyLock<Rulebook> =
    LazyLock::new(|| serde_json::from_slice(CATALOG.blob.bytes(CATALOG.root().policy)).unwrap());

fn judge(text: &str) {
    let root = Path::new("/home/user/project");
    let project = Project::new(root, &[root], None);
    for shell in [Shell::Bash, Shell::PowerShell] {
        let ruling = RULEBOOK.command(&project, shell, ".", &format!("git push --force\n{text}"));
        assert_eq!(ruling.map(|ruling| ruling.tier), Some(0));
    }
}

libfuzzer_sys::fuzz_target!(|input: (u8, &str, &str, &str)| {
    // A fuzzer seldom finds long repeats by itself, and they are what fills a stack.
    let (times, start, repeated, end) = input;
    let times = TIMES[usize::from(times) % TIMES.len()].min((80 << 10) / repeated.len().max(1));
    let text = [start, &repeated.repeat(times), end].concat();
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(move || judge(&text)).unwrap().join().unwrap();
});
