//! What the entries of a source count on, and get only in a plugin that Claude Code has installed.

use std::collections::BTreeSet;

use skillbake_text::some_of;

use crate::library::plugin::{NEVER_RUN, first_user_setting};
use crate::parse::Library;

const MAX_NAMED: usize = 3;

/// A line for each kind of thing, however many plugins or entries have it.
pub fn notes(offered: &Library, chosen: &BTreeSet<usize>) -> Vec<String> {
    let entries = || chosen.iter().map(|at| &offered.entries[*at]);
    let mut notes = Vec::new();
    for (key, _, what) in NEVER_RUN {
        let plugins = entries().flat_map(|entry| &entry.around.plugins);
        let having = plugins.filter(|plugin| plugin.left_out.contains(&key));
        if let Some(names) = quoted(having.map(|plugin| plugin.name.as_str()).collect()) {
            notes.push(format!("left out: the {what} of {names}"));
        }
    }
    let needing = entries().filter(|entry| first_user_setting(entry.text()).is_some());
    if let Some(names) = quoted(needing.map(|entry| entry.name.as_str()).collect()) {
        notes.push(format!("`${{user_config.…}}` is not filled in, and is needed by {names}"));
    }
    notes
}

fn quoted(names: BTreeSet<&str>) -> Option<String> {
    let quoted = names.iter().map(|name| format!("`{name}`"));
    (!names.is_empty()).then(|| some_of(quoted, MAX_NAMED))
}
