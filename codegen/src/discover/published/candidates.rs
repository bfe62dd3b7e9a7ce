//! The skills that a walk found, by every path that leads to them.

use std::collections::{BTreeMap, HashMap};

use super::place::{self, Place};
use crate::discover::{Alias, Folder, Unpublished};
use crate::library::content::{ancestors, below, join};
use crate::library::flag;
use crate::syntax::frontmatter::Frontmatter;

const INTERNAL: &str = "internal";

pub struct Candidates<'c> {
    skills: &'c [Folder],
    by_path: BTreeMap<String, usize>,
}

/// A skill's index, and its path from some folder above it.
pub type Candidate<'c> = (usize, &'c str);

/// What `sift` judges a candidate by.
struct Placed<'p> {
    at: usize,
    path: &'p str,
    name: String,
    place: Place,
}

impl<'c> Candidates<'c> {
    pub fn new(skills: &'c [Folder], aliases: &[Alias]) -> Self {
        let mut links = HashMap::<_, Vec<_>>::new();
        for alias in aliases {
            links.entry(alias.real.as_str()).or_default().push(&alias.link);
        }
        let mut by_path = BTreeMap::new();
        for (at, skill) in skills.iter().enumerate() {
            let path = &skill.origin.relative;
            by_path.insert(path.clone(), at);
            for real in ancestors(path) {
                let inside = below(path, real).unwrap_or_default();
                for link in links.get(real).into_iter().flatten() {
                    by_path.insert(join(link, inside).trim_end_matches('/').into(), at);
                }
            }
        }
        Self { skills, by_path }
    }

    pub fn at(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// The skill at a folder, and those below it.
    pub fn under(&self, folder: &str) -> Vec<Candidate<'_>> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let inside = self.by_path.range(start.clone()..);
        let inside = inside.map_while(|(path, at)| Some((*at, path.strip_prefix(&start)?)));
        let own = if folder.is_empty() { None } else { self.at(folder) };
        own.map(|at| (at, "")).into_iter().chain(inside).collect()
    }

    pub fn name(&self, at: usize) -> String {
        self.skills[at].likely_names().next().unwrap_or_default()
    }

    pub fn is_internal(&self, at: usize) -> bool {
        let text = self.skills[at].text();
        let is_key = |at: usize| {
            text[at + INTERNAL.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
        };
        if !memchr::memmem::find_iter(text.as_bytes(), INTERNAL).any(is_key) {
            return false;
        }
        let fields = Frontmatter::parse(text).unwrap_or_default().fields;
        let mark = fields.get("metadata").and_then(|metadata| metadata.get(INTERNAL));
        mark.and_then(flag::of) == Some(true)
    }

    /// Judges the skills of one folder by where they lie in it. `has_better` says that a manifest
    /// publishes others.
    pub fn sift(
        &self,
        members: &[Candidate],
        has_better: bool,
    ) -> Vec<(usize, Option<Unpublished>)> {
        let has_better = has_better || members.iter().any(|(_, path)| place::is_usual(path));
        let mut placed = Vec::new();
        for &(at, path) in members {
            placed.push(Placed { at, path, name: self.name(at), place: Place::of(path) });
        }
        let mut originals = HashMap::new();
        for Placed { name, place, .. } in &placed {
            let best = originals.entry(name).or_insert(*place);
            *best = (*best).min(*place);
        }
        let judge = |Placed { at, path, name, place }: &Placed<'_>| {
            let is_copy = originals[name] < *place;
            let is_aside = has_better && *place > Place::Plain && !place::is_usual(path);
            let reason = match place {
                _ if !is_copy && !is_aside => None,
                Place::Usual | Place::Plain => Some(Unpublished::Copy),
                Place::Hidden | Place::Mirror(_) => Some(Unpublished::Hidden),
                Place::Sample => Some(Unpublished::Sample),
                Place::Translation => Some(Unpublished::Translation),
            };
            (*at, reason)
        };
        placed.iter().map(judge).collect()
    }
}
