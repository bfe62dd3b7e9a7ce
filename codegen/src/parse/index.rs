//! Finds the skill that a name or a folder means.

use std::collections::{BTreeMap, HashMap};

use skillbake_catalog::names;
use skillbake_files::paths;

use super::entry::{Entry, Kind, Reference};
use super::withdrawn::Withdrawn;
use super::{qualify, registry};
use crate::discover::{Alias, Layer};
use crate::library::content::{Origin, below, file_name, join};
use crate::library::name::{is_valid, slug};

/// A folder that is not served, being a copy or shadowed, and the one that is served for it.
pub struct Redirect {
    pub from: Origin,
    pub to: Origin,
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
    withdrawn: Withdrawn,
}

impl Index {
    pub(super) fn new(
        entries: &[Entry],
        layers: &[Layer],
        aliases: &[Alias],
        redirects: &[Redirect],
        withdrawn: &Withdrawn,
    ) -> Self {
        let mut index = Self {
            layer_names: layers.iter().map(|layer| layer.name.clone()).collect(),
            qualified: qualify::aliases(entries),
            withdrawn: withdrawn.clone(),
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
                && !is_valid(&written)
            {
                index
                    .written_names
                    .entry(written)
                    .and_modify(|one| *one = None)
                    .or_insert(Some(at));
            }
        }
        // Backwards, since a copy's original may itself be shadowed.
        for Redirect { from, to } in redirects.iter().rev() {
            if let Some(at) = index.folders.get(&key(to)) {
                index.folders.insert(key(from), *at);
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
        if self.withdrawn.named(name).is_some() {
            return None;
        }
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
        let all = written.chain(self.qualified.iter().map(|(name, at)| (name.as_str(), *at)));
        all.filter(|(name, _)| self.withdrawn.named(name).is_none()).collect()
    }

    /// The skill that is, or stands for, this folder.
    pub fn in_folder(&self, layer: usize, folder: &str) -> Option<usize> {
        self.folders.get(&(layer, folder.to_owned())).copied()
    }

    /// Lets a shadowed skill's `plugin:name` lead to the skill that has its name.
    pub(super) fn add_shadowed(&mut self, skill: &Entry) {
        if let Some(plugin) = skill.plugin()
            && let Some(&winner) = self.names.get(&skill.name)
        {
            self.qualified.entry(names::qualified(&plugin.name, &skill.name)).or_insert(winner);
        }
    }

    /// Sets the target of each dependency, and of each phase that has no text.
    pub(super) fn resolve_references(&self, entry: &mut Entry) {
        let Entry { dependencies, kind, origin, aliases, around, .. } = entry;
        let plugin = around.plugins.first().map(|plugin| plugin.name.as_str());
        for reference in dependencies {
            self.resolve(reference, origin, plugin, aliases);
        }
        if let Kind::Skill { phases, .. } = kind {
            for phase in phases.iter_mut().filter(|phase| phase.text.is_none()) {
                self.resolve(&mut phase.reference, origin, plugin, aliases);
            }
        }
    }

    fn resolve(
        &self,
        reference: &mut Reference,
        from: &Origin,
        plugin: Option<&str>,
        aliases: &BTreeMap<String, String>,
    ) {
        let name = aliases.get(&reference.name).unwrap_or(&reference.name);
        // No other skill stands in for a withdrawn one.
        let is_withdrawn = |name: &str| self.withdrawn.named(name).is_some();
        let sibling = plugin.and_then(|plugin| self.in_plugin(plugin, name));
        let as_sibling = plugin.map(|plugin| names::qualified(plugin, name));
        if sibling.is_none()
            && (is_withdrawn(name) || as_sibling.is_some_and(|it| is_withdrawn(&it)))
        {
            return;
        }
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
        reference.target = sibling
            .or_else(|| self.named(name))
            .or_else(by_path)
            .or_else(by_folder_name)
            .or_else(by_written_name);
    }
}
