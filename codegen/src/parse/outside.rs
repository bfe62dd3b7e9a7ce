//! What the config and the registry say of each skill.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use serde_spanned::Spanned;

use super::registry;
use super::withdrawn::Withdrawn;
use crate::config::{Facts, folder_key};
use crate::discover::Setup;
use crate::library::content::{Content, Origin, join};

/// What is said of one skill outside its folder, and the file that says it.
#[derive(Clone, Copy, Default)]
pub struct Outside<'o> {
    pub config: Option<(&'o Facts, &'o Arc<Content>)>,
    /// The key of that `[skill."…"]`.
    pub table: Option<&'o str>,
    pub registry: Option<(&'o registry::Entry, &'o Arc<Content>)>,
}

/// Finds that by a skill's folder, and remembers what has been found.
pub struct Matcher<'m> {
    setup: &'m Setup,
    entries: &'m [registry::Entry],
    entry_of_folder: HashMap<String, &'m registry::Entry>,
    facts_of_folder: HashMap<String, (&'m Spanned<String>, &'m Facts)>,
    matched_paths: HashSet<&'m str>,
    unmatched_facts: HashSet<Range<usize>>,
}

impl<'m> Matcher<'m> {
    pub fn new(setup: &'m Setup, entries: &'m [registry::Entry]) -> Self {
        let mut entry_of_folder = HashMap::new();
        for entry in entries {
            for folder in registry::folders(&entry.facts.path, &setup.layers[0].name) {
                entry_of_folder.entry(folder).or_insert(entry);
            }
        }
        let tables = &setup.config.skill;
        Self {
            setup,
            entries,
            entry_of_folder,
            facts_of_folder: tables
                .iter()
                .map(|table| (folder_key(table.0.get_ref()), table))
                .collect(),
            matched_paths: HashSet::new(),
            unmatched_facts: tables.keys().map(Spanned::span).collect(),
        }
    }

    pub fn find(&mut self, Origin { layer, relative, .. }: &Origin) -> Outside<'m> {
        let mut outside = Outside::default();
        let qualified = folder_key(&join(self.setup.layers[*layer].qualifier(), relative));
        let named = self.facts_of_folder.get(&qualified).or(self.facts_of_folder.get(relative));
        if let Some(&(key, facts)) = named {
            self.unmatched_facts.remove(&key.span());
            outside.table = Some(key.get_ref());
            outside.config = self.setup.config_file.as_ref().map(|file| (facts, file));
        }
        if *layer == 0
            && let Some(&entry) = self.entry_of_folder.get(relative)
        {
            self.matched_paths.insert(&entry.facts.path);
            outside.registry = self.setup.registry.as_ref().map(|file| (entry, file));
        }
        outside
    }

    /// The registry's entries, by index, and the config's tables, by span, that nothing has found.
    /// Those of a withdrawn skill may outlast its folder.
    pub fn unmatched(mut self, withdrawn: &Withdrawn) -> (Vec<usize>, HashSet<Range<usize>>) {
        for key in self.setup.config.skill.keys() {
            if withdrawn.holds_written(key.get_ref()) {
                self.unmatched_facts.remove(&key.span());
            }
        }
        let is_unmatched = |at: &usize| {
            let path = &self.entries[*at].facts.path;
            let folders = || registry::folders(path, &self.setup.layers[0].name);
            !self.matched_paths.contains(path.as_str())
                && !folders().iter().any(|folder| withdrawn.holds(0, folder))
        };
        ((0..self.entries.len()).filter(is_unmatched).collect(), self.unmatched_facts)
    }
}
