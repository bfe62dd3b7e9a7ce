//! Merges the skills whose files are the same, so that each is served once.

use std::collections::{HashMap, HashSet};

use super::entry::Entry;
use super::index::Redirect;
use crate::library::content::{Origin, ancestors};
use crate::library::diagnostic::LeftOut;

#[derive(Default)]
pub struct Merged {
    /// Each holds its copies.
    pub originals: Vec<Entry>,
    /// From each copy to its original.
    pub redirects: Vec<Redirect>,
    pub left_out: Vec<LeftOut>,
}

/// What two skills must share to be copies.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'e> {
    /// Unless it is only the folder's. Copies that the config names apart stay apart.
    name: Option<&'e str>,
    is_one_file: bool,
    files: Vec<Compared<'e>>,
}

pub fn merge(mut skills: Vec<Entry>) -> Merged {
    // A copy inside another skill never stands for one that has a place of its own.
    let folders: HashSet<_> =
        skills.iter().map(|skill| (skill.origin.layer, skill.origin.relative.clone())).collect();
    let is_nested = |origin: &Origin| {
        ancestors(&origin.relative)
            .skip(1)
            .any(|folder| folders.contains(&(origin.layer, folder.into())))
    };
    skills.sort_by_cached_key(|skill| (skill.origin.layer, is_nested(&skill.origin)));

    // The groups of copies are numbered in the order in which their originals come.
    let mut numbers = HashMap::with_capacity(skills.len());
    let mut groups = Vec::new();
    for skill in &skills {
        let next = numbers.len();
        groups.push(*numbers.entry(Identity::of(skill)).or_insert(next));
    }

    let mut merged = Merged::default();
    for (skill, group) in skills.into_iter().zip(groups) {
        let Some(original) = merged.originals.get_mut(group) else {
            merged.originals.push(skill);
            continue;
        };
        let reason = format!("a copy of `{}`", original.origin.shown);
        merged.left_out.push(LeftOut { path: skill.origin.shown.clone(), reason });
        merged.redirects.push(Redirect { from: skill.origin.clone(), to: original.origin.clone() });
        original.copies.push(skill);
    }
    merged
}

impl<'e> Identity<'e> {
    fn of(skill: &'e Entry) -> Self {
        let is_one_file = skill.around.is_one_file;
        let is_named = skill.declared.is_some() || is_one_file;
        let files = skill.members().map(|file| Compared(&file.path, file.content.bytes()));
        Self { name: is_named.then_some(skill.name.as_str()), is_one_file, files: files.collect() }
    }
}

/// A file as a key that is compared whole, but hashed only by its ends.
#[derive(PartialEq, Eq)]
struct Compared<'f>(&'f str, &'f [u8]);

impl std::hash::Hash for Compared<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        const END: usize = 96;

        let (bytes, end) = (self.1, self.1.len().min(END));
        (bytes.len(), &bytes[..end], &bytes[bytes.len() - end..]).hash(state);
    }
}
