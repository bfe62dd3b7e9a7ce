//! Gives each skill a name of its own.

use std::collections::{HashMap, HashSet};

use skillbake_catalog::names;

use super::entry::Entry;
use super::index::{Index, Redirect};
use super::qualify::Rank;
use super::withdrawn::Withdrawn;
use super::{copies, qualify};
use crate::discover::{Alias, Setup};
use crate::library::content::{Origin, Place};
use crate::library::diagnostic::LeftOut;
use crate::library::name::slug;

/// The entries under their final names.
pub struct Settled {
    /// The skills by name, then the agents by name.
    pub entries: Vec<Entry>,
    pub index: Index,
    pub clashes: Vec<Clash>,
    pub copies: Vec<LeftOut>,
    /// The folders of the skills that were taken out as withdrawn, with their copies'.
    pub withdrawn: Vec<Origin>,
}

/// Two claims to one name.
pub struct Clash {
    pub kind: ClashKind,
    pub name: String,
    /// The claim that lost.
    pub place: Place,
    /// The folder of the skill that made that claim.
    pub loser: Origin,
    /// The folder of the skill that has the name, unless a built-in tool has it.
    pub winner: Option<Origin>,
    /// The name that the loser got, unless it is left out.
    pub renamed: Option<String>,
}

#[derive(PartialEq)]
pub enum ClashKind {
    /// Both declare it, in one layer.
    Duplicate,
    /// A higher layer has it.
    Shadowed,
    /// The loser's name was derived, or is a built-in tool's.
    Collision,
}

/// Merges copies, drops shadowed skills, renames what collides, sorts by name, and resolves
/// every reference.
pub fn settle(
    written: Vec<Entry>,
    setup: &Setup,
    aliases: &[Alias],
    withdrawn: &Withdrawn,
) -> Settled {
    let copies::Merged { originals: mut skills, mut redirects, left_out } = copies::merge(written);
    qualify::rename(&mut skills);
    skills.sort_by_cached_key(|skill| {
        // A name that an entry chose comes before one that it was given.
        let is_renamed = skill.name != skill.own_name;
        (is_renamed, Rank::of(skill))
    });

    let wanted: HashSet<String> = skills.iter().map(|skill| skill.name.clone()).collect();
    // The folder of the skill that has each name. A built-in tool has none.
    let mut taken: HashMap<String, Option<Origin>> =
        names::BUILT_IN.iter().map(|name| (names::canonical(name), None)).collect();
    let (mut entries, mut clashes, mut shadowed) = (Vec::new(), Vec::new(), Vec::new());
    for mut skill in skills {
        if let Some(winner) = taken.get(&skill.name) {
            let is_free = |name: &String| !taken.contains_key(name) && !wanted.contains(name);
            let clash = Clash::of(&skill, winner.as_ref(), is_free);
            let renamed = clash.renamed.clone();
            clashes.push(clash);
            let Some(name) = renamed else {
                if let Some(winner) = winner {
                    redirects.push(Redirect { from: skill.origin.clone(), to: winner.clone() });
                }
                shadowed.push(skill);
                continue;
            };
            skill.name = name;
        }
        taken.insert(skill.name.clone(), Some(skill.origin.clone()));
        entries.push(skill);
    }
    // Only now, so that no other skill gets another name than it had.
    let mut gone = take_withdrawn(&mut entries, withdrawn);
    gone.extend(take_withdrawn(&mut shadowed, withdrawn));
    let is_gone = |origin: &Origin| gone.iter().any(|folder| folder.disk == origin.disk);
    clashes.retain(|clash| !is_gone(&clash.loser) && !clash.winner.as_ref().is_some_and(is_gone));
    entries.sort_by_cached_key(|entry| (!entry.is_skill(), entry.name.clone()));

    let mut index = Index::new(&entries, &setup.layers, aliases, &redirects, withdrawn);
    for skill in &shadowed {
        index.add_shadowed(skill);
    }
    for entry in &mut entries {
        index.resolve_references(entry);
    }
    Settled { entries, index, clashes, copies: left_out, withdrawn: gone }
}

/// Returns the folders of those that it took out.
fn take_withdrawn(entries: &mut Vec<Entry>, withdrawn: &Withdrawn) -> Vec<Origin> {
    let is_withdrawn = |entry: &mut Entry| {
        let mut all = entry.with_copies();
        entry.is_skill() && all.any(|copy| withdrawn.has(&entry.name, &copy.origin))
    };
    let mut folders = Vec::new();
    for Entry { origin, copies, .. } in entries.extract_if(.., is_withdrawn) {
        folders.push(origin);
        folders.extend(copies.into_iter().map(|copy| copy.origin));
    }
    folders
}

impl Clash {
    fn of(loser: &Entry, winner: Option<&Origin>, is_free: impl Fn(&String) -> bool) -> Self {
        let kind = match winner {
            Some(_) if loser.name != loser.own_name => ClashKind::Collision,
            Some(winner) if winner.layer != loser.origin.layer => ClashKind::Shadowed,
            Some(_) if loser.declared.is_some() => ClashKind::Duplicate,
            _ => ClashKind::Collision,
        };
        let renamed = match kind {
            ClashKind::Shadowed => None,
            ClashKind::Duplicate | ClashKind::Collision => Some(suffixed(loser, is_free)),
        };
        Self {
            kind,
            name: loser.name.clone(),
            place: loser.declared.clone().unwrap_or_else(|| loser.at_top()),
            loser: loser.origin.clone(),
            winner: winner.cloned(),
            renamed,
        }
    }
}

/// The skill's name with its category behind it, or else a number.
fn suffixed(skill: &Entry, is_free: impl Fn(&String) -> bool) -> String {
    let first = if skill.category().is_empty() { "skill".into() } else { slug(skill.category()) };
    let suffixes = std::iter::once(first)
        .filter(|suffix| suffix.len() <= 24)
        .chain((2u64..).map(|n| n.to_string()));
    let mut names = suffixes.map(|suffix| {
        let stem = &skill.name[..skill.name.len().min(63 - suffix.len())];
        format!("{}-{suffix}", stem.trim_end_matches('-'))
    });
    names.find(is_free).expect("the numbers do not run out")
}
