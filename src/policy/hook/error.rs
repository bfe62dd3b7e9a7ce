//! Why a hook has no verdict.

use crate::process::git;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the input: {0}")]
    Input(#[from] std::io::Error),
    #[error("the input is not the JSON of a tool call ({0})")]
    NotJson(#[from] serde_json::Error),
    #[error("the input has no `tool_name`")]
    NoTool,
    #[error("the input of `{0}` names no path or command")]
    NoAct(String),
    #[error(transparent)]
    Git(#[from] git::Error),
    #[error("there was no verdict within 5 seconds; split the act into smaller ones")]
    Slow,
    #[error("the hook has a bug")]
    Panic,
}
