//! Works out which skills and agents each team gets.

use std::collections::{BTreeSet, HashMap};

use serde_spanned::Spanned;
use skillbake_catalog::names;
use skillbake_catalog::teams::EVERYONE;

use super::entry::{self, Entry};
use super::index::Index;
use crate::config::{self, Withdrawal};
use crate::discover::{Layer, Setup};
use crate::library::glob::{self, Pattern};

/// What `sources` calls the library's own folder.
const OWN_SOURCE: &str = ".";

pub struct Team {
    pub name: String,
    /// Its entries in order, with those of `everyone` and all that they need.
    pub members: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Settled {
    pub teams: Vec<Team>,
    pub unmatched: Vec<Unmatched>,
    pub chosen_for_others: BTreeSet<(String, usize)>,
}

/// What a team chooses skills by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Name,
    Tag,
    Category,
    Source,
}

/// An item of a team's table that chooses nothing.
pub struct Unmatched {
    pub team: String,
    pub key: Key,
    pub written: Spanned<String>,
}

/// Finds the entries that an item of a team's table chooses.
struct Chooser<'l> {
    index: &'l Index,
    /// By each label, as [`Key::folded`] has it.
    labelled: HashMap<Key, HashMap<String, Vec<usize>>>,
}

impl Key {
    const ALL: [Self; 4] = [Self::Name, Self::Tag, Self::Category, Self::Source];

    /// What an entry can be chosen by. A source also has the skills of which it holds a copy.
    pub fn labels<'l>(self, entry: &'l Entry, layers: &'l [Layer]) -> Vec<&'l str> {
        let source = |entry: &Entry| match entry.origin.layer {
            0 => OWN_SOURCE,
            layer => layers[layer].name.as_str(),
        };
        match self {
            Self::Name => vec![entry.name.as_str()],
            Self::Tag => entry.tags.iter().map(String::as_str).collect(),
            Self::Category if entry.category().is_empty() => Vec::new(),
            Self::Category => vec![entry.category()],
            Self::Source => entry.with_copies().map(source).collect(),
        }
    }

    /// Whether an item that chose an entry meant a copy of it, or a skill that it shadows.
    fn chooses_for_another(self, written: &str, entry: &Entry, layers: &[Layer]) -> bool {
        let (meant, own) = match (self, written.split_once(':')) {
            (Self::Source, _) => (written, self.labels(entry, layers)[0]),
            (Self::Name, Some((plugin, _))) => (plugin, entry.plugin().map_or("", |it| &it.name)),
            _ => return false,
        };
        self.folded(meant) != self.folded(own)
    }

    fn items(self, table: &config::Team) -> &[Spanned<String>] {
        match self {
            Self::Name => &table.skills,
            Self::Tag => &table.tags,
            Self::Category => &table.categories,
            Self::Source => &table.sources,
        }
    }

    fn folded(self, label: &str) -> String {
        let lower = label.to_lowercase();
        if self == Self::Name { names::canonical(&lower) } else { lower }
    }
}

/// The teams by name. `absent` are the names of skills that are there and are not served: a
/// pattern that matches one of those is no mistake.
pub(super) fn settle(entries: &[Entry], index: &Index, setup: &Setup, absent: &[&str]) -> Settled {
    let mut settled = Settled::default();
    if setup.config.team.is_empty() {
        return settled;
    }
    let Settled { teams, unmatched, chosen_for_others } = &mut settled;
    let chooser = Chooser::new(entries, index, &setup.layers);
    for (name, table) in &setup.config.team {
        let (name, mut chosen) = (name.get_ref(), BTreeSet::new());
        for key in Key::ALL {
            for written in key.items(table) {
                let found = chooser.find(key, written.get_ref());
                let is_explained = || {
                    (key == Key::Name && names_any(written.get_ref(), absent))
                        || chooses_withdrawn(key, written.get_ref(), setup)
                };
                if found.is_empty() && !is_explained() {
                    unmatched.push(Unmatched { team: name.clone(), key, written: written.clone() });
                }
                for at in found {
                    if key.chooses_for_another(written.get_ref(), &entries[at], &setup.layers) {
                        chosen_for_others.insert((name.clone(), at));
                    }
                    chosen.insert(at);
                }
            }
        }
        teams.push(Team { name: name.clone(), members: Vec::from_iter(chosen) });
    }
    let everyone = teams.iter().find(|team| team.name == EVERYONE);
    let common = everyone.map_or(Vec::new(), |team| team.members.clone());
    for team in teams {
        team.members = entry::closure(entries, team.members.iter().chain(&common).copied());
    }
    settled
}

impl<'l> Chooser<'l> {
    fn new(entries: &[Entry], index: &'l Index, layers: &[Layer]) -> Self {
        let mut labelled = HashMap::new();
        for key in Key::ALL {
            let mut by_label: HashMap<String, Vec<usize>> = HashMap::new();
            let mut add = |label: &str, at| by_label.entry(key.folded(label)).or_default().push(at);
            for (at, entry) in entries.iter().enumerate() {
                for label in key.labels(entry, layers) {
                    add(label, at);
                }
            }
            if key == Key::Name {
                for (alias, at) in index.aliases() {
                    add(alias, at);
                }
            }
            labelled.insert(key, by_label);
        }
        Self { index, labelled }
    }

    fn find(&self, key: Key, written: &str) -> Vec<usize> {
        let (by_label, folded) = (&self.labelled[&key], key.folded(written));
        if key == Key::Name
            && let Some(pattern) = as_glob(&folded)
        {
            // `sql-*` is about the skills' names, and not about a plugin that is called `sql-tools`.
            let is_alike = |name: &str| name.contains(':') == folded.contains(':');
            let matching =
                by_label.iter().filter(|(name, _)| is_alike(name) && pattern.matches(name, false));
            return matching.flat_map(|(_, found)| found).copied().collect();
        }
        match by_label.get(&folded) {
            Some(found) => found.clone(),
            None if key == Key::Name => Vec::from_iter(self.index.named(&folded)),
            None => Vec::new(),
        }
    }
}

/// The names of the withdrawn skills that a team would have.
#[cfg(feature = "cli")]
pub fn lost_by<'s>(team: &Team, entries: &[Entry], setup: &'s Setup) -> BTreeSet<&'s str> {
    let is_own = |name: &String| *name == team.name || name == EVERYONE;
    let tables = setup.config.team.iter().filter(|(name, _)| is_own(name.get_ref()));
    let mut items = Vec::new();
    for (_, table) in tables {
        for key in Key::ALL {
            items.extend(key.items(table).iter().map(|written| (key, written.get_ref().as_str())));
        }
    }
    let references = team.members.iter().flat_map(|at| entries[*at].references());
    let unmet = references.filter(|reference| reference.target.is_none());
    items.extend(unmet.filter_map(|it| Some((Key::Name, it.name.rsplit('/').next()?))));

    let mut lost = BTreeSet::new();
    for (name, withdrawal) in &setup.config.withdrawn {
        if items.iter().any(|(key, it)| chooses(*key, it, name.get_ref(), withdrawal, setup)) {
            let reached = withdrawal.needs.iter().chain([name.get_ref()]).map(String::as_str);
            lost.extend(reached.filter(|name| setup.config.withdrawn.contains_key(*name)));
        }
    }
    lost
}

fn chooses_withdrawn(key: Key, written: &str, setup: &Setup) -> bool {
    let mut withdrawn = setup.config.withdrawn.iter();
    withdrawn.any(|(name, withdrawal)| chooses(key, written, name.get_ref(), withdrawal, setup))
}

fn chooses(key: Key, written: &str, name: &str, withdrawal: &Withdrawal, setup: &Setup) -> bool {
    let folded = key.folded(written);
    let is_same = |label: &str| key.folded(label) == folded;
    match key {
        Key::Name => {
            let mut aliases = withdrawal.aliases.iter();
            let glob = as_glob(&folded).filter(|_| folded.contains(':'));
            // One plugin's name does not choose the skill of another.
            let needs_alias = folded.contains(':') && !withdrawal.aliases.is_empty();
            (!needs_alias && names_any(written, &[name]))
                || aliases.any(|it| is_same(it) || glob.iter().any(|glob| glob.matches(it, false)))
        }
        Key::Tag | Key::Category => withdrawal.labels.iter().any(|label| is_same(label)),
        Key::Source => {
            let own = setup.layers[0].qualifier();
            let mut sources = withdrawal.folders.iter().filter_map(|it| it.split('/').next());
            sources.any(|source| is_same(if source == own { OWN_SOURCE } else { source }))
        }
    }
}

/// Whether a name or a glob, less its plugin, matches one of these names.
fn names_any(written: &str, names: &[&str]) -> bool {
    let folded = Key::Name.folded(written);
    match folded.split_once(':') {
        // It would match any name, even if the plugin's is misspelt.
        Some((_, "*")) => false,
        parts => {
            let bare = parts.map_or(folded.as_str(), |(_, bare)| bare);
            match as_glob(bare) {
                Some(pattern) => names.iter().any(|name| pattern.matches(name, false)),
                None => names.contains(&bare),
            }
        }
    }
}

fn as_glob(text: &str) -> Option<Pattern> {
    if glob::has_wildcard(text) { Pattern::new(text).ok() } else { None }
}
