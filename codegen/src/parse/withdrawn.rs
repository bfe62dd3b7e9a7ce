//! Tells which names and folders the config has withdrawn, whether or not the folders still exist.

use std::collections::{HashMap, HashSet};

use skillbake_catalog::names;

use crate::config::folder_key;
use crate::discover::Setup;
use crate::library::content::{Origin, ancestors, file_name, join};
use crate::library::name::slug;

#[derive(Clone, Default)]
pub struct Withdrawn {
    /// The name that each skill was withdrawn under, by that name and by each alias.
    names: HashMap<String, String>,
    folders: HashSet<String>,
    /// How a mention by path or with another plugin's name may end.
    endings: HashSet<String>,
    /// What stands before a folder of each layer.
    qualifiers: Vec<String>,
}

impl Withdrawn {
    pub(super) fn of(setup: &Setup) -> Self {
        let qualifiers = setup.layers.iter().map(|layer| layer.qualifier().into()).collect();
        let mut all = Self { qualifiers, ..Self::default() };
        for (name, withdrawal) in &setup.config.withdrawn {
            let name = name.get_ref();
            for known in withdrawal.aliases.iter().chain([name]) {
                all.names.insert(spelling(known), name.clone());
                all.endings.insert(ending(known));
            }
            for folder in &withdrawal.folders {
                all.folders.insert(folder_key(folder));
                all.endings.insert(ending(folder));
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The withdrawn skill that has this name or alias.
    pub fn named(&self, name: &str) -> Option<&str> {
        self.names.get(&spelling(name)).map(String::as_str)
    }

    /// Whether a mention that has found no skill may mean a withdrawn one.
    pub fn explains(&self, mention: &str) -> bool {
        self.named(mention).is_some() || self.endings.contains(&ending(mention))
    }

    /// Whether a path of a layer is a withdrawn skill's folder, or lies in one.
    pub fn holds(&self, layer: usize, path: &str) -> bool {
        ancestors(path).any(|folder| self.folders.contains(&self.key(layer, folder)))
    }

    /// Whether a path of the config, which may leave out its layer's name, lies in such a folder.
    pub fn holds_written(&self, path: &str) -> bool {
        let path = folder_key(path);
        ancestors(&path).any(|folder| self.folders.contains(folder))
            || (0..self.qualifiers.len()).any(|layer| self.holds(layer, &path))
    }

    /// Whether a path in a skill's text passes through a folder of a withdrawn skill's name.
    pub fn is_on_path(&self, path: &str) -> bool {
        self.folders.iter().any(|folder| path.split('/').any(|part| part == file_name(folder)))
    }

    /// The folders of all withdrawn skills, as the config names them.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(String::as_str)
    }

    /// Whether the skill of this name or in this folder is withdrawn.
    pub(super) fn has(&self, name: &str, Origin { layer, relative, .. }: &Origin) -> bool {
        self.named(name).is_some() || self.folders.contains(&self.key(*layer, relative))
    }

    /// How the config names a folder of a layer.
    pub fn key(&self, layer: usize, folder: &str) -> String {
        folder_key(&join(&self.qualifiers[layer], folder))
    }
}

/// As the index looks a name up: only in `plugin:name` does the letter case not count.
fn spelling(name: &str) -> String {
    match name.split_once(':') {
        Some((plugin, inside)) => names::qualified(plugin, inside),
        None => names::canonical(name),
    }
}

fn ending(mention: &str) -> String {
    let mention = mention.trim_end_matches("/SKILL.md").trim_end_matches('/');
    slug(mention.rsplit(['/', ':']).next().unwrap_or(mention))
}
