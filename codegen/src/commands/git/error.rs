//! Why git did not give what it was asked for.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git ({0}); install it, and put it on the PATH")]
    Start(#[source] io::Error),
    #[error("cannot make a temporary folder for git: {0}")]
    Folder(#[source] io::Error),
    #[error("{0}")]
    Failed(String),
    #[error("`{0}` is no branch, tag or commit there")]
    NoRevision(String),
    #[error("git did not give a file's content: {0}")]
    Object(#[source] io::Error),
}
