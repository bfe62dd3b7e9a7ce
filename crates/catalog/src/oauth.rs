//! What a client's config says, so that the client signs in at a host's issuer.

use serde::Serialize;
use serde_json::{Value, json};

/// An issuer wants each address registered that it sends people back to, so the clients that let
/// a config choose all get this port, and where they can, this address.
pub const CALLBACK_PORT: u16 = 33418;
/// The address at that port.
pub const CALLBACK: &str = "http://localhost:33418/callback";

/// The id under which an issuer knows a client. It is no secret.
#[derive(Clone, Serialize)]
pub struct ClientId(String);

/// Why a text is no [`ClientId`].
#[derive(Debug, thiserror::Error)]
#[error("give the client's id as the issuer shows it, with no space, quote, `$` or brace")]
pub struct BadClientId;

impl ClientId {
    /// The value of `oauth` in a server's entry for Claude Code.
    pub fn for_claude_code(&self) -> Value {
        json!({"clientId": self, "callbackPort": CALLBACK_PORT})
    }
}

impl std::str::FromStr for ClientId {
    type Err = BadClientId;

    /// Clients expand `$` and `{` in their configs.
    fn from_str(text: &str) -> Result<Self, BadClientId> {
        let is_allowed = |c: char| c.is_ascii_graphic() && !"\"'\\${}".contains(c);
        if text.is_empty() || !text.chars().all(is_allowed) {
            return Err(BadClientId);
        }
        Ok(Self(text.into()))
    }
}
