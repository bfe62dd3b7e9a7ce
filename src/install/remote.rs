//! A team's HTTP host, as `--url` names it.

use serde_json::Value;
use skillbake_catalog::clients::{host_url, is_in_the_clear};
use skillbake_catalog::oauth::{CALLBACK, CALLBACK_PORT, ClientId};

use super::error::Error;

pub const USUAL_VARIABLE: &str = "SKILLBAKE_TOKEN";

pub struct Remote {
    pub url: String,
    pub access: Access,
}

/// How a client gets in.
#[derive(Clone)]
pub enum Access {
    /// With no credential, or by registering itself at the issuer that the host names.
    AsAsked,
    /// With the token in this variable. The token itself is never written.
    Token(String),
    /// By signing in as a client that the issuer knows.
    Client(ClientId),
}

impl Remote {
    pub fn new(url: &str, access: Access) -> Result<Self, Error> {
        let url = host_url(url).ok_or(Error::Url)?;
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        };
        if matches!(&access, Access::Token(variable) if !is_name(variable)) {
            return Err(Error::Variable);
        }
        Ok(Self { url, access })
    }

    /// Whether a token would cross a network in the clear.
    pub fn is_exposed(&self) -> bool {
        !matches!(self.access, Access::AsAsked) && is_in_the_clear(&self.url)
    }
}

/// Whether an entry has a client's id in one of the forms that `install` writes.
pub fn has_our_client_id(entry: &Value) -> bool {
    let is_only_key =
        |table: &Value, key: &str| table.as_object().is_some_and(|it| it.keys().eq([key]));
    let (oauth, auth) = (&entry["oauth"], &entry["auth"]);
    oauth["redirectUri"] == CALLBACK
        || [&oauth["callbackPort"], &oauth["callback_port"], &auth["redirectPort"]]
            .iter()
            .any(|it| **it == CALLBACK_PORT)
        || is_only_key(oauth, "clientId")
        || is_only_key(oauth, "client_id")
        || is_only_key(auth, "CLIENT_ID")
}
