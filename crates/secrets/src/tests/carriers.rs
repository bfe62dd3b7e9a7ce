//! Every format is found, to the byte, in the places where people put secrets.

use base64::prelude::*;

use super::super::Confidence::Certain;
use super::super::formats::{FORMATS, Rule};
use super::{Mint, found, scanner};
use crate::automaton::shape;
use crate::finding::redact;

const CARRIERS: [&str; 12] = [
    "§",
    "API_KEY=§\n",
    "use §, please",
    "It is §.",
    "connect(§)",
    "GET /items?t=§&page=2",
    "next=%2Fa%3Ft%3D§ ",
    r#"{"text": "first line\n§\n"}"#,
    "| prod | `§` |",
    "${NAME:-§}",
    "\u{1b}[32m§\u{1b}[0m",
    "密钥是§。",
];

#[test]
fn every_shape_is_found_in_every_carrier() {
    let mut mint = Mint(1);
    for format in FORMATS {
        let Rule::Shapes(notation) = format.rule else {
            continue;
        };
        for shape in shape::parse(notation).unwrap() {
            let (token, start) = mint.token(&shape);
            for carrier in CARRIERS {
                let text = carrier.replace('§', &token);
                let findings = found(&text);
                // Under a secret's name, the whole value is suspect.
                let id = if format.id == "discord-bot-token" { "named-secret" } else { format.id };
                let whole = carrier.starts_with("API_KEY") && findings == [(&*token, id, Certain)];
                assert!(
                    whole || findings == [(&token[start..], format.id, Certain)],
                    "{findings:?} in {text}"
                );
            }
        }
    }
}

#[test]
fn random_tokens_are_seldom_taken_for_placeholders() {
    let mut mint = Mint(2);
    for notation in ["AKIA{base32:16}", "glpat-{url:20}", "dapi{0-9a-f:32}", "hf_{alpha:34}"] {
        let shape = &shape::parse(notation).unwrap()[0];
        let missed = (0..1000).filter(|_| found(&mint.token(shape).0).is_empty());
        assert!(missed.count() <= 2, "{notation}");
    }
}

#[test]
fn private_keys_are_found_however_their_lines_are_joined() {
    let mut mint = Mint(3);
    for (label, headers, lines) in [
        ("PRIVATE KEY", "", &[64][..]),
        ("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\n\n", &[64, 64, 64, 12]),
        ("OPENSSH PRIVATE KEY", "", &[70, 70, 70, 40]),
        ("PGP PRIVATE KEY BLOCK", "Version: 2\n\n", &[64, 64, 20, 5]),
    ] {
        let body: String = lines.iter().map(|&n| mint.text("a-zA-Z0-9+/", n) + "\n").collect();
        let key = format!("-----BEGIN {label}-----\n{headers}{body}-----END {label}-----");
        for joint in ["\n", "\r\n", "\n    ", "\\n", "\\\\n", "\\n\" +\n  \"", "\n# "] {
            let key = key.replace('\n', joint);
            assert_eq!(found(&format!("key: \"{key}\",")), [(&*key, "private-key", Certain)]);
        }
    }
}

#[test]
fn a_signed_jwt_is_found_unless_it_is_a_demo() {
    let signature = Mint(4).alnum(43);
    let jwt = |claims| {
        let [header, claims] =
            [r#"{"alg":"HS256"}"#, claims].map(|s| BASE64_URL_SAFE_NO_PAD.encode(s));
        format!("{header}.{claims}.{signature}")
    };
    let real = jwt(r#"{"sub":"u-8841"}"#);
    for carrier in CARRIERS {
        assert_eq!(found(&carrier.replace('§', &real)), [(&*real, "jwt", Certain)]);
    }
    assert_eq!(found(&jwt(r#"{"name":"John Doe"}"#)), []);
}

#[test]
fn base64_is_unwrapped_at_any_alignment() {
    let token = Mint(5).github();
    for padding in [0, 1, 2, 45, 5000] {
        let wrapper = BASE64_STANDARD.encode(format!("{}{token}\n", " ".repeat(padding)));
        let lines: Vec<_> = wrapper.as_bytes().chunks(76).map(String::from_utf8_lossy).collect();
        for wrapper in [lines.join("\n  "), BASE64_STANDARD.encode(&wrapper), wrapper.clone()] {
            for carrier in ["data: §\n", r#""a\n§""#] {
                let text = carrier.replace('§', &wrapper);
                assert_eq!(found(&text), [(&*wrapper, "github-token", Certain)]);
            }
        }
    }
}

#[test]
fn values_are_found_by_what_introduces_them() {
    let value = Mint(6).alnum(24);
    for (carrier, format) in [
        ("postgres://app:§@db:5432/app", "url-password"),
        ("redis://:§@localhost", "url-password"),
        (r"https:\/\/app:§@db", "url-password"),
        ("curl -u deploy:§ host", "command-password"),
        ("-H 'Authorization: Bearer §'", "authorization-header"),
        ("Authorization: token §", "authorization-header"),
        ("DB_PASSWORD=§", "named-secret"),
        ("clientSecret: §,", "named-secret"),
        (r#"\n{\"api_key\": \"§\"}"#, "named-secret"),
        ("const API_KEY: &str = \"§\";", "named-secret"),
        ("env['AUTH_TOKEN'] = '§'", "named-secret"),
        ("login --password § --verbose", "named-secret"),
        ("<password>§</password>", "named-secret"),
        ("**Password:** `§`", "named-secret"),
        ("The password is §.", "named-secret"),
        ("?access_token=§&page=2", "named-secret"),
    ] {
        let text = carrier.replace('§', &value);
        assert_eq!(found(&text), [(&*value, format, Certain)], "{carrier}");
    }
    let login = BASE64_STANDARD.encode(format!("deploy:{value}"));
    let header = format!("Authorization: Basic {login}");
    assert_eq!(found(&header), [(&*login, "authorization-header", Certain)]);
}

#[test]
fn a_stock_word_does_not_hide_a_password() {
    let password = format!("test{}", Mint(7).alnum(14));
    assert_eq!(found(&format!("password={password}")).len(), 1);
}

#[test]
fn redaction_replaces_each_finding() {
    let mut mint = Mint(8);
    let text = format!("é {}, {}.", mint.github(), mint.github());
    let mut findings = scanner().scan(text.as_bytes());
    assert_eq!(redact(&text, &findings), "é [REDACTED], [REDACTED].");
    findings.push(findings[0].clone());
    assert_eq!(redact(&text, &findings), "é [REDACTED], [REDACTED].");
}
