//! What the operator says of the issuer and its tokens.

use std::path::PathBuf;

use axum::http::Uri;
use skillbake_catalog::clients::is_in_the_clear;
use skillbake_catalog::oauth::ClientId;

pub struct Settings {
    /// Exactly as its tokens have it in `iss`.
    pub issuer: String,
    pub audience: String,
    /// The issuer's keys, for a host that cannot reach it.
    pub keys_file: Option<PathBuf>,
    pub groups_claim: String,
    /// What clients ask for, and a token must have.
    pub scopes: Vec<String>,
    /// The client that the page and its configs sign in as.
    pub client_id: Option<ClientId>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadSetting {
    #[error(
        "--issuer takes an https:// address with no credential or query, as the tokens have it in `iss`; only loopback may have http://"
    )]
    Issuer,
    #[error("--audience is empty; give the value that this host's tokens have in `aud`")]
    Audience,
    #[error("--require-scope takes one scope, with no space or quote in it; repeat it for more")]
    Scope,
}

impl Settings {
    pub fn validate(&self) -> Result<(), BadSetting> {
        if secure_origin(&self.issuer).is_none() || self.issuer.contains(['?', '#']) {
            return Err(BadSetting::Issuer);
        }
        if self.audience.trim().is_empty() {
            return Err(BadSetting::Audience);
        }
        let is_allowed = |c: char| c.is_ascii_graphic() && c != '"' && c != '\\';
        if self.scopes.iter().any(|scope| scope.is_empty() || !scope.chars().all(is_allowed)) {
            return Err(BadSetting::Scope);
        }
        Ok(())
    }
}

/// The scheme, host and port of an address, if nobody on the network can change what it serves.
pub fn secure_origin(address: &str) -> Option<String> {
    let parsed: Uri = address.parse().ok()?;
    let (scheme, authority) = (parsed.scheme_str()?, parsed.authority()?.as_str());
    let origin = format!("{scheme}://{authority}");
    let is_plain = authority.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:[]".contains(c));
    let is_secure = ["http", "https"].contains(&scheme) && !is_in_the_clear(&format!("{origin}/"));
    if is_plain && is_secure { Some(origin) } else { None }
}
