//! Reads an issuer's public keys from a JSON Web Key Set.

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use serde::Deserialize;
use serde_json::Value;
use skillbake_files::digest::Digest;
use skillbake_text::decode;

pub const MAX_KEYS_FILE: u64 = 1 << 20;

pub struct Key {
    pub digest: Digest,
    pub decoding: DecodingKey,
    id: Option<String>,
    /// The only one that it may be used with, if it names one.
    algorithm: Option<Algorithm>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoKeys {
    #[error("is not a JSON Web Key Set, which is an object with `keys`")]
    Form,
    #[error("has no public key for signatures by RSA, P-256, P-384 or Ed25519")]
    Unusable,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

/// Keys for other purposes, or of other kinds, are passed over.
pub fn read(content: &[u8]) -> Result<Vec<Key>, NoKeys> {
    let set: KeySet =
        serde_json::from_slice(&decode::readable(content)).map_err(|_| NoKeys::Form)?;
    let keys: Vec<_> = set.keys.iter().filter_map(Key::of).collect();
    if keys.is_empty() { Err(NoKeys::Unusable) } else { Ok(keys) }
}

impl Key {
    fn of(written: &Value) -> Option<Self> {
        let is_for_signatures = written.get("use").is_none_or(|purpose| purpose == "sig");
        let decoding = DecodingKey::from_jwk(&Jwk::deserialize(written).ok()?).ok()?;
        // Whoever can read a shared secret could sign with it.
        if !is_for_signatures || decoding.family() == AlgorithmFamily::Hmac {
            return None;
        }
        Some(Self {
            digest: Digest::of_json(written),
            decoding,
            id: written["kid"].as_str().map(String::from),
            algorithm: written.get("alg").map(Algorithm::deserialize).transpose().ok()?,
        })
    }

    /// Whether a token with this header may have been signed with it.
    pub fn fits(&self, header: &Header) -> bool {
        let is_named = header.kid.is_none() || self.id.is_none() || self.id == header.kid;
        is_named
            && self.decoding.family().algorithms().contains(&header.alg)
            && self.algorithm.is_none_or(|only| only == header.alg)
    }
}
