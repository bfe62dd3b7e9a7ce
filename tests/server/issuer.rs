//! An issuer on loopback that only publishes its keys, and the tokens that a test signs with them.

use std::io::{BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use skillbake_files::digest::Digest;

use crate::host::read_head;

pub const AUDIENCE: &str = "skills-api";
/// What stands before an Ed25519 seed in PKCS #8.
const PKCS8: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

pub struct Issuer {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// The names of its keys. With none, it answers 503.
    pub keys: Vec<&'static str>,
    pub fetches: usize,
}

impl Issuer {
    pub fn start(keys: &[&'static str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/realm", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { keys: keys.into(), fetches: 0 }));
        let issuer = Self { url: url.clone(), state: state.clone() };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head = read_head(&mut BufReader::new(&stream));
                let mut state = state.lock().unwrap();
                let (status, body) = match head.split(' ').nth(1).unwrap_or_default() {
                    _ if state.keys.is_empty() => (503, String::new()),
                    "/realm/.well-known/openid-configuration" => {
                        (200, json!({"issuer": url, "jwks_uri": format!("{url}/keys")}).to_string())
                    }
                    "/realm/keys" => {
                        state.fetches += 1;
                        (200, key_set(&state.keys))
                    }
                    _ => (404, String::new()),
                };
                let length = body.len();
                let _ =
                    write!(stream, "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\n\r\n{body}");
            }
        });
        issuer
    }

    pub fn publish(&self, keys: &[&'static str]) {
        self.state.lock().unwrap().keys = keys.into();
    }

    pub fn options(&self) -> [&str; 4] {
        ["--issuer", &self.url, "--audience", AUDIENCE]
    }

    /// A good token's claims, with these changes. `null` takes a claim out.
    pub fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({"iss": self.url, "aud": AUDIENCE, "sub": "id-7", "email": "ann@example.com", "exp": now() + 600});
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        claims
    }

    /// The header with such a token.
    pub fn bearer(&self, key: &str, changes: Value) -> String {
        let header = Header { kid: Some(key.into()), ..Header::new(Algorithm::EdDSA) };
        bearer(&header, &self.claims(changes), &private_key(key))
    }
}

pub fn bearer(header: &Header, claims: &Value, key: &EncodingKey) -> String {
    format!("Authorization: Bearer {}\r\n", jsonwebtoken::encode(header, claims, key).unwrap())
}

pub fn private_key(name: &str) -> EncodingKey {
    EncodingKey::from_ed_der(&[PKCS8, &Digest::of(name.as_bytes()).0].concat())
}

pub fn key_set(names: &[&str]) -> String {
    let public = |name: &&str| {
        let mut key = json!(Jwk::from_encoding_key(&private_key(name), Algorithm::EdDSA).unwrap());
        key["kid"] = json!(name);
        key
    };
    json!({"keys": Value::from_iter(names.iter().map(public))}).to_string()
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
