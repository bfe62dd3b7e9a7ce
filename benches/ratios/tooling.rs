//! The commands: `check`, `scan` and `build`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::bench::{Bench, corpus, peer, run};
use crate::library;
use crate::measure::{interleave, median, peak_memory, seconds, shown, whole_run};

const SCANNED: usize = 30_000_000;

pub fn check(bench: &Bench) {
    let original = large_library(bench);
    let check = |library: &Path| {
        let mut command = bench.skillbake();
        command.arg("check").arg(library).args(["--profile", "standard"]);
        command
    };
    if peer("agnix", &["--version"], "agnix").is_some() {
        let mut agnix = Command::new("agnix");
        agnix.arg(&original).env("DO_NOT_TRACK", "1").env("AGNIX_TELEMETRY", "0");
        let times = interleave(
            31,
            1,
            &mut [&mut || whole_run(&mut check(&original)), &mut || whole_run(&mut agnix)],
        );
        println!(
            "412 skills: `check` {}, agnix {}, which is {:.1}× as long\n",
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0]
        );
    }
    println!(
        "| Copies of the library | `check` | A copy | Peak memory | A copy |\n|--:|--:|--:|--:|--:|"
    );
    let grown = fresh(bench, "grown");
    for copies in 1..=10 {
        library::copy(&original, &grown.join(copies.to_string()), &format!("c{copies}-"));
        if [1, 2, 5, 10].contains(&copies) {
            let time = median((0..5).map(|_| whole_run(&mut check(&grown))).collect());
            let mut child =
                check(&grown).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            let memory = std::iter::from_fn(|| peak_memory(child.id())).last().unwrap();
            child.wait().unwrap();
            println!(
                "| {copies} | {} | {} | {memory:.0} MB | {:.1} MB |",
                shown(time),
                shown(time / copies as f64),
                memory / copies as f64
            );
        }
    }
}

pub fn scan(bench: &Bench) {
    let server = bench.server(&bench.library(44), &[]);
    let files = library::files(&corpus().unwrap_or_else(|| bench.library(412)));
    let texts: Vec<_> = files.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let write = |name: &str, text: &mut dyn Iterator<Item = u8>, size| {
        let path = bench.folder.join(name);
        fs::write(&path, text.take(size).collect::<Vec<_>>()).unwrap();
        path
    };
    let real = write("real.txt", &mut texts.iter().cycle().flat_map(|text| text.bytes()), SCANNED);
    let scan = |path: &Path| whole_run(Command::new(&server).arg("scan").arg(path));
    if peer("kingfisher", &["--version", "--no-update-check"], "kingfisher").is_some() {
        let mut kingfisher = Command::new("kingfisher");
        kingfisher.arg("scan").arg(&real).args([
            "--no-validate",
            "--no-update-check",
            "--jobs",
            "1",
        ]);
        let times =
            interleave(5, 1, &mut [&mut || scan(&real), &mut || whole_run(&mut kingfisher)]);
        println!(
            "30 MB of skills: `scan` {}, kingfisher {}, which is {:.1}× as long\n",
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0]
        );
    }
    println!("| Text | 3 MB | 30 MB | Growth |\n|---|--:|--:|--:|");
    let dense =
        ["sk-", "ghp_AKIA", "password=token=", "eyJ", "://a:", "-----BEGIN PRIVATE KEY-----"];
    for text in [texts.concat()].into_iter().chain(dense.map(String::from)) {
        let [small, large] = [SCANNED / 10, SCANNED]
            .map(|size| write(&format!("{size}.txt"), &mut text.bytes().cycle(), size));
        let times = interleave(3, 1, &mut [&mut || scan(&small), &mut || scan(&large)]);
        let name = if text.len() > 100 { "Skills".into() } else { format!("`{text}` repeated") };
        println!(
            "| {name} | {} | {} | {:.1}× |",
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0]
        );
    }
}

pub fn rebuild(bench: &Bench) {
    let (edited, cache) = (fresh(bench, "edited"), fresh(bench, "cold-cache"));
    library::copy(&large_library(bench), &edited, "");
    let mut build = bench.skillbake();
    build
        .env("SKILLBAKE_CACHE", &cache)
        .arg("build")
        .arg(&edited)
        .args(["--profile", "standard", "-o"])
        .arg(cache.join("built"));
    let cold = seconds(|| run(&mut build));
    let skill =
        library::files(&edited).into_iter().find(|file| file.ends_with("SKILL.md")).unwrap();
    let again = (0..3).map(|_| {
        fs::write(&skill, fs::read_to_string(&skill).unwrap() + "\nOne more line.\n").unwrap();
        seconds(|| run(&mut build))
    });
    let again = median(again.collect());
    println!(
        "412 skills: a cold `build` {}, after one edit {}, which is 1/{:.0} of it",
        shown(cold),
        shown(again),
        cold / again
    );
    fs::remove_dir_all(cache).unwrap();
}

fn large_library(bench: &Bench) -> PathBuf {
    corpus().map_or_else(|| bench.library(412), |corpus| corpus.join("awesome-copilot"))
}

fn fresh(bench: &Bench, name: &str) -> PathBuf {
    let folder = bench.folder.join(name);
    let _ = fs::remove_dir_all(&folder);
    folder
}
