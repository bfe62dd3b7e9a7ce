//! Finds a library's files and reads them. No later stage touches the disk.

mod admit;
mod agents;
mod branch;
mod found;
mod listing;
mod reader;
mod setup;
mod walk;

use std::io;
use std::sync::Arc;

use skillbake_tables::secrets;

use crate::config::Invalid;
use crate::glob::{self, Globs};
use crate::rule::Rule;
use crate::selection::Selection;
use crate::source::Source;
pub use found::{Alias, Flaw, Folder, Found, Member};
pub use setup::{Layer, REGISTRY, Setup};

/// Everything that was read.
pub struct Sources {
    pub setup: Setup,
    pub found: Found,
    pub secret_table: Vec<u8>,
}

/// Why there is no library to check.
#[derive(thiserror::Error, Debug)]
pub enum Error {
    #[error("{}", fault.message)]
    Config { file: Arc<Source>, fault: Invalid },
    #[error("no library was named")]
    NoFolderNamed,
    #[error("{0}{help}", help = .0.help())]
    Folder(#[from] BadFolder),
    #[error("cannot read `{path}`: {cause}")]
    Unreadable { path: String, cause: String },
    #[error("`{0}` is larger than 64 MiB; is it the right file?")]
    TooLarge(String),
    #[error("--exclude: {0}")]
    Exclude(#[from] glob::Error),
    #[error(transparent)]
    Scanner(secrets::TableError),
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

/// `rules` are those that the config may name.
pub fn discover(selection: &Selection, rules: &[&Rule]) -> Result<Sources, Error> {
    let setup = Setup::read(selection, rules)?;
    let config = &setup.config;
    let patterns = config.exclude.iter().map(|glob| glob.get_ref()).chain(&selection.exclude);
    let exclude = Globs::anywhere(patterns)?;
    let (table, mut found) = rayon::join(
        || secrets::build_table(&config.secret_formats()),
        || walk::read_layers(&setup, &exclude, selection),
    );
    let secret_table = table.map_err(|error| match &setup.config_file {
        Some(file) => Error::Config { file: file.clone(), fault: config.blame_format(&error) },
        None => Error::Scanner(error),
    })?;
    if let Some(folder) = &setup.agents {
        found.append(agents::read_folder(folder, &setup.layers[0].root, &exclude));
    }
    Ok(Sources { setup, found, secret_table })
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
