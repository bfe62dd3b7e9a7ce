//! `eval`, with a shell script for an agent. `tests/e2e/eval.test.mjs` has the real ones.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Ran, assert_has, command, lacks, run, terminate};
use crate::fixture::{ROOT, build, fresh, read, skill, skillbake, token, write};
use crate::host::Host;

/// It loads the skill that a prompt's first word names, and repeats it. It notes each start.
const AGENT: &str = r#"prompt=$(cat); here=$(dirname "$0")
echo "${SKILLBAKE_SERVER:+with} $(echo "$prompt" | head -n 1 | cut -c 1-20)" >>"$here/starts"
case $prompt in
Grade*)
    echo "$prompt" >"$here/graded"
    case $prompt in *mumble*) echo Hm ;; *"at 80"*) echo '**1: PASS**' ;; *) echo '1. fail' ;; esac
    echo '2: UNSEEN'; exit ;;
hang*)
    (set -m; sleep 600 & echo $! >"$here/orphan") 2>/dev/null
    echo started >&2; sleep 600 ;;
crash*) echo "no key: $(cat "$here/secret")" >&2; exit 3 ;;
look*) find . -type f | sort | xargs; echo more >>data/b.txt; "$SKILLBAKE_SERVER" call skill_read '{"name": "tea", "path": "evals/evals.json"}' 2>&1; exit 0 ;;
esac
if [ -n "$SKILLBAKE_SERVER" ]; then
    "$SKILLBAKE_SERVER" call skill_load "{\"name\": \"${prompt%% *}\"}" | tee notes.md
else
    echo "Boil it hard"
fi
"#;

fn project(name: &str, cases: Value) -> PathBuf {
    let folder = fresh(name);
    write(&folder, "agent.sh", AGENT);
    write(&folder, "skills/skillbake.toml", "profile = \"standard\"\n");
    write(&folder, "skills/tea/SKILL.md", skill("tea", "Brews tea.", "", "Steep at 80 °C."));
    write(&folder, "skills/cake/SKILL.md", skill("cake", "Bakes.", "", "Fold it in."));
    write(&folder, "skills/tea/evals/evals.json", cases.to_string());
    folder
}

fn eval(folder: &Path, args: &[&str]) -> Ran {
    run(skillbake(folder, &["eval", "--command", "sh agent.sh", "--yes"]).args(args), "")
}

fn report(folder: &Path, args: &[&str], status: i32) -> Value {
    let out = eval(folder, &[args, &["--format", "json"]].concat()).expect(status, "").out;
    serde_json::from_str::<Value>(&out).unwrap()["skills"][0].take()
}

/// The agent's starts since the last look.
fn starts(folder: &Path) -> Vec<String> {
    let lines = std::fs::read_to_string(folder.join("starts")).unwrap_or_default();
    write(folder, "starts", "");
    lines.lines().map(|line| line.trim().into()).collect()
}

#[test]
fn a_skill_that_helps_is_kept_shown_and_found_stale() {
    let case = json!({"id": 7, "prompt": "tea please", "matches": ["(?i)AT \\d+ °C"], "creates": "notes.md"});
    let folder = project("eval-helps", json!({"skill_name": "tea", "evals": [case]}));
    let asked =
        run(&mut skillbake(&folder, &["eval", "--command", "sh agent.sh", "--runs", "2"]), "n\n");
    assert_has(&asked.expect(2, "--yes").err, &["1 case of 1 skill: 4 runs of command"]);
    assert!(starts(&folder).is_empty() && !folder.join("skills/skillbake.evals.json").exists());

    let text = eval(&folder, &[]).expect(0, "").out;
    assert_has(
        &text,
        &[
            "tea: may do better",
            "loaded: 1 of 1",
            "1 of 1 (100%",
            "0 of 1 (0%",
            "+100 points",
            "too few runs",
        ],
    );
    assert_eq!(starts(&folder), ["with tea please", "tea please"]);
    let more = report(&folder, &["tea", "--runs", "4"], 0);
    assert_eq!(
        (starts(&folder).len(), &more["too_few_runs"], &more["with"]["passed"]),
        (6, &json!(false), &json!(4))
    );
    write(&folder, "skills/cake/notes.md", "Another skill's change.");
    eval(&folder, &["skills/tea", "--format", "markdown"])
        .expect(0, "| tea | does better | 4 of 4 runs |");
    assert!(starts(&folder).is_empty());

    let fresh_server = build(&folder.join("skills"), "eval-fresh", &[]);
    let shown = |args: &[&str]| run(&mut skillbake(&folder, args), "").expect(0, "").out;
    let inspected = shown(&["inspect", fresh_server.to_str().unwrap()]);
    assert!(
        inspected.contains("eval: command on 2") && !inspected.contains("stale"),
        "{inspected}"
    );
    run(command(&fresh_server, &["export", "-o", "all.tgz"]).current_dir(&folder), "")
        .expect(0, "");
    shown(&["import", "all.tgz", "-o", "copy"]);
    assert_has(&read(&folder, "copy/skillbake.evals.json"), &["\"passed\": 4"]);
    write(&folder, "skills/tea/SKILL.md", skill("tea", "Brews tea.", "", "Steep at 70 °C."));
    assert_has(
        &shown(&["diff", fresh_server.to_str().unwrap(), "skills"]),
        &["Evals", "tea", "stale, of sha256:", "4 of 4"],
    );
    let host = Host::of(&build(&folder.join("skills"), "eval-stale", &["--http"]), &[]);
    assert_has(&host.text("GET /api/skills/tea", "", "").1, &["passed 4 of 4", "\"isStale\":true"]);
    eval(&folder, &[]).expect(0, "");
    assert_eq!(starts(&folder), ["with tea please"]);
    eval(&folder, &["--force"]).expect(0, "1 of 1");
    assert_eq!(starts(&folder).len(), 2);
}

#[test]
fn a_skill_that_fails_or_has_got_worse_exits_with_one() {
    let folder = project("eval-worse", json!([{"question": "tea please", "matches": "80"}]));
    if lacks("git") {
        return;
    }
    let git = |args: &[&str]| {
        let who = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
        run(command("git", &who).args(args).current_dir(&folder), "").expect(0, "");
    };
    [&["init"][..], &["add", "skills"], &["commit", "-m", "Start"]].into_iter().for_each(git);
    eval(&folder, &["--against", "HEAD"]).expect(0, "has not changed");
    assert_eq!(starts(&folder).len(), 1);
    write(&folder, "skills/tea/SKILL.md", skill("tea", "Brews tea.", "", "Boil it."));
    let worse = report(&folder, &["--against", "HEAD"], 1);
    assert_eq!(
        (&worse["verdict"], &worse["difference"], starts(&folder).len()),
        (&json!("worse"), &json!(-100.0), 1)
    );
    assert_has(
        &eval(&folder, &["--force"]).expect(1, "").out,
        &["fails 1 of 1 case", "case 1 failed 1 of 1: matches 80", "Boil it."],
    );
    eval(&folder, &["--against", "nowhere"]).expect(2, "nowhere");
    write(&folder, "skills/tea/key.txt", token("ghp_"));
    starts(&folder);
    eval(&folder, &["--force"]).expect(1, "secret");
    assert!(starts(&folder).is_empty());
}

#[test]
fn words_are_graded_by_a_run_that_is_not_told_the_side() {
    let words = json!(["It gives a temperature", {"text": "It read the skill"}]);
    let folder = project(
        "eval-graded",
        json!({"evals": [
            {"prompt": "tea please", "expected_output": "Warm water", "expectations": words},
            {"question": "tea again", "expected_skill": "tea", "ground_truth": "Warm water"},
            {"query": "tea trigger", "should_trigger": true},
        ]}),
    );
    let ran = eval(&folder, &[]).expect(0, "up to 4 more to grade");
    assert_has(&ran.out, &["may do better (model-graded)", "2 of 2 (100%", "0 of 2"]);
    assert_eq!(starts(&folder).iter().filter(|it| it.starts_with("Grade")).count(), 4);
    assert!(!read(&folder, "graded").to_lowercase().contains("without"));
    write(
        &folder,
        "skills/tea/evals/evals.json",
        json!([{"prompt": "cake mumble", "assertions": ["Any"]}]).to_string(),
    );
    eval(&folder, &[]).expect(2, "got no grade");
    assert_has(&read(&folder, "graded"), &["```text\ncake mumble\n```", "1. Any"]);
    write(
        &folder,
        "skills/tea/evals/evals.json",
        json!([{"prompt": "cake please", "matches": "."}]).to_string(),
    );
    eval(&folder, &[]).expect(0, "was never loaded");
}

#[test]
fn a_case_gets_its_files_and_cannot_read_what_is_expected() {
    let matches = ["^./a.csv ./data/b.txt ./evals/files/c.txt\n", "^(?s:.)*no file"];
    let files = ["evals/files/a.csv", "files/data", "evals/files/c.txt"];
    let case = json!({"prompt": "look at evals/files/c.txt", "files": files, "matches": matches, "creates": ["data/b.txt", "a.csv"]});
    let folder = project("eval-files", json!([case]));
    for file in ["a.csv", "data/b.txt", "c.txt", ".claude/settings.json"] {
        write(&folder, &format!("skills/tea/evals/files/{file}"), "{}");
    }
    assert_eq!(report(&folder, &[], 1)["cases"][0]["unmet"], json!(["creates a.csv"]));
    for (more, says) in [
        (json!({"files": ["../cake/SKILL.md"]}), "not in the skill's folder"),
        (json!({"files": ["evals/files"]}), "own settings"),
        (json!({"matches": "(a"}), "no regular expression: unclosed group"),
        (json!({"creates": "../x"}), "inside the case's folder"),
        (json!({"matchs": "a"}), "write `matches`"),
        (json!({"expectations": [3]}), "list of texts"),
        (json!({"prompt": " "}), "has no text"),
    ] {
        let mut case = json!({"prompt": "tea please", "matches": "a"});
        case.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        write(&folder, "skills/tea/evals/evals.json", json!([case]).to_string());
        assert_has(
            &eval(&folder, &[]).expect(2, "").err,
            &["case 1 of `skills/tea/evals/evals.json`", says],
        );
    }
    eval(&folder, &["cake"]).expect(2, "`cake` has no case");
    eval(&folder, &["taa"]).expect(2, "`tea`");
    run(&mut skillbake(&folder, &["eval", "--command", "absent-agent"]), "")
        .expect(2, "no program");
}

#[test]
fn a_case_weighs_the_same_on_both_sides_however_many_runs_are_kept() {
    let easy = json!({"prompt": "tea please", "matches": ".", "created": "2030-06-30"});
    let folder = project("eval-unequal", json!([easy]));
    eval(&folder, &["--runs", "3"]).expect(0, "");
    write(&folder, "skills/tea/SKILL.md", skill("tea", "Brews tea.", "", "Steep longer."));
    let hard = json!({"prompt": "tea again", "matches": "never said"});
    write(&folder, "skills/tea/evals/evals.json", json!([easy, hard]).to_string());
    let skill = report(&folder, &[], 1);
    assert_eq!([&skill["verdict"], &skill["difference"]], [&json!("fails"), &json!(0.0)]);
}

#[test]
fn a_hang_or_a_crash_is_no_result_and_leaves_no_process() {
    let cases =
        ["tea please", "crash", "hang"].map(|prompt| json!({"prompt": prompt, "matches": "80"}));
    let folder = project("eval-hang", json!(cases));
    write(&folder, "secret", token("ghp_"));
    let is_gone = || {
        run(&mut command("sh", &["-c", &format!("kill -0 {}", read(&folder, "orphan").trim())]), "")
            .status
            != 0
    };

    let mut child = skillbake(&folder, &["eval", "--command", "sh agent.sh", "--yes"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    while !std::fs::read_to_string(folder.join("orphan")).is_ok_and(|id| id.ends_with('\n')) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    terminate(&child);
    let said = BufReader::new(child.stderr.take().unwrap()).lines().last().unwrap().unwrap();
    assert!(said.contains("interrupted") && child.wait().unwrap().code() == Some(2), "{said}");
    assert!(is_gone() || !cfg!(target_os = "linux"));
    starts(&folder);

    let ran = eval(&folder, &["--timeout", "1"]).expect(0, "4 runs neither passed nor failed");
    assert_has(&ran.out, &["crashed with exit status 3: no key", "timed out after 1 s"]);
    assert!(!ran.out.contains(&token("ghp_")) && (is_gone() || !cfg!(target_os = "linux")));
    assert_eq!(starts(&folder), ["with crash", "crash", "with hang", "hang"]);
}

#[test]
fn the_first_format_of_results_opens_and_a_damaged_or_newer_one_is_named() {
    let folder = project("eval-format", json!([{"prompt": "tea please", "matches": "80"}]));
    let sample = read(Path::new(ROOT), "tests/formats/evals-1.json");
    write(
        &folder,
        "skills/skillbake.evals.json",
        format!("\u{feff}{}", sample.replace('\n', "\r\n")),
    );
    let server = build(&folder.join("skills"), "eval-format-server", &[]);
    run(skillbake(&folder, &["inspect"]).arg(server), "")
        .expect(0, "eval: command on 2026-12-31 passed 1 of 1");
    eval(&folder, &["--", "another option"]).expect(0, "");
    let [before, after] =
        [sample.clone(), read(&folder, "skills/skillbake.evals.json").replace('\u{feff}', "")]
            .map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_eq!(after["runs"].as_array().unwrap()[..2], before["runs"].as_array().unwrap()[..]);
    for (content, says) in [
        (sample.replace("\"version\": 1", "\"version\": 2"), "newer skillbake"),
        (format!("<<<<<<< HEAD\n{sample}"), "damaged, at line 1"),
        (sample.replace("\"command\"", &json!(token("ghp_")).to_string()), "did not write"),
    ] {
        write(&folder, "skills/skillbake.evals.json", &content);
        eval(&folder, &[]).expect(2, says);
        assert_eq!(read(&folder, "skills/skillbake.evals.json"), content);
    }
}

#[test]
fn three_starter_skills_have_cases() {
    let ran = run(&mut skillbake(Path::new(ROOT), &["eval", "--command", "true"]), "");
    ran.expect(2, "6 cases of 3 skills");
}
