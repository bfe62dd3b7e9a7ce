//! The prompt hook, from spawn to exit.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::bench::{Bench, run};
use crate::library::MEASURED;
use crate::measure::{interleave, seconds, shown};

const SHORT: &str =
    "The login test fails since yesterday's merge, can you find out why and fix it?";
const LONG: &str =
    "Our nightly import has been failing about one night in three since we moved the \
    workers to the new cluster, and nobody has had time to look at it properly. It reads the \
    suppliers' price files from the bucket, checks each row against the schema, and writes the \
    changes to Postgres in batches of five thousand. When it fails, the alert comes at about four \
    in the morning, and running it again by hand always works. This is the end of last night's log:

    03:58:12 INFO  importer::batch committed batch=412 rows=5000 elapsed_ms=840
    03:58:44 WARN  importer::pool timed out waiting for a connection idle=0 size=10
    03:59:14 ERROR importer::batch deadlock detected, process 8812 waits for ShareLock
    03:59:14 ERROR importer giving up after 3 attempts, exit code 1

    The part that writes is in src/batch.rs:

    for chunk in rows.chunks(BATCH) {
        let mut transaction = pool.begin().await?;
        upsert_prices(&mut transaction, chunk).await?;
        refresh_totals(&mut transaction, supplier_id).await?;
        transaction.commit().await?;
    }

    I suspect the report job, which starts at a similar hour and updates the same totals, but the \
    dashboards also show memory climbing steadily on one of the pods. Please work out the real \
    cause before changing anything, then propose the smallest fix that makes this reliable. Keep \
    the public interface as it is, because two other teams depend on it, and avoid a migration if \
    you can, since those need a maintenance window. Add a regression test that reproduces the \
    failure, update the runbook so that whoever is on call knows what the alert means, and write a \
    short summary that I can paste into the incident ticket for my manager.";

pub fn suggest(bench: &Bench) {
    let library = bench.library(10_000);
    let (server, empty) = (bench.server(&library, &[]), bench.program("empty"));
    // The hook looks into the settings that hold it before it speaks.
    let home = bench.folder.join("suggest-home");
    fs::create_dir_all(&home).unwrap();
    let at_home = || {
        let mut command = Command::new(&server);
        command.env("HOME", &home).env_remove("CLAUDE_CONFIG_DIR");
        command
    };
    let options = ["claude-code", "--scope", "user", "--name", "bench"];
    run(at_home().arg("install").args(options));
    let skill = fs::read_to_string(library.join(MEASURED).join("SKILL.md")).unwrap();
    let fitting = skill.lines().find_map(|line| line.strip_prefix("description: ")).unwrap();
    println!(
        "| A prompt, at 10,000 skills | Words | Speaks | Empty program | `suggest claude-code` | × empty |\n|---|--:|---|--:|--:|--:|"
    );
    for (name, prompt) in [("Short", SHORT), ("Long", LONG), ("A skill's description", fitting)] {
        let event = json!({"hook_event_name": "UserPromptSubmit", "cwd": home, "prompt": prompt});
        let event = event.to_string();
        let ask = |command: &mut Command| {
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            let _ = child.stdin.take().unwrap().write_all(event.as_bytes());
            child.wait_with_output().unwrap()
        };
        let mut hook = at_home();
        hook.arg("suggest").args(options);
        let speaks = if ask(&mut hook).stdout.is_empty() { "no" } else { "yes" };
        let mut empty = Command::new(&empty);
        empty.env("HOME", &home);
        let times = interleave(
            400,
            1,
            &mut [&mut || seconds(|| ask(&mut empty)), &mut || seconds(|| ask(&mut hook))],
        );
        println!(
            "| {name} | {} | {speaks} | {} | {} | {:.2} |",
            prompt.split_whitespace().count(),
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0]
        );
    }
}
