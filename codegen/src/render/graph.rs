//! Which entries need which.

use crate::parse::Library;
use crate::parse::entry::Entry;

/// The skills that a skill needs, each once, in the order written.
pub fn dependencies(skill: &Entry) -> Vec<usize> {
    let mut seen = std::collections::HashSet::new();
    skill
        .references()
        .filter_map(|reference| reference.target)
        .filter(|at| seen.insert(*at))
        .collect()
}

/// For each entry, the entries that need it.
pub fn dependants(library: &Library) -> Vec<Vec<usize>> {
    let mut dependants = vec![Vec::new(); library.entries.len()];
    for (at, skill) in library.entries.iter().enumerate() {
        dependencies(skill).into_iter().for_each(|needed| dependants[needed].push(at));
    }
    dependants
}
