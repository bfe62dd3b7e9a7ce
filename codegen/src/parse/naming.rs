//! Gives each skill a name of its own, and finds the skill that a reference means.

use std::collections::{BTreeMap, HashMap, HashSet};

use skillbake_catalog::names;
use skillbake_files::paths;

use super::entry::{Entry, Kind, Reference};
use super::{qualify, registry};
use crate::discover::{Alias, Layer, Setup};
use crate::library::content::{Origin, Place, ancestors, below, file_name, join};
use crate::library::diagnostic::LeftOut;
use crate::library::name::slug;

/// The entries under their final names.
pub struct Settled {
    /// The skills by name, then the agents by name.
    pub entries: Vec<Entry>,
    pub index: Index,
    pub clashes: Vec<Clash>,
    pub copies: Vec<LeftOut>,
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
pub fn settle(written: Vec<Entry>, setup: &Setup, aliases: &[Alias]) -> Settled {
    // For each folder that is not served under its own path, the one that stands for it.
    let mut stand_ins: Vec<(Origin, Origin)> = Vec::new();
    let (mut entries, mut clashes, mut copies) = (Vec::new(), Vec::new(), Vec::new());
    let mut skills = merge_copies(written, &mut stand_ins, &mut copies);
    qualify::rename(&mut skills);
    // Within a layer, a declared name comes before a derived one. A name that an entry chose
    // comes before one that it was given.
    skills.sort_by_cached_key(|skill| {
        (
            skill.name != skill.own_name,
            skill.around.is_one_file,
            skill.origin.layer,
            skill.declared.is_none(),
        )
    });
    let mut overridden = Vec::new();

    let wanted: HashSet<String> = skills.iter().map(|skill| skill.name.clone()).collect();
    let mut taken: HashMap<String, Option<Origin>> =
        names::BUILT_IN.iter().map(|name| (names::canonical(name), None)).collect();
    for mut skill in skills {
        if let Some(winner) = taken.get(&skill.name).cloned() {
            let kind = match &winner {
                Some(_) if skill.name != skill.own_name => ClashKind::Collision,
                Some(winner) if winner.layer != skill.origin.layer => ClashKind::Shadowed,
                Some(_) if skill.declared.is_some() => ClashKind::Duplicate,
                _ => ClashKind::Collision,
            };
            let is_free = |name: &String| !taken.contains_key(name) && !wanted.contains(name);
            let renamed = (kind != ClashKind::Shadowed).then(|| suffixed(&skill, is_free));
            clashes.push(Clash {
                kind,
                name: skill.name.clone(),
                place: skill.declared.clone().unwrap_or_else(|| skill.at_top()),
                loser: skill.origin.clone(),
                winner: winner.clone(),
                renamed: renamed.clone(),
            });
            let Some(name) = renamed else {
                overridden.extend(skill.plugin().map(|plugin| {
                    (names::qualified(&plugin.name, &skill.name), skill.name.clone())
                }));
                stand_ins.extend(winner.map(|winner| (skill.origin, winner)));
                continue;
            };
            skill.name = name;
        }
        taken.insert(skill.name.clone(), Some(skill.origin.clone()));
        entries.push(skill);
    }
    entries.sort_by_cached_key(|entry| (!entry.is_skill(), entry.name.clone()));
    let mut index = Index::new(&entries, &setup.layers, aliases, &stand_ins);
    for (alias, name) in overridden {
        if let Some(at) = index.names.get(&name) {
            index.qualified.entry(alias).or_insert(*at);
        }
    }

    for Entry { dependencies, kind, origin, aliases, around, .. } in &mut entries {
        let plugin = around.plugins.first().map(|plugin| plugin.name.as_str());
        for reference in dependencies {
            index.resolve(reference, origin, plugin, aliases);
        }
        if let Kind::Skill { phases, .. } = kind {
            for phase in phases.iter_mut().filter(|phase| phase.text.is_none()) {
                index.resolve(&mut phase.reference, origin, plugin, aliases);
            }
        }
    }
    Settled { entries, index, clashes, copies }
}

/// Finds skills by name and by folder.
#[derive(Default)]
pub struct Index {
    names: HashMap<String, usize>,
    /// By the names that skills give themselves and that no tool can have, where only one does.
    written_names: BTreeMap<String, Option<usize>>,
    folders: BTreeMap<(usize, String), usize>,
    /// By the folder's own name, where only one skill has it.
    folder_names: HashMap<String, Option<usize>>,
    layer_names: Vec<String>,
    /// By `plugin:name`. Agents are among these.
    qualified: BTreeMap<String, usize>,
    /// For each skill, whether it lies in a plugin.
    is_in_plugin: Vec<bool>,
}

impl Index {
    fn new(
        entries: &[Entry],
        layers: &[Layer],
        aliases: &[Alias],
        stand_ins: &[(Origin, Origin)],
    ) -> Self {
        let mut index = Self {
            layer_names: layers.iter().map(|layer| layer.name.clone()).collect(),
            qualified: qualify::aliases(entries),
            ..Self::default()
        };
        let key = |origin: &Origin| (origin.layer, origin.relative.clone());
        for (at, skill) in entries.iter().enumerate().filter(|(_, skill)| skill.is_skill()) {
            index.names.insert(skill.name.clone(), at);
            index.is_in_plugin.push(skill.plugin().is_some());
            index.folders.insert(key(&skill.origin), at);
            index
                .folder_names
                .entry(slug(&skill.folder_name))
                .and_modify(|one| *one = None)
                .or_insert(Some(at));
            if let Some(written) = skill.document.frontmatter.top_text(skill.text(), "name")
                && !crate::library::name::is_valid(&written)
            {
                index
                    .written_names
                    .entry(written)
                    .and_modify(|one| *one = None)
                    .or_insert(Some(at));
            }
        }
        // Backwards, since a copy's original may itself be shadowed.
        for (folder, stand_in) in stand_ins.iter().rev() {
            if let Some(at) = index.folders.get(&key(stand_in)) {
                index.folders.insert(key(folder), *at);
            }
        }
        for Alias { layer, link, real } in aliases {
            let mut behind = Vec::new();
            let from_real = index.folders.range((*layer, real.clone())..);
            let alike = from_real.take_while(|(key, _)| key.0 == *layer && key.1.starts_with(real));
            for ((_, folder), at) in alike {
                if let Some(rest) = below(folder, real) {
                    behind.push(((*layer, paths::normalise(&join(link, rest))), *at));
                }
            }
            index.folders.extend(behind);
        }
        index
    }

    /// The skill with this name, which may be written `plugin:name` or with `_`.
    pub fn named(&self, name: &str) -> Option<usize> {
        let bare = self.names.get(&names::canonical(name.rsplit(':').next()?)).copied();
        match name.split_once(':') {
            Some((plugin, name)) => {
                self.in_plugin(plugin, name).or(bare.filter(|at| !self.is_in_plugin[*at]))
            }
            None => bare,
        }
    }

    fn in_plugin(&self, plugin: &str, name: &str) -> Option<usize> {
        let at = *self.qualified.get(&names::qualified(plugin, name))?;
        if at < self.is_in_plugin.len() { Some(at) } else { None }
    }

    /// The names that an entry answers to beside its tool's, in order: each `plugin:name`, and
    /// each that a skill gives itself and that no tool can have.
    pub fn aliases(&self) -> BTreeMap<&str, usize> {
        let written =
            self.written_names.iter().filter_map(|(name, at)| Some((name.as_str(), (*at)?)));
        written.chain(self.qualified.iter().map(|(name, at)| (name.as_str(), *at))).collect()
    }

    /// The skill that is, or stands for, this folder.
    pub fn in_folder(&self, layer: usize, folder: &str) -> Option<usize> {
        self.folders.get(&(layer, folder.to_owned())).copied()
    }

    fn resolve(
        &self,
        reference: &mut Reference,
        from: &Origin,
        plugin: Option<&str>,
        aliases: &BTreeMap<String, String>,
    ) {
        let name = aliases.get(&reference.name).unwrap_or(&reference.name);
        let by_path = || {
            let mut folders = registry::folders(name, &self.layer_names[from.layer]);
            folders.push(paths::normalise(&join(&from.relative, name)));
            folders
                .iter()
                .filter(|folder| **folder != from.relative || name.contains('/'))
                .find_map(|folder| self.in_folder(from.layer, folder))
        };
        let by_folder_name =
            || if file_name(name) == name { *self.folder_names.get(&slug(name))? } else { None };
        let by_written_name = || *self.written_names.get(name)?;
        let sibling = plugin.and_then(|plugin| self.in_plugin(plugin, name));
        reference.target = sibling
            .or_else(|| self.named(name))
            .or_else(by_path)
            .or_else(by_folder_name)
            .or_else(by_written_name);
    }
}

fn merge_copies(
    mut skills: Vec<Entry>,
    stand_ins: &mut Vec<(Origin, Origin)>,
    left_out: &mut Vec<LeftOut>,
) -> Vec<Entry> {
    // A copy inside another skill never stands for one that has a place of its own.
    let folders: HashSet<_> =
        skills.iter().map(|skill| (skill.origin.layer, skill.origin.relative.clone())).collect();
    let is_nested = |origin: &Origin| {
        ancestors(&origin.relative)
            .skip(1)
            .any(|folder| folders.contains(&(origin.layer, folder.into())))
    };
    skills.sort_by_cached_key(|skill| (skill.origin.layer, is_nested(&skill.origin)));
    let mut originals = HashMap::with_capacity(skills.len());
    let mut places = Vec::new();
    for skill in &skills {
        // Copies that the config names apart stay apart.
        let is_named = skill.declared.is_some() || skill.around.is_one_file;
        let name = (if is_named { Some(&skill.name) } else { None }, skill.around.is_one_file);
        let content: Vec<_> =
            skill.members().map(|file| Compared(&file.path, file.content.bytes())).collect();
        let next = originals.len();
        places.push(*originals.entry((name, content)).or_insert(next));
    }
    let mut kept: Vec<Entry> = Vec::new();
    for (skill, place) in skills.into_iter().zip(places) {
        let Some(original) = kept.get_mut(place) else {
            kept.push(skill);
            continue;
        };
        let reason = format!("a copy of `{}`", original.origin.shown);
        left_out.push(LeftOut { path: skill.origin.shown.clone(), reason });
        stand_ins.push((skill.origin.clone(), original.origin.clone()));
        original.copies.push(skill);
    }
    kept
}

/// A file as a key that is compared whole, but hashed only by its start.
#[derive(PartialEq, Eq)]
struct Compared<'f>(&'f str, &'f [u8]);

impl std::hash::Hash for Compared<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.1.len(), &self.1[..self.1.len().min(1024)]).hash(state);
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
