//! Why there is no library to check.

use std::io;
use std::sync::Arc;

use crate::config::Invalid;
use crate::library::content::Content;
use crate::library::glob;

#[derive(thiserror::Error, Debug)]
pub enum Error {
    #[error(transparent)]
    Evals(#[from] crate::library::evals::Unreadable),
    #[error("{}", fault.message)]
    Config { file: Arc<Content>, fault: Invalid },
    #[error("no library was named")]
    NoFolderNamed,
    #[error("{0}{help}", help = .0.help())]
    Folder(#[from] BadFolder),
    #[error("cannot read `{path}`: {cause}")]
    Unreadable { path: String, cause: String },
    #[error("`{path}` is over its limit of {} MiB; is it the right file?", limit >> 20)]
    TooLarge { path: String, limit: u64 },
    #[error("--exclude: {0}")]
    Exclude(#[from] glob::Error),
    #[error(transparent)]
    Scanner(skillbake_secrets::TableError),
}

/// Why a path is no layer's root.
#[derive(Debug, thiserror::Error)]
pub enum BadFolder {
    #[error("`{0}` is a file")]
    IsFile(String),
    #[error("there is no folder `{0}`")]
    Missing(String),
    #[error("cannot open `{0}`: {1}")]
    Closed(String, #[source] io::Error),
}

impl BadFolder {
    /// For a folder that was named on the command line.
    fn help(&self) -> &'static str {
        match self {
            Self::IsFile(_) => "; name the folder that holds it",
            Self::Missing(_) => {
                "; name the folder of your skills, or start one with `skillbake init`"
            }
            Self::Closed(..) => "",
        }
    }
}
