//! The names of what lies in a plugin: its tool's, and those of the form `plugin:name`.

use std::collections::{BTreeMap, HashMap};

use skillbake_catalog::names;

use super::entry::Entry;
use crate::library::name::slug;

/// What a plugin's command or agent is called, where another of its entries has its name.
fn kind(entry: &Entry) -> Option<&'static str> {
    match (entry.around.is_one_file, entry.is_skill()) {
        (false, _) => None,
        (true, true) => Some("command"),
        (true, false) => Some("agent"),
    }
}

/// The claim of a higher layer is the stronger. A skill's is stronger than a command's or an
/// agent's in any layer, and a declared name is stronger than a derived one.
fn rank(entry: &Entry) -> (bool, usize, bool) {
    (entry.around.is_one_file, entry.origin.layer, entry.declared.is_none())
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
        rank(other) <= rank(entry) && !is_settled_elsewhere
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
    let mut best = BTreeMap::new();
    for (at, entry) in entries.iter().enumerate() {
        for own in std::iter::once(entry).chain(&entry.copies) {
            let written = own.document.frontmatter.top_text(own.text(), "name");
            let first = if own.is_skill() && own.around.is_one_file { None } else { written };
            let first = first.unwrap_or(own.folder_name.clone());
            let with_kind = kind(own).map(|kind| format!("{first}-{kind}"));
            let all = [&first, &own.own_name, &entry.name, &own.folder_name];
            for (choice, name) in all.into_iter().chain(&with_kind).enumerate() {
                let claim =
                    (choice > 0, own.around.is_one_file, !own.is_skill(), choice, own.origin.layer);
                for plugin in &own.around.plugins {
                    let holder = best
                        .entry(names::qualified(&plugin.name, name))
                        .or_insert((claim, Some(at)));
                    if claim < holder.0 {
                        *holder = (claim, Some(at));
                    } else if claim == holder.0 && holder.1 != Some(at) {
                        holder.1 = None;
                    }
                }
            }
        }
    }
    best.into_iter().filter_map(|(name, (_, at))| Some((name, at?))).collect()
}
