//! The commands: `check`, `scan`, `build` and `publish`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::bench::{Bench, corpus, peer, run};
use crate::library;
use crate::measure::{interleave, peak_memory, shown, whole_run};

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
            "412 skills: `check` {}, agnix {}, which is {:.1}× as long",
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0]
        );
    }
}

pub fn build(bench: &Bench) {
    let (original, grown) = (large_library(bench), fresh(bench, "grown"));
    let [mut check, mut build] = ["check", "build"].map(|verb| {
        let mut command = bench.skillbake();
        command.arg(verb).arg(&grown).args(["--profile", "standard"]);
        command
    });
    build.arg("-o").arg(bench.folder.join("grown.server"));
    println!(
        "| Copies | `check` | `build` | × `check` | A copy | Memory of `check` | Of `build` | × `check` | A copy |\n|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    for copies in 1..=10 {
        library::copy(&original, &grown.join(copies.to_string()), &format!("c{copies}-"));
        if ![1, 2, 5, 10].contains(&copies) {
            continue;
        }
        // It shows that the build succeeds, and compiles the template if the cache has none.
        run(&mut build);
        let times =
            interleave(11, 1, &mut [&mut || whole_run(&mut check), &mut || whole_run(&mut build)]);
        let memory = [&mut check, &mut build].map(peak_of_run);
        println!(
            "| {copies} | {} | {} | {:.1} | {} | {:.0} MB | {:.0} MB | {:.1} | {:.0} MB |",
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0],
            shown(times[1] / copies as f64),
            memory[0],
            memory[1],
            memory[1] / memory[0],
            memory[1] / copies as f64
        );
    }
}

/// Three teams share the skills by their first letters.
pub fn publish(bench: &Bench) {
    const CONFIG: &str = r#"profile = "standard"
team.first.skills = ["[!e-z]*"]
team.second.skills = ["[e-o]*"]
team.third.skills = ["[p-z]*"]
"#;

    let (shared, market) = (fresh(bench, "teams"), fresh(bench, "market"));
    library::copy(&large_library(bench), &shared, "");
    fs::write(shared.join("skillbake.toml"), CONFIG).unwrap();
    run(bench.skillbake().arg("lock").arg(&shared));
    let [mut build, mut publish] = ["build", "publish"].map(|verb| {
        let mut command = bench.skillbake();
        command.arg(verb).arg(&shared).arg("--locked").arg("-o");
        command
    });
    run(build.arg(bench.folder.join("teams.server")));
    run(publish.arg(&market));
    // Beside its two launchers, a plugin has a program for each platform.
    let platforms = library::files(&market.join("plugins/first/server")).len() - 2;
    println!("| Into | `publish` | `build` | × `build`, for each platform |\n|---|--:|--:|--:|");
    for (into, is_new) in [("a new folder", true), ("the last run's", false)] {
        let mut publish_once = || {
            if is_new {
                fs::remove_dir_all(&market).unwrap();
            }
            whole_run(&mut publish)
        };
        let times = interleave(11, 1, &mut [&mut publish_once, &mut || whole_run(&mut build)]);
        let ratio = times[0] / times[1] / platforms as f64;
        println!("| {into} | {} | {} | {ratio:.1} |", shown(times[0]), shown(times[1]));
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

/// The peak memory of a whole run, in MB.
fn peak_of_run(command: &mut Command) -> f64 {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let peak = std::iter::from_fn(|| peak_memory(child.id())).last().unwrap();
    child.wait().unwrap();
    peak
}

fn large_library(bench: &Bench) -> PathBuf {
    corpus().map_or_else(|| bench.library(412), |corpus| corpus.join("awesome-copilot"))
}

fn fresh(bench: &Bench, name: &str) -> PathBuf {
    let folder = bench.folder.join(name);
    let _ = fs::remove_dir_all(&folder);
    folder
}
