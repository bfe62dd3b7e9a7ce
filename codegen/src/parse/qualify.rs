//! The names of what lies in a plugin: its tool's, and those of the form `plugin:name`.

use std::collections::{BTreeMap, HashMap};

use skillbake_catalog::names;

use super::entry::Entry;
use crate::library::name::slug;

/// An entry's claim to a bare name. The first field that differs decides, and the lower wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// Whether it is a plugin's command or agent.
    is_one_file: bool,
    layer: usize,
    /// Whether its name is only its folder's.
    is_derived: bool,
}

/// An entry's claim to a `plugin:name`. The first field that differs decides, and the lower wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct AliasRank {
    /// Whether the entry would rather go by another name.
    is_fallback: bool,
    is_one_file: bool,
    is_agent: bool,
    /// Which of the entry's names it is, from 0.
    choice: usize,
    layer: usize,
}

/// The strongest claim to a `plugin:name`.
struct Holder {
    rank: AliasRank,
    /// `None` if two entries tie.
    entry: Option<usize>,
}

impl Rank {
    pub fn of(entry: &Entry) -> Self {
        Self {
            is_one_file: entry.around.is_one_file,
            layer: entry.origin.layer,
            is_derived: entry.declared.is_none(),
        }
    }
}

/// What a plugin's command or agent is called, where another of its entries has its name.
fn kind(entry: &Entry) -> Option<&'static str> {
    match (entry.around.is_one_file, entry.is_skill()) {
        (false, _) => None,
        (true, true) => Some("command"),
        (true, false) => Some("agent"),
    }
}

/// Puts its plugin's name before that of each entry which has no clear claim to a bare one. The
/// order of the entries makes no difference.
pub fn rename(entries: &mut [Entry]) {
    let mut claims = HashMap::<_, Vec<_>>::new();
    for entry in &*entries {
        claims.entry(entry.name.as_str()).or_default().push(entry);
    }
    let renamed: Vec<_> =
        entries.iter().map(|entry| qualified(entry, &claims[entry.name.as_str()])).collect();
    for (entry, name) in entries.iter_mut().zip(renamed) {
        if let Some(name) = name {
            entry.name = name;
        }
    }
}

/// `claims` are all the entries that want this one's name.
fn qualified(entry: &Entry, claims: &[&Entry]) -> Option<String> {
    /// Each claim is held against the others, so a name that thousands want is simply given to none.
    const MAX_COMPARED: usize = 200;

    let plugin = &entry.plugin()?.name;
    let is_sibling = |other: &Entry| other.plugin().is_some_and(|other| other.name == *plugin);
    let rivals = || claims.iter().take(MAX_COMPARED).filter(|other| !std::ptr::eq(**other, entry));
    let yields_to = |other: &Entry| {
        // A higher layer overrides a skill, unless it is another plugin that has the name there.
        let is_override = other.origin.layer != entry.origin.layer && other.plugin().is_none();
        let is_settled_elsewhere = kind(entry) == kind(other) && (is_sibling(other) || is_override);
        Rank::of(other) <= Rank::of(entry) && !is_settled_elsewhere
    };
    if claims.len() <= MAX_COMPARED && !rivals().any(|other| yields_to(other)) {
        return None;
    }
    let comes_second = rivals().any(|other| is_sibling(other) && comes_before(other, entry));
    let suffix = if comes_second { kind(entry) } else { None };
    Some(slug(&format!("{plugin:.24} {} {}", entry.name, suffix.unwrap_or_default())))
}

/// In one plugin, a name means the skill, or else the command, or else the agent.
fn comes_before(a: &Entry, b: &Entry) -> bool {
    let order = |entry: &Entry| (entry.around.is_one_file, !entry.is_skill());
    order(a) < order(b)
}

/// Every name of the form `plugin:name`, with the index of the entry that it means. An entry
/// answers to the name in its frontmatter, to its own, to its tool's and to its folder's.
pub fn aliases(entries: &[Entry]) -> BTreeMap<String, usize> {
    let mut holders = BTreeMap::new();
    for (at, entry) in entries.iter().enumerate() {
        for own in entry.with_copies() {
            for (choice, name) in names_of(own, &entry.name).iter().enumerate() {
                let rank = AliasRank {
                    is_fallback: choice > 0,
                    is_one_file: own.around.is_one_file,
                    is_agent: !own.is_skill(),
                    choice,
                    layer: own.origin.layer,
                };
                for plugin in &own.around.plugins {
                    let alias = names::qualified(&plugin.name, name);
                    let holder = holders.entry(alias).or_insert(Holder { rank, entry: Some(at) });
                    if rank < holder.rank {
                        *holder = Holder { rank, entry: Some(at) };
                    } else if rank == holder.rank && holder.entry != Some(at) {
                        holder.entry = None;
                    }
                }
            }
        }
    }
    holders.into_iter().filter_map(|(alias, holder)| Some((alias, holder.entry?))).collect()
}

/// What may follow `plugin:` for an entry, the name that it prefers first.
fn names_of(entry: &Entry, tool_name: &str) -> Vec<String> {
    let is_command = entry.is_skill() && entry.around.is_one_file;
    let preferred = match entry.document.frontmatter.top_text(entry.text(), "name") {
        Some(written) if !is_command => written,
        _ => entry.folder_name.clone(),
    };
    let with_kind = kind(entry).map(|kind| format!("{preferred}-{kind}"));
    let mut all =
        vec![preferred, entry.own_name.clone(), tool_name.into(), entry.folder_name.clone()];
    all.extend(with_kind);
    all
}
