//! Who may read what the server stores, and what its log leaves out.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::client::{command, run};
use crate::fixture::{KITCHEN_ON_HTTP, build, fresh, open, read, skill, write};

fn logged(folder: &Path) -> Vec<String> {
    let arguments = |line: &str| {
        serde_json::from_str::<Value>(line).unwrap()["arguments"].as_str().unwrap().to_owned()
    };
    read(folder, "logs/tool-calls.log").lines().map(arguments).collect()
}

#[test]
fn a_named_value_is_masked_however_weak() {
    let texts = [
        ("PGPASSWORD=zq psql", "PGPASSWORD=# psql"),
        ("login --password zq --user me", "login --password # --user me"),
        ("login --token='zq zq' now", "login --token=# now"),
        ("password: zq zq\nuser: me", "password: #\nuser: me"),
        ("my password is zq today", "my password is # today"),
        ("curl -H 'Authorization: Basic zq' x", "curl -H 'Authorization: #' x"),
        (r#"{"password": "zq\" zq", "user": me"#, r#"{"password": #, "user": me"#),
        (r#"{'apiKey': 'zq zq"#, "{'apiKey': #"),
        (r#"-d "{\"secret\":\"zq\"}""#, r#"-d "{\"secret\":#}""#),
        (r#"{"name": "DB_PASSWORD", "value": "zq""#, r#"{"name": "DB_PASSWORD", "value": #"#),
        ("<password>zq</password>", "<password>#</password>"),
        (r#"{"Passwords":["zq"]}"#, r#"{"Passwords":#}"#),
        ("postgres://bob:zq@localhost/x", "postgres://bob:#@localhost/x"),
        ("redis://:z@q@localhost a@b", "redis://:#@localhost a@b"),
        ("ftp://bob:z/q@localhost", "ftp://bob:#@localhost"),
        ("curl -u bob:zq x", "curl -u bob:# x"),
        ("curl -ubob:zq x", "curl -ubob:# x"),
        ("curl --user 'bob:zq zq' x", "curl --user 'bob:#' x"),
        ("http://localhost:80/@me", "http://localhost:80/@me"),
        ("run -u 10:10 -u origin a:b", "run -u 10:10 -u origin a:b"),
        ("reset the password for me", "reset the password for me"),
        ("max_tokens=5 --password-stdin me", "max_tokens=5 --password-stdin me"),
    ];
    let nested = |value: &str| json!({"context": {"a": [{"password": value}, "--pass", value, {"name": "secret", "value": value}]}, "instruction": "x"});
    let listed = |all: Value, login: &str| json!({"context": {"Passwords": all, "a": ["-u", login]}, "instruction": "x"});
    let folder = fresh("privacy-masks");
    let mut client = open(&["--audit", folder.to_str().unwrap()]);
    let mut cases = vec![
        (nested("zq"), nested("[REDACTED]")),
        (listed(json!(["zq"]), "bob:zq"), listed(json!("[REDACTED]"), "[REDACTED]")),
        (json!("{password: zq"), json!({"arguments": "{password: [REDACTED]"})),
    ];
    cases.extend(texts.map(|(given, kept)| {
        (json!({"instruction": given}), json!({"instruction": kept.replace('#', "[REDACTED]")}))
    }));
    for (given, _) in &cases {
        client.ask("tools/call", json!({"name": "tea", "arguments": given}));
    }
    assert_eq!(logged(&folder), Vec::from_iter(cases.iter().map(|(_, kept)| kept.to_string())));
}

#[test]
fn arguments_can_be_left_out_of_every_record() {
    let (library, folder) = (fresh("privacy-library"), fresh("privacy-omitted"));
    write(&library, "tea/SKILL.md", skill("tea", "Brews tea. Use when thirsty.", "", "Steep.\n"));
    write(&library, "skillbake.toml", "profile = \"standard\"\n[audit]\narguments = false\n");
    let server: PathBuf = build(&library, "privacy-server", &[]);
    let event = json!({"tool_name": "Bash", "tool_input": {"command": "ls offers"}});
    for args in [&["call", "tea", r#"{"instruction": "An offer"}"#][..], &["hook", "claude-code"]] {
        run(command(&server, args).arg("--audit").arg(&folder), event.to_string()).expect(0, "");
    }
    assert_eq!(logged(&folder), ["{}", "{}"]);
}

#[test]
#[cfg(unix)]
fn what_is_stored_is_its_owners_or_a_prepared_groups() {
    use std::os::unix::fs::PermissionsExt;

    for (prepared, folders, files) in [
        (0o755, 0o700, 0o600),
        (0o775, 0o700, 0o600),
        (0o1777, 0o700, 0o600),
        (0o2775, 0o770, 0o660),
        (0o770, 0o770, 0o660),
        (0o2750, 0o750, 0o640),
    ] {
        let top = fresh(&format!("privacy-{prepared:o}"));
        std::fs::set_permissions(&top, PermissionsExt::from_mode(prepared)).unwrap();
        let goal =
            r#"--audit . --state goals --agent host call create_agent_goal {"description":"x"}"#;
        for line in [goal, goal, "audit report .", "token ci --tokens keys/tokens"] {
            run(command(&*KITCHEN_ON_HTTP, &Vec::from_iter(line.split(' '))).current_dir(&top), "")
                .expect(0, "");
        }
        let (mut pending, mut seen) = (vec![top], 0);
        while let Some(folder) = pending.pop() {
            for entry in folder.read_dir().unwrap() {
                let path = entry.unwrap().path();
                let mode = path.metadata().unwrap().permissions().mode() & 0o777;
                assert_eq!(mode, if path.is_dir() { folders } else { files }, "{path:?}");
                seen += 1;
                if path.is_dir() {
                    pending.push(path);
                }
            }
        }
        assert!(seen >= 12, "{seen}");
    }
}
