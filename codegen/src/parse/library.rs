//! A library as it was written, faults included, and the questions that later stages ask of it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use skillbake_catalog::evals::Summary;

use super::entry::{self, Entry};
use super::index::Index;
use super::teams::{Team, Unmatched};
use super::withdrawn::Withdrawn;
use super::{naming, registry};
use crate::config::Invalid;
use crate::discover::{Flaw, Folder, Layer, PassedOver, Setup};
use crate::library::content::{Content, Origin, ancestors, below};
use crate::library::diagnostic::LeftOut;
use crate::library::plugin::Plugin;
use crate::library::secret_table::SecretTable;
use crate::syntax::Failure;

pub struct Library {
    pub setup: Setup,
    pub secret_table: SecretTable,
    /// The patterns that matched nothing, by their place in the config's and then the command's.
    pub unused_excludes: Vec<usize>,
    /// The skills by name, then the agents by name.
    pub entries: Vec<Entry>,
    pub index: Index,
    /// By name. `everyone` is one of them, if the config has it.
    pub teams: Vec<Team>,
    pub unmatched_choices: Vec<Unmatched>,
    /// Each team's name with an entry that it gets in place of one that is not served.
    pub chosen_for_others: BTreeSet<(String, usize)>,
    pub clashes: Vec<naming::Clash>,
    /// Skills and agents whose main file cannot be parsed.
    pub broken: Vec<(Folder, Failure)>,
    pub registry: Result<Vec<registry::Entry>, Invalid>,
    /// The registry's entries that name no skill's folder, by index.
    pub unmatched_entries: Vec<usize>,
    /// Where the config has a `[skill."…"]` that names no skill's folder.
    pub unmatched_facts: HashSet<Range<usize>>,
    /// The licence files at the layers' roots and above the skills, which must go with a bundle.
    pub licences: Vec<Arc<Content>>,
    pub plugins: Vec<Arc<Plugin>>,
    /// For each layer with plugins, a `marketplace.json` that describes them.
    pub plugin_lists: Vec<Arc<Content>>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `add` reads it"))]
    pub passed_over: PassedOver,
    pub flaws: Vec<(Origin, Flaw)>,
    pub left_out: Vec<LeftOut>,
    pub withdrawn: Withdrawn,
    /// Set by `publish`, in one team's part of a library.
    pub part_digest: Option<String>,
    /// The paths whose change calls for a new build.
    pub inputs: Vec<PathBuf>,
    /// For each layer, the paths that exist and are in no skill.
    pub(super) unembedded: Vec<HashSet<String>>,
    /// The names of the skills that are there but cannot be served.
    pub(super) absent: HashMap<String, Absence>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Absence {
    Disabled,
    Broken,
}

impl Library {
    /// The entries that are skills.
    pub fn skills(&self) -> &[Entry] {
        &self.entries[..self.entries.partition_point(Entry::is_skill)]
    }

    /// The entries that are agents.
    pub fn agents(&self) -> &[Entry] {
        &self.entries[self.skills().len()..]
    }

    /// The names of the skills, without the agents'.
    pub fn skill_names(&self) -> impl Iterator<Item = &str> {
        self.skills().iter().map(|skill| skill.name.as_str())
    }

    /// Each withdrawn skill's name and the reason, by name.
    #[cfg(feature = "cli")]
    pub fn withdrawals(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.setup.config.withdrawn.iter();
        all.map(|(name, it)| (name.get_ref().as_str(), it.reason.get_ref().as_str()))
    }

    /// The layers below the first that have a skill to serve.
    pub fn lower_layers(&self) -> impl Iterator<Item = &Layer> {
        let serves = |layer: &&Layer| {
            self.entries.iter().any(|skill| skill.origin.layer == layer.root.layer)
        };
        self.setup.layers[1..].iter().filter(serves)
    }

    /// Whether a layer is the first, or has something to serve.
    pub fn uses_layer(&self, layer: usize) -> bool {
        layer == 0 || self.lower_layers().any(|lower| lower.root.layer == layer)
    }

    /// Whether a name is that of a skill whose fault is reported already.
    pub fn is_broken(&self, name: &str) -> bool {
        self.absence(name) == Some(Absence::Broken)
    }

    /// What `eval` has found of its skills.
    pub fn evals(&self) -> Vec<Summary> {
        let is_own =
            |name: &str| self.index.named(name).is_some_and(|at| self.entries[at].name == name);
        self.setup.evals.iter().filter(|result| is_own(&result.skill)).cloned().collect()
    }

    pub fn is_disabled(&self, name: &str) -> bool {
        self.absence(name) == Some(Absence::Disabled)
    }

    /// Whether a path exists, or may exist, in a layer without being embedded.
    pub fn is_set_aside(&self, layer: usize, path: &str) -> bool {
        ancestors(path).any(|folder| self.unembedded[layer].contains(folder))
    }

    /// The innermost skill that holds a path of a layer, and the path inside it.
    pub fn holder<'p>(&self, layer: usize, path: &'p str) -> Option<(&Entry, &'p str)> {
        let holds = |folder| {
            Some((&self.entries[self.index.in_folder(layer, folder)?], below(path, folder)?))
        };
        ancestors(path).find_map(holds)
    }

    /// An entry and all that it needs, however indirectly, in order.
    pub fn closure(&self, start: usize) -> Vec<usize> {
        entry::closure(&self.entries, [start])
    }

    /// The files of the skills and agents, once each.
    pub fn embedded(&self) -> Vec<&Arc<Content>> {
        distinct(self.entries.iter().flat_map(Entry::members).map(|member| &member.content))
    }

    /// The real path of each file that the rules look at, or that is a copy of one.
    #[cfg(feature = "cli")]
    pub fn checked_files(&self) -> impl Iterator<Item = &std::path::Path> {
        let copies = self.entries.iter().flat_map(|entry| &entry.copies);
        let of_copies = copies.flat_map(Entry::members).map(|member| &member.content);
        let of_model = self.setup.model.iter().flat_map(crate::discover::Model::files);
        let files = self.files().into_iter().chain(of_copies).chain(of_model);
        files.map(|file| file.origin.disk.as_path())
    }

    /// Every file that would be embedded, once each, with the config and those that it names.
    pub fn files(&self) -> Vec<&Arc<Content>> {
        let of_broken = self
            .broken
            .iter()
            .flat_map(|(folder, _)| std::iter::once(&folder.main).chain(&folder.files));
        let own = self
            .setup
            .config_file
            .iter()
            .chain(&self.setup.registry)
            .chain(&self.setup.governance)
            .chain(&self.setup.source_records)
            .chain(&self.licences)
            .chain(&self.plugin_lists);
        distinct(
            self.embedded().into_iter().chain(of_broken.map(|member| &member.content)).chain(own),
        )
    }

    fn absence(&self, name: &str) -> Option<Absence> {
        self.absent.get(&crate::library::name::slug(name.rsplit(['/', ':']).next()?)).copied()
    }
}

fn distinct<'s>(files: impl Iterator<Item = &'s Arc<Content>>) -> Vec<&'s Arc<Content>> {
    let mut seen = HashSet::new();
    files.filter(|content| seen.insert(Arc::as_ptr(content))).collect()
}
