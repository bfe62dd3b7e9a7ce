//! Tokens that change while the host runs, and the links that they sign.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::Sha256;

use crate::client::{LEGACY, Ran, assert_has, command, lacks, opening, run};
use crate::fixture::{KITCHEN_ON_HTTP, fresh, read, write};
use crate::host::{Host, issue, soon_gets};

fn token(file: &Path, args: &[&str]) -> Ran {
    run(command(&*KITCHEN_ON_HTTP, &["token", "--tokens"]).arg(file).args(args), "")
}

fn host_with(name: &str, args: &[&str]) -> (Host, PathBuf, String) {
    let file = fresh(name).join("tokens");
    let ann = issue(&KITCHEN_ON_HTTP, &file, &["änn@acme"]);
    (Host::start(&[&["--tokens", file.to_str().unwrap()], args].concat()), file, ann)
}

/// The command in a prompt that downloads a skill.
fn download_command(host: &Host, headers: &str) -> String {
    let reply = host.text("POST /tools/tea", headers, r#"{"instruction": "x"}"#).1;
    let reply: Value = serde_json::from_str(&reply).unwrap();
    let mut lines = reply["content"][0]["text"].as_str().unwrap().lines();
    lines.find(|line| line.contains("curl")).unwrap().into()
}

#[test]
fn the_page_says_nothing_of_an_inner_skill_that_is_out_of_scope() {
    let file = fresh("tokens-inner").join("tokens");
    let whole = issue(&KITCHEN_ON_HTTP, &file, &["ann"]);
    let scoped = issue(&KITCHEN_ON_HTTP, &file, &["guest", "--agent", "host"]);
    let host = Host::start(&["--tokens", file.to_str().unwrap()]);
    let tea = |token: &str| host.text("GET /api/skills/tea", token, "").1;
    assert_has(&tea(&whole), &["matcha/SKILL.md", "script: scripts/timer.sh"]);
    let narrowed = tea(&scoped);
    assert!(!narrowed.contains("matcha") && narrowed.contains("outside your scope"), "{narrowed}");
}

#[cfg(unix)]
#[test]
fn a_change_to_the_file_reaches_requests_and_open_sockets() {
    let (mut host, file, ann) = host_with("tokens-reload", &[]);
    let mut socket = host.socket(&ann);
    socket.exchange(&opening(LEGACY));
    run(&mut command("sh", &["-c", &format!("kill -HUP {}", host.child.id())]), "").expect(0, "");
    let bob = issue(&KITCHEN_ON_HTTP, &file, &["bob"]);
    soon_gets(&host, "GET /tools", &bob, 200);

    let folder = file.parent().unwrap();
    let sound = read(folder, "tokens");
    write(folder, "tokens", format!("{sound}oops\n"));
    assert_has(&host.logged(), &["the earlier tokens stay in force", "line 3"]);
    assert_eq!(host.ask("GET /tools", &bob, "").0, 200);
    token(&file, &["--revoke", "bob"]).expect(2, "keeps the token until this is mended");

    write(folder, "tokens", format!("# The team\r\n{}", sound.replace('\n', "\r\n")));
    token(&file, &["--revoke", "änn@acme"]).expect(0, "revoked");
    assert!(socket.receive().contains("the token was revoked"));
    assert_eq!([&ann, &bob].map(|token| host.ask("GET /tools", token, "").0), [401, 200]);
    // With the last token gone, nobody is admitted.
    token(&file, &["bob", "--revoke"]).expect(0, "revoked");
    soon_gets(&host, "GET /tools", &bob, 401);
    assert_eq!(
        (read(folder, "tokens").as_str(), host.ask("GET /tools", "", "").0),
        ("# The team\r\n", 401)
    );
}

#[test]
fn tokens_are_listed_and_expire() {
    let (host, file, _) = host_with("tokens-expiry", &[]);
    token(&file, &["ci", "--expires", "2999-06-30", "--agent", "host"]).expect(0, "");
    token(&file, &["intern", "--expires", "30d"]).expect(0, "");
    token(&file, &["late", "--expires", "2020-01-01"]).expect(2, "has passed");
    token(&file, &["zoneless", "--expires", "2999-06-30T12"]).expect(2, "such as `30d`");
    token(&file, &["vague", "--expires", "soon"]).expect(2, "such as `30d`");
    token(&file, &["--revoke", "intrn"]).expect(2, "did you mean `intern`?");
    let brief = issue(&KITCHEN_ON_HTTP, &file, &["brief", "--expires", "6s"]);
    soon_gets(&host, "GET /tools", &brief, 200);
    assert!(host.socket(&brief).receive().contains("has expired"));
    assert_has(&host.text("GET /tools", &brief, "").1, &["the token has expired"]);
    let listed =
        token(&file, &["--list"]).expect(0, "änn@acme  whole library, never expires\n").out;
    assert_has(
        &listed,
        &["agent host, expires at 2999-07-01T00:00:00Z", "intern", "brief", "expired at"],
    );
    assert!(!listed.contains("sha256"));
}

#[cfg(unix)]
#[test]
fn a_prompts_download_command_works_as_it_stands() {
    if lacks("curl") {
        return;
    }
    let (with_tokens, _, ann) = host_with("tokens-command", &[]);
    for (host, headers) in [(&with_tokens, ann.as_str()), (&Host::start(&[]), "")] {
        let (line, folder) = (download_command(host, headers), fresh("tokens-download"));
        // A hook must not take the signature for a secret.
        run(&mut command(&*KITCHEN_ON_HTTP, &["scan"]), &line).expect(0, "");
        let mut shell = command("sh", &["-c", &line]);
        let ran = run(shell.env("TMPDIR", &folder).env("no_proxy", "*"), "").expect(0, "/tea\n");
        assert!(read(Path::new(ran.out.trim()), "scripts/timer.sh").contains("steeped"));
    }
}

#[test]
fn a_link_is_good_for_one_skill_on_any_copy_while_its_token_lasts() {
    let (first, file, ann) =
        host_with("tokens-links", &["--public-url", "https://skills.test/team/"]);
    let folder = file.parent().unwrap();
    let second =
        Host::start(&["--tokens", file.to_str().unwrap(), "--audit", folder.to_str().unwrap()]);
    let line = download_command(&first, &format!("Host: skills.test\r\n{ann}"));
    let path = line.split_once("'https://skills.test/team").unwrap().1.split('\'').next().unwrap();
    let route = format!("GET {path}");
    assert_eq!(second.ask(&route, "", "").0, 200);
    let proxied = download_command(&second, &format!("X-Forwarded-Proto: https\r\n{ann}"));
    assert_has(&proxied, &["'https://127.0.0.1:"]);
    assert_has(&read(folder, "logs/tool-calls.log"), &["änn@acme", "archive", "tea"]);

    let until: i64 = path.split(['=', '.']).nth(1).unwrap().parse().unwrap();
    assert!((60..=300).contains(&(until - jiff::Timestamp::now().as_second())));
    for forged in [
        route.replace("/tea/", "/kettle/"),
        route.replace(&until.to_string(), &(until + 1).to_string()),
        route.replace("/skills/tea/archive", "/tools"),
    ] {
        assert_eq!(second.ask(&forged, "", "").0, 401, "{forged}");
    }
    // Only whoever has the key can sign for another time.
    let skill: Value =
        serde_json::from_str(&second.text("GET /api/skills/tea", &ann, "").1).unwrap();
    let hash = read(folder, "tokens").trim().rsplit(':').next().unwrap().to_owned();
    let key = hash + skill["digest"].as_str().unwrap();
    let signed_until = |until: i64| {
        let signer = Hmac::<Sha256>::new_from_slice(key.as_bytes()).unwrap();
        let signature =
            signer.chain_update(format!("archive\ntea\n{until}")).finalize().into_bytes();
        let grant = format!("{until}.{}.%C3%A4nn%40acme", URL_SAFE_NO_PAD.encode(signature));
        second.ask(&format!("GET /skills/tea/archive?grant={grant}"), "", "").0
    };
    assert_eq!([signed_until(until + 1), signed_until(until - 400)], [200, 401]);
    token(&file, &["--revoke", "änn@acme"]).expect(0, "");
    soon_gets(&second, &route, "", 401);
    run(
        &mut command(&*KITCHEN_ON_HTTP, &["serve", "--http", "0", "--public-url", "skills.test"]),
        "",
    )
    .expect(2, "--public-url takes");
}
