//! `skillbake dev`, with a client connected while the library is edited.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{Client, LEGACY, MODERN, assert_has, request, run};
use crate::fixture::{fresh, skill, skillbake, token};

/// A client, and a way to wait until `dev` has told the author something.
fn connect(library: &Path, version: &'static str) -> (Client, impl FnMut(&str) + use<>) {
    let mut dev = skillbake(library, &["dev", ".", "--profile", "standard"]);
    dev.stderr(Stdio::piped());
    let mut client = Client::open(dev, version);
    let mut said = BufReader::new(client.child.stderr.take().unwrap()).lines().map(Result::unwrap);
    (client, move |words: &str| assert!(said.any(|line| line.contains(words)), "{words}"))
}

/// Saves as an editor does, so that no half of the file is seen.
fn save(library: &Path, name: &str, body: &str) {
    let draft = library.with_extension("draft");
    std::fs::write(&draft, skill(name, "A.", "", body)).unwrap();
    std::fs::create_dir_all(library.join(name)).unwrap();
    std::fs::rename(draft, library.join(name).join("SKILL.md")).unwrap();
}

fn next(client: &mut Client) -> Value {
    serde_json::from_str(&client.receive().unwrap()).unwrap()
}

fn expect_changes(client: &mut Client) {
    for list in ["tools", "prompts", "resources"] {
        assert_eq!(next(client)["method"], format!("notifications/{list}/list_changed"));
    }
}

#[test]
fn an_edit_reaches_the_client_unless_it_fails_the_gate() {
    let library = fresh("dev-library");
    save(&library, "tea", "Steep.");
    let (mut client, mut wait_for) = connect(&library, LEGACY);
    assert_eq!(client.greeting["capabilities"]["tools"]["listChanged"], true);
    save(&library, "toast", "Brown.");
    expect_changes(&mut client);
    assert!(client.tools().contains(&"toast".into()));

    save(&library, "tea", &format!("Steep with {}.", token("ghp_")));
    wait_for("no-secrets-in-code");
    let call = json!({"name": "tea", "arguments": {"instruction": "Go"}});
    let served = client.result("tools/call", call.clone())["content"].to_string();
    assert_has(&served, &["Steep.", "fails the gate", "no-secrets-in-code"]);
    assert!(!served.contains(&token("")));

    save(&library, "tea", "Steep longer.");
    expect_changes(&mut client);
    let served = client.result("tools/call", call)["content"].to_string();
    assert!(served.contains("Steep longer.") && !served.contains("gate"), "{served}");
    assert!(client.child.wait().unwrap().success());
}

#[test]
fn a_library_that_fails_at_first_is_served_once_it_passes() {
    let library = fresh("dev-failing");
    save(&library, "tea", &token("ghp_"));
    let (mut client, mut wait_for) = connect(&library, MODERN);
    wait_for("no skill is served");
    assert!(!client.tools().contains(&"tea".into()));
    let listen = request(
        MODERN,
        "subscriptions/listen",
        json!({"notifications": {"toolsListChanged": true}}),
    );
    let acknowledged = client.exchange(listen.to_string());
    assert_eq!(acknowledged["params"]["notifications"], json!({"toolsListChanged": true}));
    save(&library, "tea", "Steep.");
    assert_eq!(next(&mut client)["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 1);
    assert_eq!(client.result("tools/list", json!({}))["ttlMs"], 0);
    assert!(client.tools().contains(&"tea".into()));
    assert!(client.child.wait().unwrap().success());

    run(&mut skillbake(&library, &["dev", "missing"]), "").expect(2, "missing");
}
