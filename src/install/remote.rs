//! A team's HTTP host, as `--url` names it.

use super::error::Error;

pub const USUAL_VARIABLE: &str = "SKILLBAKE_TOKEN";

pub struct Remote {
    pub url: String,
    /// The variable that holds the token. The token itself is never written.
    pub variable: Option<String>,
}

impl Remote {
    pub fn new(url: &str, variable: Option<&str>) -> Result<Self, Error> {
        let rest =
            url.strip_prefix("https://").or(url.strip_prefix("http://")).ok_or(Error::Url)?;
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        // A credential could stand before `@` or after `?`, and clients expand `$` and `{`.
        if host.is_empty() || url.contains(|c: char| c.is_whitespace() || "@?#${".contains(c)) {
            return Err(Error::Url);
        }
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        };
        if !variable.is_none_or(is_name) {
            return Err(Error::Variable);
        }
        let url = url.trim_end_matches('/');
        let url = if path.is_empty() { format!("{url}/mcp") } else { url.into() };
        Ok(Self { url, variable: variable.map(str::to_owned) })
    }

    /// Whether the token would cross a network in the clear.
    pub fn is_exposed(&self) -> bool {
        let Some(rest) = self.url.strip_prefix("http://") else { return false };
        let is_host = |host: &&str| {
            rest.strip_prefix(*host).is_some_and(|after| after.starts_with([':', '/']))
        };
        self.variable.is_some() && !["localhost", "127.0.0.1", "[::1]"].iter().any(is_host)
    }
}
