//! What a call costs by the credential that it comes with.

use std::path::Path;
use std::process::Command;

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::json;
use skillbake_files::digest::Digest;

use crate::bench::Bench;
use crate::crowd::{ask, connect, message, post, token};
use crate::library::MEASURED;
use crate::load::{Running, free_port};
use crate::measure::{median, seconds, shown};
use crate::serving::skill_call;

const ROUNDS: usize = 200;
const CALLS: usize = 100;
const ISSUER: &str = "https://id.example.com";
/// What stands before an Ed25519 seed in PKCS #8.
const PKCS8: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

pub fn credentials(bench: &Bench) {
    let server = bench.server(&bench.library(44), &["--http"]);
    let keys = bench.folder.join("keys.json");
    let signed = access_token(&keys);
    let start = |tokens: usize| {
        let file = bench.folder.join(format!("tokens-{tokens}"));
        let others = (1..tokens).map(|n| format!("user-{n} {}\n", Digest::of(&n.to_le_bytes())));
        std::fs::write(&file, others.collect::<String>()).unwrap();
        let (own, port) = (token(&server, &file, "measured"), free_port());
        let mut command = Command::new(&server);
        command.args(["serve", "--http", &port.to_string(), "--tokens"]).arg(file);
        command.args(["--issuer", ISSUER, "--audience", "skills", "--jwks"]).arg(&keys);
        (Running::start(&mut command, port), port, own)
    };
    let ((_few, few, of_few), (_many, many, of_many)) = (start(10), start(10_000));
    let ways = [
        ("One of 10 static tokens".to_owned(), few, &of_few),
        ("One of 10,000".to_owned(), many, &of_many),
        (format!("Signed in, with a token of {} bytes", signed.len()), few, &signed),
    ];
    let body = message("tools/call", skill_call()).to_string();
    let mut times = ways.each_ref().map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for ((_, port, token), times) in ways.iter().zip(&mut times) {
            let (mut stream, call) = (connect(*port), post(token, &body));
            let mut once = || assert!(ask(&mut stream, &call).contains(MEASURED));
            times.extend((0..CALLS).map(|_| seconds(&mut once)));
        }
    }
    let times = times.map(median);
    println!("| A call at `/mcp` | Median | Ratio |\n|---|--:|--:|");
    for ((name, ..), time) in ways.iter().zip(times) {
        println!("| {name} | {} | {:.2} |", shown(time), time / times[0]);
    }
}

/// A token with as many groups as a company's have. The issuer's key is written to `keys`.
fn access_token(keys: &Path) -> String {
    let key = EncodingKey::from_ed_der(&[PKCS8, &Digest::of(b"benchmark").0].concat());
    let public = Jwk::from_encoding_key(&key, Algorithm::EdDSA).unwrap();
    std::fs::write(keys, json!({"keys": [public]}).to_string()).unwrap();
    let groups = Vec::from_iter((0..20u8).map(|n| Digest::of(&[n]).hex()[..36].to_owned()));
    let exp = jiff::Timestamp::now().as_second() + 3600;
    let claims = json!({"iss": ISSUER, "aud": "skills", "sub": "id", "email": "ann@example.com", "groups": groups, "exp": exp});
    jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), &claims, &key).unwrap()
}
