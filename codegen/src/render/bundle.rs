//! The library as one self-contained folder that compiles to the same digest.
//!
//! The first layer lies at the root and the others under `.layers/` or `.sources/`. The config and
//! the registry are rewritten to match, since theirs are paths on the author's machine. A lock file
//! pins all of it, so it holds nothing that may differ between two checkouts.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};
use skillbake_files::paths;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::config::{self, folder_key, retired};
use crate::discover::{LICENCE_FROM_ABOVE, Layer, REGISTRY};
use crate::library::content::{Origin, file_name, join};
use crate::library::upstream;
use crate::parse::claim::{Claim, Fault};
use crate::parse::entry::{Entry, Reference};
use crate::parse::{Library, registry};

/// Hidden, so that a library that is one skill does not take it for a file of that skill.
const GOVERNANCE: &str = ".policy/GOVERNANCE.md";
/// The search model's folder lies in this one.
const MODELS: &str = ".model";

/// Each file's bytes and whether it is executable, by path.
pub type Files<'l> = BTreeMap<String, (Cow<'l, [u8]>, bool)>;

/// What the config and the registry state, with their keys in order and without comments.
pub struct Stated {
    pub config: Value,
    pub registry: Vec<Value>,
}

pub fn files(library: &Library) -> Files<'_> {
    let mut files = other_files(library);
    for skill in &library.entries {
        add_entry(library, skill, &mut files);
    }
    files.extend(named_files(library));
    let Stated { config, registry } = Stated::of(library);
    let config = toml_edit::ser::to_string_pretty(&config).expect("it was TOML");
    files.insert(config::FILE.into(), (config.into_bytes().into(), false));
    if !registry.is_empty() {
        let text = format!("{:#}\n", json!({"skills": registry}));
        files.insert(REGISTRY.into(), (text.into_bytes().into(), false));
    }
    files
}

/// The files that the config names: the policy's text, and the search model.
pub fn named_files(library: &Library) -> Files<'_> {
    let mut files = Files::new();
    if let Some(file) = &library.setup.governance {
        files.insert(GOVERNANCE.into(), (file.bytes().into(), false));
    }
    if let Some(model) = &library.setup.model {
        for file in model.files() {
            let path = format!("{MODELS}/{}/{}", model.name, file.origin.relative);
            files.insert(path, (file.bytes().into(), false));
        }
    }
    files
}

/// Whether a copy of a skill goes along. A link or a dependency may name one.
pub fn has_copy(skill: &Entry, copy: &Entry) -> bool {
    let is_named = skill.declared.is_some() || skill.around.is_one_file;
    is_named && copy.origin.layer == skill.origin.layer
}

/// The files that neither an entry nor the config accounts for.
pub fn other_files(library: &Library) -> Files<'_> {
    let mut files = Files::new();
    for skill in &library.entries {
        for copy in skill.copies.iter().filter(|copy| has_copy(skill, copy)) {
            add_entry(library, copy, &mut files);
        }
    }
    let records = &library.setup.source_records;
    for file in library.licences.iter().chain(&library.plugin_lists).chain(records) {
        let layer = &library.setup.layers[file.origin.layer];
        // What lies above the library may have the line endings of the system that checked it out.
        let bytes = match file.text() {
            Some(text) if file.origin.relative == LICENCE_FROM_ABOVE => text.as_bytes(),
            _ => file.bytes(),
        };
        if library.uses_layer(file.origin.layer) {
            files.insert(join(&root(layer), &file.origin.relative), (bytes.into(), false));
        }
    }
    files
}

/// Where an entry's folder or file lies.
pub fn path(library: &Library, skill: &Entry) -> String {
    let layer = root(&library.setup.layers[skill.origin.layer]);
    match paths::normalise(&join(&layer, &skill.origin.relative)) {
        path if path.is_empty() => ".".into(),
        path => path,
    }
}

impl Stated {
    pub fn of(library: &Library) -> Self {
        let registry = portable_registry(library);
        let document = portable_config(library, !registry.is_empty());
        let mut config: Value = toml_edit::de::from_document(document).expect("it is TOML");
        // A TOML date reaches serde as a map, and may be written in quotes too.
        let waivers = &library.setup.config.waiver;
        if !waivers.is_empty() {
            config["waiver"] = json!(waivers);
        }
        config.sort_all_objects();
        Self { config, registry }
    }

    /// What is stated for each of the library's entries, in their order.
    pub fn facts(&self, library: &Library) -> Vec<BTreeMap<String, Value>> {
        let tables = self.config["skill"].as_object().into_iter().flatten();
        let tables: HashMap<_, _> = tables.map(|(key, table)| (folder_key(key), table)).collect();
        let listed: HashMap<_, _> =
            self.registry.iter().rev().map(|facts| (facts["path"].as_str(), facts)).collect();
        let of_entry = |skill: &Entry| {
            let Origin { layer, relative, .. } = &skill.origin;
            let table = tables.get(&qualified(library, skill)).or(tables.get(relative));
            let in_config = table.and_then(|table| table.as_object()).cloned();
            let mut facts = BTreeMap::from_iter(in_config.unwrap_or_default());
            if *layer == 0
                && let Some(&listed) = listed.get(&Some(relative.as_str()))
            {
                facts.insert("registry".into(), listed.clone());
            }
            facts
        };
        library.entries.iter().map(of_entry).collect()
    }
}

fn add_entry<'l>(library: &Library, skill: &'l Entry, files: &mut Files<'l>) {
    let layer = root(&library.setup.layers[skill.origin.layer]);
    for file in skill.members() {
        let path = join(&layer, &skill.path_in_layer(file));
        files.insert(path, (file.content.bytes().into(), file.content.executable));
    }
}

/// The key of an entry's own `[skill."…"]`.
pub fn qualified(library: &Library, skill: &Entry) -> String {
    let Origin { layer, relative, .. } = &skill.origin;
    folder_key(&join(library.setup.layers[*layer].qualifier(), relative))
}

/// Where a layer lies.
pub fn root(layer: &Layer) -> String {
    match layer.root.layer {
        0 => String::new(),
        _ if layer.upstream.is_some() => join(upstream::FOLDER, &layer.name),
        index => format!(".layers/{index}/{}", layer.name),
    }
}

fn portable_config(library: &Library, has_registry: bool) -> DocumentMut {
    let setup = &library.setup;
    let text = setup.config_file.as_ref().and_then(|file| file.text()).unwrap_or_default();
    let mut config: DocumentMut = text.parse().expect("the config was read");
    retired::remove(&mut config);
    config["profile"] = value(setup.config.profile.name());

    let layers = library.lower_layers().filter(|layer| layer.upstream.is_none()).map(|layer| {
        Table::from_iter([("path", root(layer)), ("profile", layer.profile.name().into())])
    });
    let layers: ArrayOfTables = layers.collect();
    let has_agents =
        library.entries.iter().any(|skill| !skill.is_skill() && !skill.around.is_one_file);
    let agents = if has_agents { setup.config.agents.as_ref() } else { None };
    for (key, item) in [
        ("layer", (!layers.is_empty()).then_some(Item::ArrayOfTables(layers))),
        ("agents", agents.map(|path| value(folder_key(path.get_ref())))),
        ("registry", has_registry.then(|| value(REGISTRY))),
    ] {
        config.remove(key);
        config.extend(item.map(|item| (key, item)));
    }

    if setup.governance.is_some() {
        config["policy"]["rules_text"] = value(GOVERNANCE);
    }
    if let Some(model) = &setup.model {
        config["search"]["model"] = value(join(MODELS, &model.name));
    }

    forget_withdrawn(library, &mut config);
    write_down_names(library, &mut config);
    write_down_members(library, &mut config);
    config
}

/// What the config states of a withdrawn skill, such as its description, is text of that skill.
fn forget_withdrawn(library: &Library, config: &mut DocumentMut) {
    if library.withdrawn.is_empty() {
        return;
    }
    let Some(tables) = config.get_mut("skill").and_then(Item::as_table_like_mut) else { return };
    let keys = |skill: &Entry| [qualified(library, skill), skill.origin.relative.clone()];
    let served: HashSet<_> = library.entries.iter().flat_map(keys).collect();
    for key in library.setup.config.skill.keys().map(|key| key.get_ref()) {
        if library.withdrawn.holds_written(key) && !served.contains(&folder_key(key)) {
            tables.remove(key);
        }
    }
    if tables.is_empty() {
        config.remove("skill");
    }
}

/// A bundle has no links, and its root has another name. So a name that came from either, or from
/// a clash, is written down, and so is the skill that a dependency found through them.
fn write_down_names(library: &Library, config: &mut DocumentMut) {
    let setup = &library.setup;
    let renamed: HashSet<_> = library.clashes.iter().flat_map(|clash| &clash.renamed).collect();
    let keys = setup.config.skill.keys().map(|key| key.get_ref());
    let tables: HashMap<_, _> = keys.map(|key| (folder_key(key), key)).collect();
    for skill in &library.entries {
        let (relative, own) = (&skill.origin.relative, qualified(library, skill));
        let table = tables.get(&own).or(tables.get(relative)).copied().unwrap_or(&own);
        let is_plain = skill.declared.is_some()
            || !skill.is_skill()
            || skill.around.is_one_file
            || skill.name == crate::library::name::slug(file_name(relative));
        if !is_plain || renamed.contains(&skill.name) || skill.name != skill.own_name {
            config["skill"][table]["name"] = value(&skill.name);
        }
        // The lock file, which knows that the stated licence has ended, does not go along.
        if let Some(Claim { statement, fault: Some(Fault::Outdated), .. }) = &skill.claim {
            config["skill"][table]["license-terms"] = value(&statement.terms);
        }
        for Reference { name, target, .. } in skill.references() {
            let Some(target) = *target else { continue };
            let needed = &library.entries[target];
            let is_real_path = [paths::normalise(name), paths::normalise(&join(relative, name))]
                .contains(&needed.origin.relative);
            if library.index.named(name).is_none() && !is_real_path {
                config["skill"][table]["aliases"][name] = value(&needed.name);
            }
        }
    }
}

/// A bundle may lack the copy or the shadowed skill by which a team chose a skill.
fn write_down_members(library: &Library, config: &mut DocumentMut) {
    for (team, at) in &library.chosen_for_others {
        let name = library.entries[*at].name.as_str();
        let skills = config["team"][team]["skills"].or_insert(value(toml_edit::Array::new()));
        if let Some(skills) = skills.as_array_mut()
            && !skills.iter().any(|listed| listed.as_str() == Some(name))
        {
            skills.push(name);
        }
    }
}

/// The entries of the skills that are served.
fn portable_registry(library: &Library) -> Vec<Value> {
    let in_first_layer = library.entries.iter().filter(|skill| skill.origin.layer == 0);
    let by_folder: HashMap<_, _> =
        in_first_layer.map(|skill| (&skill.origin.relative, skill)).collect();
    let skill_in = |path: &str| {
        let folders = registry::folders(path, &library.setup.layers[0].name);
        folders.iter().find_map(|folder| by_folder.get(folder).copied())
    };
    let entries = library.registry.iter().flatten().filter_map(|entry| {
        let skill = skill_in(&entry.facts.path)?;
        let needed = skill
            .dependencies
            .iter()
            .find(|needed| Some(&needed.name) == entry.facts.dependency.as_ref());
        let mut facts = json!(entry.facts);
        facts["path"] = json!(skill.origin.relative);
        facts["dependency"] =
            json!(needed.and_then(|needed| Some(&library.entries[needed.target?].name)));
        facts.as_object_mut()?.retain(|_, value| !value.is_null());
        Some(facts)
    });
    entries.collect()
}
