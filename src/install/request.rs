//! What `install` is asked to do, and what it says as it works.

use super::prompt_hook::PromptHook;
use crate::clients::{Client, Scope};

/// What is asked for.
pub struct Request {
    pub client: Client,
    pub scope: Option<Scope>,
    pub with_hook: bool,
    /// The entry's prompt hook, if the client has such hooks.
    pub prompt_hook: Option<PromptHook>,
    /// Without this, a prompt hook that is there is taken out.
    pub suggests: bool,
    pub action: Action,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Add,
    Remove,
    /// Say what would be added, and write nothing.
    Show,
}

/// What there is to tell the user, as it happens.
pub enum Message {
    Result(String),
    Note(String),
}
