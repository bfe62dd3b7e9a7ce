//! One team's part of a library, as a library of its own.
//!
//! It is the library's bundle, less all that tells of another skill or changes with one. So a team
//! learns nothing of the others' skills, and gets no update when only they change.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::{Map, Value, json};
use skillbake_catalog::teams::part_digest;
use skillbake_files::{disk, untrusted};

use super::error::Error;
use super::native;
use crate::check::CheckedLibrary;
use crate::check::remarks::{SAID_IN_GENERAL, Standing};
use crate::config::{self, Withdrawal, folder_key};
use crate::discover::{REGISTRY, plugin_list};
use crate::gate;
use crate::library::content::{ancestors, below, join};
use crate::library::plugin::{MARKETPLACE, Plugin};
use crate::library::selection::Selection;
use crate::library::upstream::{self, Upstream};
use crate::parse::entry::Entry;
use crate::parse::{Library, teams};
use crate::render::bundle::{self, Files, Stated};

/// The keys of the config that say nothing of any one skill.
const SHARED_KEYS: [&str; 9] =
    ["profile", "licenses", "license", "server", "rules", "secret", "audit", "search", "policy"];

/// A whole library, and its bundle.
pub struct Whole<'l> {
    checked: &'l CheckedLibrary,
    files: Files<'l>,
    stated: Stated,
    /// Each entry's.
    digests: Vec<String>,
}

struct Part<'p> {
    whole: &'p Whole<'p>,
    library: &'p Library,
    plugin: &'p str,
    members: &'p [usize],
    /// The members, and the copies of them that a bundle has.
    entries: Vec<&'p Entry>,
}

impl<'l> Whole<'l> {
    pub fn of(checked: &'l CheckedLibrary) -> Self {
        let library = &checked.library;
        let digests = checked.lock().entries().map(|(_, entry)| entry.digest.clone()).collect();
        Self { checked, files: bundle::files(library), stated: Stated::of(library), digests }
    }

    /// Only of the skills that this team had. What such a skill needed may now be another team's.
    pub fn withdrawals(&self, plugin: &str) -> Map<String, Value> {
        let Library { teams, entries, setup, .. } = &self.checked.library;
        let team = teams.iter().find(|team| team.name == plugin);
        let lost = team.map(|team| teams::lost_by(team, entries, setup));
        let mut own = Map::new();
        for (name, Withdrawal { reason, folders, aliases, .. }) in &setup.config.withdrawn {
            if lost.as_ref().is_none_or(|lost| lost.contains(name.get_ref().as_str())) {
                let table = json!({"reason": reason, "folders": folders, "aliases": aliases});
                own.insert(name.get_ref().clone(), table);
            }
        }
        own
    }

    /// Writes a plugin's part into a new folder, and reads it back.
    pub fn part(
        &self,
        plugin: &str,
        members: &[usize],
        folder: &Path,
    ) -> Result<CheckedLibrary, Error> {
        let library = &self.checked.library;
        let entries = members.iter().map(|at| &library.entries[*at]).flat_map(|entry| {
            let in_bundle = |copy: &&Entry| bundle::has_copy(entry, copy);
            std::iter::once(entry).chain(entry.copies.iter().filter(in_bundle))
        });
        let part = Part { whole: self, library, plugin, members, entries: entries.collect() };
        // A library's folder can give its name to a plugin, so it is always called the same.
        let root = folder.join("library");
        part.files().par_iter().try_for_each(|(path, (bytes, executable))| {
            let file = root.join(path);
            untrusted::create(&file, bytes, *executable)
                .map_err(|error| disk::Error::new("write", &file, error))
        })?;
        let selection = Selection { dirs: vec![root], confined: true, ..Selection::default() };
        let mut read = gate::read_part(self.checked, &selection)?;
        let digests = members.iter().map(|at| self.digests[*at].as_str());
        read.library.part_digest = Some(part_digest(&library.setup.config.policy_json(), digests));

        let wanted = members.iter().map(|at| library.entries[*at].name.as_str());
        let found = read.library.entries.iter().map(|entry| entry.name.as_str());
        let (wanted, found): (HashSet<_>, HashSet<_>) = (wanted.collect(), found.collect());
        if let Some(name) = wanted.symmetric_difference(&found).min() {
            return Err(Error::Differs { plugin: plugin.into(), name: (*name).into() });
        }
        Ok(read)
    }
}

impl<'p> Part<'p> {
    fn files(&self) -> Files<'p> {
        let mut files = Files::new();
        for path in self.unchanged_paths() {
            if let Some((bytes, executable)) = self.whole.files.get(&path) {
                files.insert(path, (bytes.as_ref().into(), *executable));
            }
        }
        let mut rewritten = Vec::new();
        for (number, layer) in self.library.setup.layers.iter().enumerate() {
            if !self.uses_layer(number) {
                continue;
            }
            let root = bundle::root(layer);
            let plugins = self.plugins(number);
            if !plugins.is_empty() {
                let list = plugin_list(&layer.root, &plugins);
                rewritten.push((join(&root, MARKETPLACE), list.bytes().to_vec()));
            }
            if let Some(came) = &layer.upstream {
                let record = source_record(came, |path| files.contains_key(&join(&root, path)));
                rewritten.push((join(&root, upstream::FILE), json!(record).to_string().into()));
            }
        }
        let mut config = self.config();
        let registry = self.registry();
        if !registry.is_empty() {
            config["registry"] = REGISTRY.into();
            rewritten.push((REGISTRY.into(), json!({"skills": registry}).to_string().into()));
        }
        let config = toml_edit::ser::to_string_pretty(&config).expect("it was TOML");
        rewritten.push((config::FILE.into(), config.into()));
        files.extend(rewritten.into_iter().map(|(path, bytes)| (path, (bytes.into(), false))));
        files
    }

    /// The members' files, the licences above them, the policy's text and the search model.
    fn unchanged_paths(&self) -> Vec<String> {
        let (library, layers) = (self.library, &self.library.setup.layers);
        let mut paths = Vec::from_iter(bundle::named_files(library).into_keys());
        let mut folders = HashSet::new();
        for entry in &self.entries {
            let (layer, root) = (entry.origin.layer, bundle::root(&layers[entry.origin.layer]));
            let own = entry.members().filter(|it| native::is_for(library, self.members, entry, it));
            paths.extend(own.map(|file| join(&root, &entry.path_in_layer(file))));
            let inherited = entry.around.licence_file.iter();
            paths.extend(inherited.map(|licence| join(&root, &licence.origin.relative)));
            folders.extend(ancestors(&entry.origin.relative).map(|folder| (layer, folder)));
        }
        for licence in &library.licences {
            let (layer, path) = (licence.origin.layer, &licence.origin.relative);
            if ancestors(path).nth(1).is_some_and(|folder| folders.contains(&(layer, folder))) {
                paths.push(join(&bundle::root(&layers[layer]), path));
            }
        }
        paths
    }

    fn uses_layer(&self, layer: usize) -> bool {
        self.entries.iter().any(|entry| entry.origin.layer == layer)
    }

    /// A layer's plugins, each listing only the members. A version may rise for any of its skills.
    fn plugins(&self, layer: usize) -> Vec<Arc<Plugin>> {
        let mut members_of = HashMap::<_, Vec<_>>::new();
        for entry in self.entries.iter().filter(|entry| entry.origin.layer == layer) {
            for plugin in &entry.around.plugins {
                members_of.entry(Arc::as_ptr(plugin)).or_default().push(&entry.origin.relative);
            }
        }
        let narrowed = |plugin: &Arc<Plugin>| {
            let members = members_of.get(&Arc::as_ptr(plugin))?;
            let holds_one = |path: &&String| members.iter().any(|it| below(it, path).is_some());
            let listed = |paths: &Vec<String>| paths.iter().filter(holds_one).cloned().collect();
            Some(Arc::new(Plugin {
                name: plugin.name.clone(),
                layer,
                root: plugin.root.clone(),
                license: plugin.license.clone(),
                author: plugin.author.clone(),
                only_skills: plugin.only_skills.as_ref().map(listed),
                commands: listed(&plugin.commands),
                agents: listed(&plugin.agents),
                ..Plugin::default()
            }))
        };
        self.library.plugins.iter().filter_map(narrowed).collect()
    }

    fn config(&self) -> Value {
        let (library, whole) = (self.library, &self.whole.stated.config);
        let shared = SHARED_KEYS.iter().filter_map(|key| Some((*key, whole.get(key)?.clone())));
        let mut config = Value::from_iter(shared);
        if let Some(pinned) = config.pointer_mut("/server/pinned") {
            let all = library.setup.config.server.pinned.iter();
            let all = all.filter_map(|name| library.index.named(name.get_ref()));
            let own = all.filter(|at| self.members.binary_search(at).is_ok());
            *pinned = own.map(|at| library.entries[at].name.as_str()).collect();
        }
        let is_own_agent = |entry: &&Entry| !entry.is_skill() && !entry.around.is_one_file;
        if let Some(folder) = whole.get("agents")
            && self.entries.iter().any(is_own_agent)
        {
            config["agents"] = folder.clone();
        }
        let lower = library.lower_layers().filter(|layer| layer.upstream.is_none());
        let used = lower.filter(|layer| self.uses_layer(layer.root.layer));
        config["layer"] =
            used.map(|it| json!({"path": bundle::root(it), "profile": it.profile})).collect();
        if !library.teams.is_empty() {
            config["team"] = json!({self.plugin: {"skills": ["*"]}});
        }
        config["withdrawn"] = self.whole.withdrawals(self.plugin).into();
        let is_own = |name: &String| {
            config["withdrawn"].get(name).is_some()
                || self.entries.iter().any(|it| it.name == *name)
        };
        let restored = library.setup.config.restored.iter().filter(|(name, _)| is_own(name));
        config["restored"] = restored.map(|(name, times)| (name, *times)).collect();
        config["skill"] = self.skill_tables().into();
        config["waiver"] = self.waivers().into();
        config
    }

    fn skill_tables(&self) -> Map<String, Value> {
        let stated = self.whole.stated.config["skill"].as_object().into_iter().flatten();
        let stated: HashMap<_, _> = stated.map(|(key, table)| (folder_key(key), table)).collect();
        let of_entry = |entry: &&Entry| {
            let key = bundle::qualified(self.library, entry);
            let table = stated.get(&key).or(stated.get(&entry.origin.relative))?;
            Some((key, (*table).clone()))
        };
        self.entries.iter().filter_map(of_entry).collect()
    }

    /// A waiver's path may take in other skills, so each is written again for the file that needs it.
    fn waivers(&self) -> Vec<Value> {
        let setup = &self.library.setup;
        let mut waivers = Vec::new();
        for entry in &self.entries {
            let qualifier = setup.layers[entry.origin.layer].qualifier();
            let own =
                entry.members().filter(|it| native::is_for(self.library, self.members, entry, it));
            let files = own.map(|file| (&file.content.origin.disk, entry.path_in_layer(file)));
            for (disk, path) in files.chain([(&entry.origin.disk, entry.origin.relative.clone())]) {
                for remark in self.whole.checked.remarks.get(disk).into_iter().flatten() {
                    let Standing::Waived(number) = remark.standing else { continue };
                    let mut waiver = json!(setup.config.waiver[number]);
                    waiver["path"] = join(qualifier, &path).into();
                    // The rules that compare skills may have spoken of another team's.
                    if !SAID_IN_GENERAL.contains(&remark.rule) && waivers.last() != Some(&waiver) {
                        waivers.push(waiver);
                    }
                }
            }
        }
        waivers
    }

    fn registry(&self) -> Vec<&Value> {
        let in_first_layer = self.entries.iter().filter(|entry| entry.origin.layer == 0);
        let folders: HashSet<_> = in_first_layer.map(|entry| &*entry.origin.relative).collect();
        let is_own = |facts: &&Value| facts["path"].as_str().is_some_and(|it| folders.contains(it));
        self.whole.stated.registry.iter().filter(is_own).collect()
    }
}

/// A source's record, for the files that are kept. Its commit moves with any of its skills.
fn source_record(came: &Upstream, is_kept: impl Fn(&str) -> bool) -> Upstream {
    let has_kept_path = |line: &&String| line.split_once("  ").is_some_and(|(_, it)| is_kept(it));
    Upstream {
        version: came.version,
        repository: came.repository.clone(),
        order: came.order,
        files: came.files.iter().filter(has_kept_path).cloned().collect(),
        executable: came.executable.iter().filter(|path| is_kept(path)).cloned().collect(),
        ..Upstream::default()
    }
}
