//! A team's HTTP host, as `--url` names it.

use skillbake_catalog::clients::{host_url, is_in_the_clear};

use super::error::Error;

pub const USUAL_VARIABLE: &str = "SKILLBAKE_TOKEN";

pub struct Remote {
    pub url: String,
    /// The variable that holds the token. The token itself is never written.
    pub variable: Option<String>,
}

impl Remote {
    pub fn new(url: &str, variable: Option<&str>) -> Result<Self, Error> {
        let url = host_url(url).ok_or(Error::Url)?;
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        };
        if !variable.is_none_or(is_name) {
            return Err(Error::Variable);
        }
        Ok(Self { url, variable: variable.map(str::to_owned) })
    }

    /// Whether the token would cross a network in the clear.
    pub fn is_exposed(&self) -> bool {
        self.variable.is_some() && is_in_the_clear(&self.url)
    }
}
