//! The library as one self-contained folder that compiles to the same digest.
//!
//! The first layer lies at the root and the others under `.layers/` or `.sources/`. The config and
//! the registry are rewritten to match, since theirs are paths on the author's machine.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::json;
use skillbake_tables::paths;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::config::{self, folder_key};
use crate::discover::{Layer, REGISTRY};
use crate::parse::entry::Reference;
use crate::parse::licence::{Claim, Fault};
use crate::parse::{Library, registry};
use crate::source::{Origin, file_name, join};
use crate::upstream;

/// Hidden, so that a library that is one skill does not take it for a file of that skill.
const GOVERNANCE: &str = ".policy/GOVERNANCE.md";
/// The search model's folder lies in this one.
const MODELS: &str = ".model";

/// Each file's bytes and whether it is executable, by path.
pub fn files(library: &Library) -> BTreeMap<String, (Cow<'_, [u8]>, bool)> {
    let mut files = BTreeMap::new();
    // Copies go along, since a link or a dependency may name one.
    let with_copies = library.entries.iter().flat_map(|skill| {
        std::iter::once(skill).chain(skill.copies.iter().filter(|copy| {
            copy.origin.layer == skill.origin.layer
                && (skill.declared.is_some() || skill.around.is_one_file)
        }))
    });
    for skill in with_copies {
        let layer = root(&library.setup.layers[skill.origin.layer]);
        for file in skill.members() {
            let path = join(&layer, &skill.path_in_layer(file));
            files.insert(path, (file.source.bytes().into(), file.source.executable));
        }
    }
    let records = &library.setup.source_records;
    for file in library.licences.iter().chain(&library.plugin_lists).chain(records) {
        let layer = &library.setup.layers[file.origin.layer];
        if library.uses_layer(file.origin.layer) {
            files.insert(join(&root(layer), &file.origin.relative), (file.bytes().into(), false));
        }
    }
    if let Some(file) = &library.setup.governance {
        files.insert(GOVERNANCE.into(), (file.bytes().into(), false));
    }
    if let Some(model) = &library.setup.model {
        for file in model.files() {
            let path = format!("{MODELS}/{}/{}", model.name, file.origin.relative);
            files.insert(path, (file.bytes().into(), false));
        }
    }
    let registry = portable_registry(library);
    let config = portable_config(library, registry.is_some());
    for (path, text) in [(config::FILE, Some(config)), (REGISTRY, registry)] {
        files.extend(text.map(|text| (path.into(), (text.into_bytes().into(), false))));
    }
    files
}

fn root(layer: &Layer) -> String {
    match layer.root.layer {
        0 => String::new(),
        _ if layer.upstream.is_some() => join(upstream::FOLDER, &layer.name),
        index => format!(".layers/{index}/{}", layer.name),
    }
}

fn portable_config(library: &Library, has_registry: bool) -> String {
    let setup = &library.setup;
    let text = setup.config_file.as_ref().and_then(|file| file.text()).unwrap_or_default();
    let mut config: DocumentMut = text.parse().expect("the config was read");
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

    write_down_names(library, &mut config);
    config.to_string()
}

/// A bundle has no links, and its root has another name. So a name that came from either, or from
/// a clash, is written down, and so is the skill that a dependency found through them.
fn write_down_names(library: &Library, config: &mut DocumentMut) {
    let setup = &library.setup;
    let renamed: HashSet<_> = library.clashes.iter().flat_map(|clash| &clash.renamed).collect();
    let keys = setup.config.skill.keys().map(|key| key.get_ref());
    let tables: HashMap<_, _> = keys.map(|key| (folder_key(key), key)).collect();
    for skill in &library.entries {
        let Origin { layer, relative, .. } = &skill.origin;
        let own = folder_key(&join(setup.layers[*layer].qualifier(), relative));
        let table = tables.get(&own).or(tables.get(relative)).copied().unwrap_or(&own);
        let is_plain = skill.declared.is_some()
            || !skill.is_skill()
            || skill.around.is_one_file
            || skill.name == crate::name::slug(file_name(relative));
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

/// The entries of the skills that are served.
fn portable_registry(library: &Library) -> Option<String> {
    let in_first_layer = library.entries.iter().filter(|skill| skill.origin.layer == 0);
    let by_folder: HashMap<_, _> =
        in_first_layer.map(|skill| (&skill.origin.relative, skill)).collect();
    let skill_in = |path: &str| {
        let folders = registry::folders(path, &library.setup.layers[0].name);
        folders.iter().find_map(|folder| by_folder.get(folder).copied())
    };
    let entries = library.registry.as_ref().ok()?.iter().filter_map(|entry| {
        let skill = skill_in(&entry.facts.path)?;
        let needed = skill
            .dependencies
            .iter()
            .find(|needed| Some(&needed.name) == entry.facts.dependency.as_ref());
        let mut facts = json!(entry.facts);
        facts["path"] = json!(skill.origin.relative);
        facts["dependency"] =
            json!(needed.and_then(|needed| Some(&library.entries[needed.target?].name)));
        Some(facts)
    });
    let entries: Vec<_> = entries.collect();
    (!entries.is_empty()).then(|| format!("{:#}\n", json!({"skills": entries})))
}
