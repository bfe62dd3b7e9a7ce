//! Keeps a licence that the config states from passing on to terms that an update brings.

use std::collections::HashMap;

use toml_edit::{DocumentMut, value};

use crate::parse::Library;
use crate::parse::claim::Claim;

/// The config with each such licence tied to the terms that it was stated for, if there is any
/// that the lock file does not tie already.
pub fn pinned_config(before: &Library, after: &Library) -> Option<String> {
    let earlier: HashMap<_, _> = claims(before).collect();
    let mut config: DocumentMut = before.setup.config_file.as_ref()?.text()?.parse().ok()?;
    let mut is_changed = false;
    for (key @ (table, _), claim) in claims(after) {
        let Some(old) = earlier.get(&key) else { continue };
        if claim.statement.terms != old.statement.terms {
            config["skill"][table]["license-terms"] = value(&old.statement.terms);
            is_changed = true;
        }
    }
    is_changed.then(|| config.to_string())
}

/// By the key of the table, and the layer of the entry.
fn claims(library: &Library) -> impl Iterator<Item = ((&str, &str), &Claim)> {
    library.entries.iter().filter_map(|entry| {
        let claim = entry.claim.as_ref()?;
        let layer = &library.setup.layers[entry.origin.layer];
        Some(((claim.statement.table.as_deref()?, layer.name.as_str()), claim))
    })
}
