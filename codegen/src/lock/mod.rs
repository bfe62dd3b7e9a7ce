//! A library by its digests: what `skillbake.lock` records, and a server says of itself.

pub mod origins;

mod approval;

use std::collections::{BTreeMap, BTreeSet, HashSet};

pub use approval::{Approval, Mismatch};
use rayon::prelude::*;
use serde_json::{Value, json};
use skillbake_catalog::lock;
use skillbake_catalog::lock::{Lock, Provenance};
use skillbake_catalog::teams::EVERYONE;
use skillbake_files::digest::Digest;

use crate::analysis::capability;
use crate::analysis::capability::is_script;
use crate::analysis::risk::Act;
use crate::library::content::join;
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::render::bundle;
use crate::render::bundle::Stated;

/// Nothing in it depends on where the library lies, or on the platform that reads it.
#[cfg(feature = "cli")]
pub fn of(library: &Library) -> Lock {
    with_acts(library, &crate::analysis::risk::of_files(library))
}

/// The lock of a library whose files' acts are known.
pub fn with_acts(library: &Library, acts: &[Vec<Act>]) -> Lock {
    let stated = Stated::of(library);
    let parts = (&library.entries, stated.facts(library), capability::of_entries(library, acts));
    let mut skills: Vec<_> = parts
        .into_par_iter()
        .map(|(skill, facts, lines)| (skill.name.clone(), entry(library, skill, facts, lines)))
        .collect();
    let agents = skills.split_off(library.skills().len());
    let mut lock = Lock {
        config: settings(library, &stated),
        waivers: library.setup.config.waiver.iter().map(|waiver| json!(waiver)).collect(),
        teams: teams(library),
        skills: skills.into_iter().collect(),
        agents: agents.into_iter().collect(),
        ..Lock::default()
    };
    let of_entries = lock
        .entries()
        .flat_map(|(_, entry)| entry.files.keys().map(|path| join(&entry.path, path)));
    let of_entries: HashSet<_> = of_entries.collect();
    for (path, (bytes, is_executable)) in bundle::other_files(library) {
        if of_entries.contains(&path) {
            continue;
        }
        if is_executable {
            lock.executable.insert(path.clone());
        }
        lock.files.insert(path, Digest::of(&bytes).to_string());
    }
    lock.finish()
}

fn teams(library: &Library) -> BTreeMap<String, BTreeSet<String>> {
    let everyone = library.teams.iter().find(|team| team.name == EVERYONE);
    let common = everyone.map_or(&[][..], |team| &team.members);
    let mut teams = BTreeMap::new();
    for team in &library.teams {
        let is_own = |at: &&usize| team.name == EVERYONE || common.binary_search(at).is_err();
        let names = team.members.iter().filter(is_own).map(|at| library.entries[*at].name.clone());
        teams.insert(team.name.clone(), names.collect());
    }
    teams
}

fn provenance(library: &Library, entry: &Entry) -> Option<Provenance> {
    let upstream = library.setup.layers[entry.origin.layer].upstream.as_ref()?;
    let relative = entry.origin.relative.as_str();
    Some(Provenance {
        repository: upstream.repository.clone(),
        commit: upstream.commit.clone(),
        path: if relative.is_empty() { "." } else { relative }.into(),
        edited: entry.members().any(|file| !upstream.has(&file.content)),
    })
}

/// A setting that is left alone is left out, so that a new one changes no existing digest.
fn settings(library: &Library, stated: &Stated) -> BTreeMap<String, Value> {
    let config = &library.setup.config;
    let profiles: Vec<_> = library.lower_layers().map(|layer| layer.profile).collect();
    let plugins = library.plugins.iter().filter(|plugin| library.uses_layer(plugin.layer));
    let sources = library.lower_layers().filter_map(|layer| {
        let upstream = layer.upstream.as_ref()?;
        Some(json!({"name": layer.name, "repository": upstream.repository, "commit": upstream.commit}))
    });
    let model = library.setup.model.as_ref().map(|model| {
        json!({"name": model.name, "digest": model.digest().to_string(), "license": model.licence()})
    });
    let settings = [
        (lock::STATED, json!(Digest::of_json(&(&stated.config, &stated.registry)).to_string())),
        (lock::WITHDRAWN, json!(config.withdrawn)),
        (lock::RESTORED, json!(config.restored)),
        ("model", json!(model)),
        ("sources", sources.collect()),
        ("plugins", plugins.map(|plugin| plugin.facts()).collect()),
        ("profile", json!(config.profile)),
        ("layer", json!(profiles)),
        ("exclude", json!(config.exclude)),
        ("license", json!(config.license)),
        ("licenses", json!(config.licenses)),
        ("rules", json!(config.rules)),
        ("secret", json!(config.secret)),
        ("server", json!(config.server)),
        ("audit", json!(config.audit)),
        ("policy", json!(config.compiled_policy)),
        (
            "rules_text",
            json!(library.setup.governance.as_ref().map(|file| file.digest().to_string())),
        ),
    ];
    let is_set = |(key, value): &(&str, Value)| {
        let is_empty = [json!(null), json!([]), json!({})].contains(value);
        let is_empty_allow_list = *key == "licenses" && *value == json!([]);
        !is_empty || is_empty_allow_list
    };
    settings.into_iter().filter(is_set).map(|(key, value)| (key.to_owned(), value)).collect()
}

fn entry(
    library: &Library,
    skill: &Entry,
    stated: BTreeMap<String, Value>,
    capabilities: Vec<String>,
) -> lock::Entry {
    let files = skill.members().map(|file| (file.path.clone(), file.content.digest().to_string()));
    let executable = skill.members().filter(|file| file.content.executable);
    let scripts = skill.files.iter().filter(|file| is_script(file));
    let entry = lock::Entry {
        origin: provenance(library, skill),
        capabilities,
        digest: String::new(),
        license: skill.license.clone(),
        stated_license: skill.claim.as_ref().map(|claim| claim.statement.clone()),
        path: bundle::path(library, skill),
        stated,
        files: files.collect(),
        executable: executable.map(|file| file.path.clone()).collect(),
        scripts: scripts.map(|file| file.path.clone()).collect(),
    };
    entry.finish()
}
