//! Why `withdraw` stops.

use skillbake_files::disk;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Library(#[from] crate::error::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("there is no skill `{name}`; {hint}")]
    Unknown { name: String, hint: String },
    #[error("`{0}` is an agent, and only a skill can be withdrawn; delete the agent's file")]
    Agent(String),
    #[error("{0}; say why in one short line")]
    Reason(&'static str),
    #[error("the reason holds a credential, which every caller would be shown; leave it out")]
    Secret,
}
