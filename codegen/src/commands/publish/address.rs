//! The addresses that a published tree may name: its own, and a team's host.

use serde_json::{Value, json};
use skillbake_catalog::clients::{host_url, is_in_the_clear};

/// Where people's clients find the marketplace.
#[derive(Clone)]
pub enum Repository {
    GitHub(String),
    Git(String),
    Folder(String),
}

/// The MCP endpoint of a team's HTTP host.
#[derive(Clone)]
pub struct Host(pub(super) String);

#[derive(Debug, thiserror::Error)]
pub enum BadAddress {
    #[error("give OWNER/REPO, a git URL that holds no credential, or a folder's absolute path")]
    Repository,
    #[error("give an https:// address that holds no credential; only loopback may have http://")]
    Host,
}

impl Repository {
    pub fn as_str(&self) -> &str {
        let (Self::GitHub(text) | Self::Git(text) | Self::Folder(text)) = self;
        text
    }

    /// As the clients' managed settings have it.
    pub(super) fn source(&self) -> Value {
        match self {
            Self::GitHub(repo) => json!({"source": "github", "repo": repo}),
            Self::Git(url) => json!({"source": "git", "url": url}),
            Self::Folder(path) => json!({"source": "directory", "path": path}),
        }
    }
}

impl std::str::FromStr for Repository {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let is_name = |part: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
            !part.trim_matches('.').is_empty() && part.chars().all(is_allowed)
        };
        let has_drive = matches!(text.as_bytes(), [_, b':', b'/' | b'\\', ..]);
        if text.starts_with(['/', '\\']) || has_drive {
            return Ok(Self::Folder(text.into()));
        }
        if text.split_once('/').is_some_and(|(owner, repo)| is_name(owner) && is_name(repo)) {
            return Ok(Self::GitHub(text.into()));
        }
        // Over HTTP, even a lone user name may be a token.
        let after_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
        let user = after_scheme.split_once('@').map(|(user, _)| user);
        let has_credential = user.is_some_and(|user| text.starts_with("http") || !is_name(user));
        if !text.contains(':') || has_credential || text.contains('?') {
            return Err(BadAddress::Repository);
        }
        Ok(Self::Git(text.into()))
    }
}

impl std::str::FromStr for Host {
    type Err = BadAddress;

    /// Agent Plugins allows plain HTTP on loopback alone.
    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let url = host_url(text).ok_or(BadAddress::Host)?;
        if is_in_the_clear(&url) {
            return Err(BadAddress::Host);
        }
        Ok(Self(url))
    }
}
