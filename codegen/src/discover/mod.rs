//! Finds a library's files and reads them. No later stage touches the disk.

mod admit;
pub mod checkout;
mod exclude;
mod found;

mod modes;
mod pointer;

mod reader;

mod gitignore;
mod loose;
mod model;

mod listing;
mod manifests;

mod shared;

mod plugins;

mod added;
mod agents;
mod branch;
mod licences;
mod setup;
mod walk;

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

pub use added::Trial;
use exclude::Excludes;
pub use found::{Alias, Flaw, Folder, Found, Member};
pub use licences::FROM_ABOVE as LICENCE_FROM_ABOVE;
pub use model::Model;
pub use setup::{Layer, REGISTRY, Setup};
#[cfg(feature = "cli")]
pub use {admit::is_licence, manifests::summary as plugin_list};

use crate::config::Invalid;
use crate::library::content::Content;
use crate::library::glob;
use crate::library::rule::Rule;
use crate::library::selection::Selection;

/// Everything that was read.
pub struct Discovered {
    pub setup: Setup,
    pub found: Found,
    pub secret_table: Vec<u8>,
    /// The patterns that matched nothing, by their place in the config's and then the command's.
    pub unused_excludes: Vec<usize>,
}

/// Why there is no library to check.
#[derive(thiserror::Error, Debug)]
pub enum Error {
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

/// `rules` are those that the config may name.
pub fn discover(
    selection: &Selection,
    rules: &[&Rule],
    trials: &[Trial],
) -> Result<Discovered, Error> {
    let setup = Setup::read(selection, rules, trials)?;
    let config = &setup.config;
    let patterns = config.exclude.iter().map(|glob| glob.get_ref()).chain(&selection.exclude);
    let exclude = Excludes::new(&Vec::from_iter(patterns.map(String::as_str)))?;
    let (table, mut found) = rayon::join(
        || skillbake_secrets::build_table(&config.secret_formats()),
        || walk::read_layers(&setup, &exclude, selection),
    );
    let secret_table = table.map_err(|error| match &setup.config_file {
        Some(file) => Error::Config { file: file.clone(), fault: config.blame_format(&error) },
        None => Error::Scanner(error),
    })?;
    if let Some(folder) = &setup.agents {
        let mut named = agents::read_folder(folder, &setup, &exclude);
        // A plugin's agents may be those that the config names.
        let known: HashSet<_> =
            found.agents.iter().map(|agent| agent.origin.disk.clone()).collect();
        named.agents.retain(|agent| !known.contains(&agent.origin.disk));
        found.append(named);
    }
    Ok(Discovered { setup, found, secret_table, unused_excludes: exclude.unused() })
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
