//! A team's HTTP host, as `--url` names it.

use skillbake_catalog::clients::{host_url, is_in_the_clear};
use skillbake_catalog::oauth::ClientId;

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
