//! The audit log: its writers, its verification and its report.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::client::{LEGACY, Ran, assert_has, command, request, run};
use crate::fixture::{KITCHEN, ROOT, build, fresh, open, read, skill, write};

const LOG: &str = "logs/tool-calls.log";

fn audit(verb: &str, folder: &Path, flags: &[&str]) -> Ran {
    run(command(&*KITCHEN, &["audit", verb]).arg(folder).args(flags), "")
}

fn call(folder: &Path, user: &str, tool: &str, arguments: Value) -> Ran {
    run(
        command(&*KITCHEN, &["call", tool, &arguments.to_string(), "--audit"])
            .arg(folder)
            .env("SKILLBAKE_USER", user),
        "",
    )
}

#[test]
fn calls_reads_and_prompts_are_recorded_but_judged_content_is_not() {
    let folder = fresh("audit-fields");
    let mut client = open(&["--audit", folder.to_str().unwrap()]);
    let digest = client.result(
        "tools/call",
        json!({"name": "tea", "arguments": {"instruction": "é\n".repeat(9000)}}),
    )["_meta"]["toolUse"]["digest"]
        .take();
    client.result("resources/read", json!({"uri": "skill://kettle/manual.txt"}));
    client.result("prompts/get", json!({"name": "party"}));
    client.call(
        "validate_operation",
        json!({"operation": "write", "filePath": ".env", "content": "confidential"}),
    );
    let log = read(&folder, LOG);
    let records: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let fields = |key: &str| Value::from_iter(records.iter().map(|record| record[key].clone()));
    assert_eq!(
        fields("tool"),
        json!(["tea", "resources/read", "prompts/get", "validate_operation"])
    );
    assert_eq!(fields("skill"), json!(["tea", "kettle", "party", null]));
    assert_eq!(
        (fields("outcome"), fields("rule")),
        (json!(["ok", "ok", "ok", "denied"]), json!([null, null, null, "keys"]))
    );
    assert_eq!(
        (fields("user"), fields("client"), &records[0]["digest"]),
        (json!(vec!["tester"; 4]), json!(vec!["tests 1"; 4]), &digest)
    );
    assert!(log.len() < 3500 && !log.contains("confidential"));
}

#[test]
fn a_call_that_cannot_be_recorded_is_refused_and_not_carried_out() {
    let folder = fresh("audit-blocked");
    write(&folder, "logs", "a file where the folder should be");
    let mut client = open(&["--audit", folder.to_str().unwrap(), "--agent", "host"]);
    assert_has(
        &client.refusal("tea", json!({"instruction": "x"})),
        &["must be recorded", "cannot be written"],
    );
    client.refusal("create_agent_goal", json!({"description": "x"}));
    assert_eq!(
        client.ask("resources/read", json!({"uri": "skill://tea/SKILL.md"}))["error"]["code"],
        -32603
    );
    std::fs::remove_file(folder.join("logs")).unwrap();
    assert_eq!(client.call_json("get_agent_state", json!({}))["goals"], json!([]));
}

#[test]
fn verify_names_the_first_record_that_was_changed_removed_or_moved() {
    let folder = fresh("audit-tamper");
    (1..=5).for_each(|n| {
        drop(
            call(&folder, "tester", "tea", json!({"instruction": format!("cup {n}")}))
                .expect(0, ""),
        )
    });
    let verified = audit("verify", &folder, &[]).expect(0, "5 records").out;
    let head = verified.split_once("head: ").unwrap().1.split(' ').next().unwrap();
    let log = read(&folder, LOG);
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    let of = |order: &[usize]| order.iter().map(|at| lines[at - 1]).collect::<String>();
    for (tampered, says) in [
        (log.replace("cup 3", "cup 9"), "record 3 was changed"),
        (of(&[1, 3, 4, 5]), "record 2 was removed or moved"),
        (of(&[1, 2, 4, 3, 5]), "record 3 was removed or moved"),
        (of(&[2, 3, 4, 5]), "record 1 was removed"),
        (of(&[1, 2, 3, 4]), "record 5 was removed"),
        (of(&[1]) + "junk\n" + &of(&[2, 3, 4, 5]), "record 2 was changed"),
    ] {
        write(&folder, LOG, tampered);
        audit("verify", &folder, &[]).expect(1, says);
    }
    write(&folder, LOG, log.clone() + &lines[4][..90]);
    audit("verify", &folder, &[]).expect(0, "unfinished");
    call(&folder, "tester", "tea", json!({"instruction": "x"})).expect(0, "");
    audit("verify", &folder, &["--head", head]).expect(0, "6 records");
    audit("verify", &folder, &["--head", "0123"]).expect(1, "--head");
    audit("verify", &folder.join("nowhere"), &[]).expect(2, "cannot read");
}

#[test]
fn the_report_sums_up_and_keeps_callers_text_as_text() {
    let folder = fresh("audit-report");
    call(&folder, "a|b\n<img src=x> [c](d)", "tea", json!({"instruction": "x"}));
    call(&folder, "tester", "tea", json!({"instruction": "x", "context": {"password": "secret"}}));
    call(&folder, "tester", "kettle", json!({}));
    audit("report", &folder, &[]).expect(0, "compliance-report.md");
    let metrics: Value =
        serde_json::from_str(&read(&folder, "metrics/execution-metrics.json")).unwrap();
    assert_eq!(metrics["refusals_by_rule"], json!({"arguments": 1, "secret": 1}));
    assert_eq!(
        [
            &metrics["by_skill"]["tea"]["calls"],
            &metrics["by_user"]["tester"]["refusals"],
            &metrics["total"]["calls"]
        ],
        [2, 2, 3]
    );
    assert!(
        metrics["total"]["p99_us"].as_u64() >= metrics["total"]["p50_us"].as_u64().max(Some(1))
    );
    let page = read(&folder, "reports/compliance-report.md");
    assert!(
        !page.contains("<img")
            && !page.contains("a|b")
            && !page.contains("](d)")
            && !page.contains("- tea\n"),
        "{page}"
    );
    assert_has(&page, &["By day", "Skills never used", "- kettle"]);
}

#[test]
fn a_report_says_who_used_which_version_across_folders() {
    let folder = fresh("audit-versions");
    for (version, user) in [("1.0", "ann"), ("2.0", "<b>bob</b>")] {
        let config = format!(
            "profile = \"standard\"\n[server]\nname = \"cafe\"\nversion = \"v{version}\"\n"
        );
        write(&folder, "skills/skillbake.toml", config);
        write(
            &folder,
            "skills/tea/SKILL.md",
            skill("tea", "Brew.", &format!("version: {version}\n"), "Brew."),
        );
        write(&folder, "skills/rye/SKILL.md", skill("rye", "Bake.", "", "Bake."));
        let server = build(&folder.join("skills"), "audit-versions-server", &[]);
        for args in [
            &["call", "tea", r#"{"instruction": "x"}"#][..],
            &["extract", "tea", version],
            &["sync", "claude-code", "--force"],
        ] {
            let mut command = command(&server, args);
            command.args(["--audit", &format!("log-{version}")]).env("SKILLBAKE_USER", user);
            run(command.env("HOME", &folder).current_dir(&folder), "").expect(0, "");
        }
    }
    // A third library makes the report, and the first release wrote one of the logs.
    let old = format!("{ROOT}/tests/formats/audit-1");
    let args = ["audit", "report", "log-1.0", "log-2.0", "./log-1.0", &old, "-o", "out"];
    run(command(&*KITCHEN, &args).current_dir(&folder), "").expect(0, "compliance-report.html");
    let metrics: Value =
        serde_json::from_str(&read(&folder, "out/metrics/execution-metrics.json")).unwrap();
    let of_cafe = metrics["uses"].as_array().unwrap().iter().filter(|it| it["library"] == "cafe");
    let row = |it: &Value| {
        ["skill", "user", "version", "library_version", "calls", "syncs"].map(|key| it[key].clone())
    };
    assert_eq!(
        json!(Vec::from_iter(of_cafe.map(row))),
        json!([
            ["rye", "<b>bob</b>", null, "v2.0", 0, 1],
            ["rye", "ann", null, "v1.0", 0, 1],
            ["tea", "<b>bob</b>", "2.0", "v2.0", 2, 1],
            ["tea", "ann", "1.0", "v1.0", 2, 1],
        ])
    );
    let keys = |group: &str| {
        Vec::from_iter(metrics[group].as_object().unwrap().keys().cloned()).join("\n")
    };
    assert_has(&keys("by_library"), &["(not recorded)", "cafe v1.0 sha256:", "cafe v2.0 sha256:"]);
    assert!(!keys("by_tool").contains("sync") && metrics["by_user"]["<b>bob</b>"]["calls"] == 2);
    assert!(!keys("by_library").contains("kitchen") && keys("by_host").lines().count() == 2);
    let page = read(&folder, "out/reports/compliance-report.html");
    assert_has(
        &page,
        &["class=\"columns\"", "class=\"bars\"", "Who used which version", "&lt;b&gt;bob"],
    );
    assert!(!page.contains("<b>"));

    // What cannot be recorded is not handed out.
    let args = ["extract", "tea", "denied", "--audit", "skills/tea/SKILL.md"];
    run(command(&*KITCHEN, &args).current_dir(&folder), "").expect(2, "must be recorded");
    assert!(!folder.join("denied").exists());
}

#[test]
fn eight_writers_of_which_some_are_killed_lose_no_answered_call() {
    let folder = fresh("audit-crowd");
    let (calls, kill_every) = (1600, 80);
    // With the widest characters, these calls fill two files of the log.
    let context = json!({"padding": "🍵".repeat(400)});
    let writer = |number: usize| {
        let start = || open(&["--audit", folder.to_str().unwrap()]);
        let (mut client, mut answered) = (start(), Vec::new());
        for call in 0..calls {
            let mark = format!("{number}-{call}");
            client.send(
                request(
                    LEGACY,
                    "tools/call",
                    json!({"name": "kettle", "arguments": {"instruction": mark, "context": context}}),
                )
                .to_string(),
            );
            let is_killed = number.is_multiple_of(2) && call % kill_every == kill_every - 1;
            if is_killed {
                std::thread::sleep(std::time::Duration::from_micros(call as u64 / 4));
                client.child.kill().unwrap();
            }
            answered.extend(
                client
                    .receive()
                    .inspect(|reply| assert!(reply.contains("\"isError\":false"), "{reply}"))
                    .map(|_| mark),
            );
            if is_killed {
                client = start();
            }
        }
        answered
    };
    let answered: Vec<_> = std::thread::scope(|scope| {
        Vec::from_iter((0..8).map(|number| scope.spawn(move || writer(number))))
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    audit("verify", &folder, &[]).expect(0, "intact");
    let mut files: Vec<_> = folder
        .join("logs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "log")
        .collect();
    // The last writer may have been killed within a line, so the files are not joined.
    let texts: Vec<_> = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let lines = texts.iter().flat_map(|text| text.lines());
    let logged: HashSet<_> = lines.filter_map(|line| line.split("\\\"").nth(3)).collect();
    let kills = 4 * calls / kill_every;
    assert!(answered.len() >= 8 * calls - kills);
    assert!(answered.iter().all(|mark| logged.contains(mark.as_str())));

    assert!(files.len() > 2, "the log was rotated");
    files.sort();
    std::fs::remove_file(&files[0]).unwrap();
    audit("verify", &folder, &[]).expect(1, "--pruned");
    audit("verify", &folder, &["--pruned"]).expect(0, "intact");
}
