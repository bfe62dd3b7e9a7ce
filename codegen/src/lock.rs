//! A library by its digests: what `skillbake.lock` records, and a server says of itself.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::{Value, json};
use skillbake_tables::digest::Digest;
use skillbake_tables::manifest::{self, LOCK_VERSION, Lock};

use crate::discover::Member;
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::rule::Edition;

/// Nothing in it depends on where the library lies, or on the platform that reads it.
pub fn of(library: &Library) -> Lock {
    let locked = |entries: &[Entry]| {
        entries.par_iter().map(|skill| (skill.name.clone(), entry(library, skill))).collect()
    };
    let config = settings(library);
    let mut lock = Lock {
        // An earlier skillbake can go on reading a file that holds nothing new.
        version: if config.contains_key("plugins") { LOCK_VERSION } else { 1 },
        digest: String::new(),
        config,
        waivers: library.setup.config.waiver.iter().map(|waiver| json!(waiver)).collect(),
        skills: locked(library.skills()),
        agents: locked(library.agents()),
    };
    lock.digest = lock.compute_digest().to_string();
    lock
}

/// Whether a file is meant to be run. The mode is no guide: some file systems set it on all.
pub fn is_script(file: &Member) -> bool {
    const EXTENSIONS: [&str; 13] =
        ["py", "sh", "bash", "zsh", "ps1", "bat", "cmd", "js", "mjs", "cjs", "rb", "pl", "exe"];
    let extension = file.path.rsplit_once('.').map_or(String::new(), |(_, end)| end.to_lowercase());
    let bytes = file.source.bytes();
    let in_scripts = file.path.trim_start_matches("_plugin/").starts_with("scripts/")
        && !["md", "txt", "json", "yaml", "yml", "xml", "xsd"].contains(&&*extension);
    EXTENSIONS.contains(&&*extension)
        || in_scripts
        || bytes.starts_with(b"#!")
        || bytes.starts_with(b"\x7fELF")
}

/// A setting that is left alone is left out, so that a new one changes no existing digest.
fn settings(library: &Library) -> BTreeMap<String, Value> {
    let config = &library.setup.config;
    let profiles: Vec<_> = library.lower_layers().map(|layer| layer.profile).collect();
    let edition = if config.edition == Edition::First { None } else { Some(config.edition as u8) };
    let plugins = library.plugins.iter().filter(|plugin| library.uses_layer(plugin.layer));
    let settings = [
        ("plugins", plugins.map(|plugin| plugin.facts()).collect()),
        ("edition", json!(edition)),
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
