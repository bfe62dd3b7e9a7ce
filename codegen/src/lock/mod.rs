//! A library by its digests: what `skillbake.lock` records, and a server says of itself.

mod record;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::{Value, json};
use skillbake_tables::digest::Digest;
use skillbake_tables::manifest::{self, LOCK_VERSION, Lock};

use crate::capability::{self, is_script};
use crate::parse::Library;
use crate::parse::entry::Entry;
pub use record::{Provenance, Record, Traits};

/// Nothing in it depends on where the library lies, or on the platform that reads it.
pub fn of(library: &Library) -> Lock {
    let locked = |entries: &[Entry]| {
        entries.par_iter().map(|skill| (skill.name.clone(), entry(library, skill))).collect()
    };
    let mut lock = Lock {
        version: LOCK_VERSION,
        digest: String::new(),
        config: settings(library),
        waivers: library.setup.config.waiver.iter().map(|waiver| json!(waiver)).collect(),
        skills: locked(library.skills()),
        agents: locked(library.agents()),
    };
    lock.digest = lock.compute_digest().to_string();
    lock
}

/// The lock, with where each entry came from and what it can do.
pub fn record(library: &Library) -> Record {
    let lock = of(library);
    let entries = library.entries.iter().zip(capability::of_entries(library));
    let traits = entries.map(|(entry, capabilities)| {
        (entry.name.clone(), Traits { origin: provenance(library, entry), capabilities })
    });
    Record { lock, traits: traits.collect() }
}

fn provenance(library: &Library, entry: &Entry) -> Option<Provenance> {
    let upstream = library.setup.layers[entry.origin.layer].upstream.as_ref()?;
    Some(Provenance {
        repository: upstream.repository.clone(),
        commit: upstream.commit.clone(),
        path: if entry.origin.relative.is_empty() {
            ".".into()
        } else {
            entry.origin.relative.clone()
        },
        edited: entry.members().any(|file| !upstream.has(&file.source)),
    })
}

/// A setting that is left alone is left out, so that a new one changes no existing digest.
fn settings(library: &Library) -> BTreeMap<String, Value> {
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
        ("model", json!(model)),
        ("sources", sources.collect()),
        ("plugins", plugins.map(|plugin| plugin.facts()).collect()),
        ("profile", json!(config.profile)),
        ("layer", json!(profiles)),
        ("exclude", json!(config.exclude)),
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
        *key == "licenses" && value.is_array()
            || ![json!(null), json!([]), json!({})].contains(value)
    };
    settings.into_iter().filter(is_set).map(|(key, value)| (key.to_owned(), value)).collect()
}

fn entry(library: &Library, skill: &Entry) -> manifest::Entry {
    let files: BTreeMap<_, _> =
        skill.members().map(|file| (file.path.clone(), file.source.digest().to_string())).collect();
    let needs =
        skill.references().filter_map(|reference| Some(&library.entries[reference.target?].name));
    // These are the facts that can come from outside the files.
    let facts = (
        &skill.description,
        &skill.title,
        skill.category(),
        &skill.tags,
        &skill.capabilities,
        &skill.version,
        &skill.license,
    );
    manifest::Entry {
        digest: Digest::of_json(&(&files, facts, needs.collect::<Vec<_>>())).to_string(),
        license: skill.license.clone(),
        scripts: skill
            .files
            .iter()
            .filter(|file| is_script(file))
            .map(|file| file.path.clone())
            .collect(),
        files,
    }
}
