//! Verifies tokens with one set of keys, and remembers those that passed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde_json::Value;
use skillbake_files::digest::Digest;
use skillbake_text::shorten;

use super::keys::Key;
use super::person;
use super::refusal::Refusal;
use super::settings::Settings;
use crate::call::view::View;
use crate::http::auth::holder::{Holder, Proof};

const MAX_REMEMBERED: usize = 50_000;
const MAX_NAME: usize = 200;
/// Another type, such as that of a logout token, is no access token.
const TYPES: [&str; 4] = ["jwt", "at+jwt", "application/jwt", "application/at+jwt"];

pub struct Verifier {
    settings: Arc<Settings>,
    served: View,
    keys: Vec<Key>,
    /// By the token's digest. A signature costs many times what a call does.
    passed: Mutex<HashMap<Digest, Arc<Holder>>>,
}

impl Verifier {
    pub(super) fn new(settings: Arc<Settings>, served: View, keys: Vec<Key>) -> Self {
        Self { settings, served, keys, passed: Mutex::default() }
    }

    /// Nothing, if these are the keys that it has.
    pub(super) fn with_other_keys(&self, keys: Vec<Key>) -> Option<Self> {
        if keys.len() == self.keys.len() && keys.iter().all(|key| self.has_key(key.digest)) {
            return None;
        }
        Some(Self::new(self.settings.clone(), self.served, keys))
    }

    pub(super) fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn has_key(&self, digest: Digest) -> bool {
        self.keys.iter().any(|key| key.digest == digest)
    }

    /// The holder of a token that has passed before, and may have expired since.
    pub fn remembered(&self, token: Digest) -> Option<Arc<Holder>> {
        self.passed().get(&token).cloned()
    }

    pub fn verify(&self, token: &str) -> Result<Arc<Holder>, Refusal> {
        let (claims, key) = self.claims(token)?;
        if person::is_id_token(&claims) {
            return Err(Refusal::Form);
        }
        let expires = claims["exp"].as_f64().and_then(|it| Timestamp::from_second(it as i64).ok());
        let subject = claims["sub"].as_str().filter(|subject| !subject.trim().is_empty());
        let expires = expires.ok_or(Refusal::Claim("exp".into()))?;
        let subject = subject.ok_or(Refusal::Claim("sub".into()))?;
        if expires <= Timestamp::now() {
            return Err(Refusal::Expired);
        }
        person::check_scopes(&claims, &self.settings)?;
        let holder = Arc::new(Holder {
            name: shorten(person::name(&claims), MAX_NAME).into(),
            subject: Some(shorten(subject, MAX_NAME).into()),
            view: person::view(&claims, &self.settings, self.served)?,
            expires: Some(expires),
            proof: Proof::IssuersKey(key),
        });
        let mut passed = self.passed();
        if passed.len() >= MAX_REMEMBERED {
            passed.clear();
        }
        passed.insert(Digest::of(token.as_bytes()), holder.clone());
        Ok(holder)
    }

    /// The claims, and the key that signed them.
    fn claims(&self, token: &str) -> Result<(Value, Digest), Refusal> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| Refusal::Form)?;
        let is_access_token =
            header.typ.as_ref().is_none_or(|it| TYPES.contains(&it.to_lowercase().as_str()));
        if !is_access_token || AlgorithmFamily::Hmac.algorithms().contains(&header.alg) {
            return Err(Refusal::Form);
        }
        let validation = self.validation(&header);
        for key in self.keys.iter().filter(|key| key.fits(&header)) {
            let error = match jsonwebtoken::decode(token, &key.decoding, &validation) {
                Ok(decoded) => return Ok((decoded.claims, key.digest)),
                Err(error) => error.into_kind(),
            };
            return Err(match error {
                ErrorKind::InvalidIssuer => Refusal::Issuer,
                ErrorKind::InvalidAudience => Refusal::Audience,
                ErrorKind::ImmatureSignature => Refusal::Early,
                ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim) => {
                    Refusal::Claim(claim)
                }
                ErrorKind::InvalidToken | ErrorKind::Base64(_) | ErrorKind::Json(_) => {
                    Refusal::Form
                }
                _ => continue,
            });
        }
        Err(if self.has_keys() { Refusal::Signature } else { Refusal::NoKeys })
    }

    /// A token may start a minute early, for a clock that is behind. Its end gets no such leeway,
    /// since a client answers an early refusal by getting the next token.
    fn validation(&self, header: &Header) -> Validation {
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.audience]);
        validation.set_required_spec_claims(&["iss", "aud"]);
        (validation.validate_nbf, validation.validate_exp) = (true, false);
        validation
    }

    fn passed(&self) -> MutexGuard<'_, HashMap<Digest, Arc<Holder>>> {
        self.passed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
