//! Why `eval` stops.

use std::io;

use skillbake_files::disk;

use super::{case, process, store};
use crate::commands::build;
use crate::emit::SameHash;
use crate::library::calendar::BadEpoch;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no skill `{name}`; {hint}")]
    UnknownSkill { name: String, hint: String },
    #[error("only a user may invoke `{0}`, so no agent loads it and there is nothing to compare")]
    UserOnly(String),
    #[error(
        "{0}; beside a SKILL.md, write `evals/evals.json` with a list such as \
        [{{\"prompt\": \"Brew me some tea\", \"matches\": [\"80 °C\"]}}]"
    )]
    NoCases(String),
    #[error("there is no program `{0}`; install it, or put it on the PATH")]
    NoProgram(String),
    #[error(
        "`{0}` does not list its MCP servers, so they cannot be kept out of the runs; update it, and see that it starts: {1}"
    )]
    NoServerList(String, String),
    #[error("the server under test does not run on this machine: {0}")]
    Server(String),
    #[error("cannot use the temporary folder: {0}")]
    Scratch(#[source] io::Error),
    #[error(transparent)]
    Case(#[from] case::Error),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    Process(#[from] process::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error(transparent)]
    Build(#[from] build::Error),
    #[error(transparent)]
    SameHash(#[from] SameHash),
    #[error(transparent)]
    Date(#[from] BadEpoch),
}
