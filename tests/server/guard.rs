//! Validation, and secrets in calls.

use serde_json::json;

use crate::client::{Client, LEGACY, assert_has, command, run};
use crate::fixture::{CROWD, KITCHEN, built, fresh, open, read, token, write};

#[test]
fn a_secret_anywhere_is_refused_by_its_field_and_never_repeated() {
    let (folder, secret) = (fresh("guard"), token("ghp_"));
    let mut server = command(&*KITCHEN, &["--log", "debug", "--audit", folder.to_str().unwrap()]);
    server.stderr(std::fs::File::create(folder.join("stderr")).unwrap());
    let mut client = Client::open(server, LEGACY);
    let cases = [
        (json!({"instruction": "test", "context": {"password": "secret"}}), "`context.password`"),
        (
            json!({"instruction": "test", "context": "{\"db\": {\"password\": 123456}}"}),
            "`context.db.password`",
        ),
        (
            json!({"instruction": "test", "context": {"env": [{"name": "DB_PASSWORD", "value": "tiger"}]}}),
            "`context.env[0].value`",
        ),
        (json!({"instruction": format!("Use ({secret}).")}), "`instruction`"),
        (json!({"instruction": "x", "options": {"a": [1, [secret]]}}), "`options.a[1][0]`"),
        (json!({"instruction": "x", "context": {&secret: 1}}), "`context.[REDACTED]`"),
        (
            json!({"instruction": &secret[4..], "context": {"password": &secret[4..]}}),
            "`context.password`",
        ),
        (json!({"unknown": secret}), "`unknown`"),
        (json!({"instruction": token("acme_")}), "acme-token"),
    ];
    let mut said = String::new();
    for (arguments, field) in cases {
        let refusal = client.refusal("tea", arguments);
        assert_has(&refusal, &["secret", field, "${API_KEY}"]);
        said += &refusal;
    }
    let escaped = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"tea","arguments":{{"instruction":"\u0067{}"}}}}}}"#,
        &secret[1..]
    );
    assert_eq!(client.exchange(escaped)["result"]["isError"], true);
    for (method, params) in [
        ("tools/call", json!({"name": secret})),
        ("prompts/get", json!({"name": "tea", "arguments": {"instruction": secret}})),
        ("resources/read", json!({"uri": secret})),
        ("skills/get", json!({"uri": secret})),
        (&secret, json!({})),
    ] {
        let reply = client.ask(method, params);
        assert!(reply["error"].is_object());
        said += &reply.to_string();
    }
    said += &[
        client.call("read_audit_log", json!({})),
        read(&folder, "logs/tool-calls.log"),
        read(&folder, "stderr"),
    ]
    .concat();
    said += &run(&mut command(&*KITCHEN, &[&secret]), "").expect(2, "[REDACTED]").err;
    assert!(
        [&secret[4..], "tiger", "123456}"].iter().all(|secret| !said.contains(secret)),
        "{said}"
    );
}

#[test]
fn a_reference_a_mask_or_a_type_is_no_secret() {
    let context = json!({"password": "${DB_PASS}", "token": "<token>", "api_key": "***", "secret": "string", "max_tokens": 100});
    assert_has(
        &open(&[]).call("tea", json!({"instruction": "x", "context": context})),
        &["${DB_PASS}"],
    );
}

#[test]
fn a_library_may_redact_and_go_on() {
    let mut client = Client::open(command::<&str>(&*CROWD, &[]), LEGACY);
    let prompt =
        client.call("soup-0", json!({"instruction": format!("Use {} now", token("ghp_"))}));
    assert_has(&prompt, &["Use [REDACTED] now", "A secret was redacted from `instruction`"]);
}

#[test]
fn bad_arguments_name_the_field_and_the_fix() {
    let mut client = open(&[]);
    for (tool, arguments, says) in [
        ("tea", json!({}), "`instruction` is required"),
        ("tea", json!({"instruction": " "}), "`instruction` is empty"),
        ("tea", json!({"instruction": 5}), "`instruction` must be a string"),
        ("tea", json!({"instruction": "x", "context": "[1]"}), "`context` must be a JSON object"),
        ("tea", json!({"instructions": "x"}), "did you mean `instruction`?"),
        ("skill_search", json!({"limit": 101}), "from 1 to 100"),
        ("skill_load", json!({"name": "kettel"}), "did you mean `kettle`?"),
    ] {
        assert_has(&client.refusal(tool, arguments), &[says]);
    }
    client.call(
        "skill_search",
        json!({"query": "tea", "limit": "2", "in_files": "false", "tag": null, "category": ""}),
    );
    let unknown = client.ask("tools/call", json!({"name": "kettel"}));
    assert_eq!(
        unknown["error"],
        json!({"code": -32602, "message": "there is no tool `kettel`; did you mean `kettle`?"})
    );
}

#[test]
fn scan_says_where_and_not_what() {
    let (folder, secret) = (fresh("scan"), token("acme_"));
    write(&folder, "deep/a.txt", format!("one\né {secret}\n"));
    write(
        &folder,
        "wide.txt",
        format!("\u{feff}{secret}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let scan = |args: &[&str], input: &str| {
        run(command(&*KITCHEN, &["scan"]).args(args).current_dir(&folder), input)
    };
    assert_eq!(
        scan(&["."], "").expect(1, "").out.replace('\\', "/"),
        "./deep/a.txt:2:3: acme-token (acme-token, certain)\n./wide.txt:1:1: acme-token (acme-token, certain)\n"
    );
    scan(&["--json"], &secret).expect(1, r#"{"path":"<stdin>","line":1"#);
    let line = format!("key {secret}\n");
    let utf16: Vec<_> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf32 =
        format!("\u{feff}{line}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for saved in [utf16, utf32] {
        write(&folder, "wide.txt", saved);
        scan(&["wide.txt"], "").expect(1, "wide.txt:1:5");
    }
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packed, line.as_bytes()).unwrap();
    write(&folder, "a.log.gz", packed.finish().unwrap());
    scan(&["a.log.gz"], "").expect(1, "a.log.gz!a.log:1:5");
    write(&folder, "client.p12", "any");
    scan(&["client.p12"], "").expect(1, "a PKCS #12 key store");
    write(&folder, "a.pdf", "%PDF-1.7");
    scan(&["a.pdf"], "").expect(0, "not all of `a.pdf` was scanned");
    scan(&[], "nothing").expect(0, "");
    scan(&["gone"], "").expect(2, "cannot read `gone`");
}

#[test]
fn a_programs_own_tool_is_behind_the_same_guard_and_audit() {
    let folder = fresh("own-tool");
    let mut client = Client::open(
        command(built("examples/own_tool"), &["--audit", folder.to_str().unwrap()]),
        LEGACY,
    );
    assert!(client.tools().contains(&"count_words".into()));
    assert_eq!(client.call("count_words", json!({"text": "one two"})), "2 words");
    assert_has(&client.refusal("count_words", json!({"text": token("ghp_")})), &["`text`"]);
    assert_has(
        &read(&folder, "logs/tool-calls.log"),
        &["count_words", "\"ok\"", "count_words", "\"refused\""],
    );
}
