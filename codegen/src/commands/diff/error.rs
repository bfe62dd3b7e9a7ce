//! Why two libraries cannot be compared.

use skillbake_catalog::lock;
use skillbake_files::disk;

use crate::commands::{git, import};

/// Why a side cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is no file or folder, and no revision of this git repository")]
    Unknown(String),
    #[error("neither revision has a library at `{0}`; name its folder with --library")]
    NoLibrary(String),
    #[error("`{0}` is no server, bundle or lock file")]
    OtherFile(String),
    #[error("the content of `{0}` is not what was compiled; do not run it, and get a new copy")]
    Damaged(String),
    #[error("cannot use `{0}`: {1}; {help}", help = .1.help())]
    Lock(String, #[source] lock::Error),
    #[error("{}", .0.without_label())]
    Library(#[from] crate::error::Error),
    #[error(transparent)]
    Bundle(#[from] import::Error),
    #[error(transparent)]
    Git(#[from] git::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}
