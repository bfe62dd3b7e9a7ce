//! Finds a library's files and reads them. No later stage touches the disk, but for the cache of
//! vectors.

mod admit;
pub mod checkout;
mod error;
mod exclude;
mod found;
mod layer;

mod modes;
mod pointer;

mod reader;

mod added;
mod gitignore;
mod loose;
mod model;
mod published;

mod listing;
mod plugins;
mod setup;

mod agents;
mod walk;

use std::collections::HashSet;

pub use added::Trial;
pub use error::Error;
use exclude::Excludes;
pub use found::{Alias, Flaw, Folder, Found, Member, PassedOver, Unpublished};
pub use layer::Layer;
pub use model::Model;
pub use setup::{REGISTRY, Setup};
pub use walk::licences::FROM_ABOVE as LICENCE_FROM_ABOVE;
#[cfg(feature = "cli")]
pub use {admit::is_licence, plugins::manifests::summary as plugin_list};

use crate::library::rule::Rule;
use crate::library::secret_table::{self, SecretTable};
use crate::library::selection::Selection;
use crate::library::upstream::Upstream;

/// Everything that was read.
pub struct Discovered {
    pub setup: Setup,
    pub found: Found,
    pub secret_table: SecretTable,
    /// The indexes of the patterns that matched nothing. The config's come before `--exclude`'s.
    pub unused_excludes: Vec<usize>,
}

/// `rules` are those that the config may name. With `asked`, the folder is a source that was just
/// fetched.
pub fn discover(
    selection: &Selection,
    rules: &[&Rule],
    trials: &[Trial],
    asked: Option<&Upstream>,
) -> Result<Discovered, Error> {
    let setup = Setup::read(selection, rules, trials)?;
    let config = &setup.config;
    let patterns = config.exclude.iter().map(|glob| glob.get_ref()).chain(&selection.exclude);
    let exclude = Excludes::new(&Vec::from_iter(patterns.map(String::as_str)))?;
    if let Some(model) = &setup.model {
        // Hashing the weights takes longer than the walk, and a file remembers its digest.
        let weights = model.weights.clone();
        rayon::spawn(move || _ = weights.digest());
    }
    let prepare = || secret_table::with(&config.secret_formats());
    let (table, mut found) =
        rayon::join(prepare, || walk::read_layers(&setup, &exclude, selection, asked));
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
