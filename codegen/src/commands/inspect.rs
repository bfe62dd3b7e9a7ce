//! Reads a server's manifest out of its executable, and describes it.

use std::fmt::Write;

use serde_json::Value;
use skillbake_catalog::blob::Blob;
use skillbake_catalog::lock::Lock;
use skillbake_catalog::manifest::Manifest;
use skillbake_text::{counted, visible};

use crate::analysis::capability::Weight;
use crate::library::plugin::NEVER_RUN;

/// The manifest, if the content is intact. The file is a stranger's, so no offset is trusted.
pub fn manifest(blob: Blob<'_>) -> Option<Manifest> {
    let manifest: Manifest =
        serde_json::from_slice(blob.try_bytes(blob.header().manifest)?).ok()?;
    if blob.is_intact() && manifest.lock.adds_up() { Some(manifest) } else { None }
}

/// What a reviewer needs to know of a library.
pub fn describe(manifest: &Manifest) -> String {
    let lock = &manifest.lock;
    let toolchain: Vec<_> = manifest
        .toolchain
        .iter()
        .map(|(key, value)| format!("{key} {}", value.trim_start_matches("rustc ")))
        .collect();
    let mut lines = vec![
        format!("{} {}", manifest.name, manifest.version),
        format!("digest:    {}", lock.digest),
        format!("toolchain: {}", toolchain.join(", ")),
    ];
    if manifest.unapproved {
        lines.insert(1, "status:    unapproved: the library differed from its lock file".into());
    }
    lines.extend(governance(lock));
    if let Some(model) = lock.config.get("model") {
        let fact = |key: &str| model[key].as_str();
        lines.push(format!(
            "model:     {}  {}, {}",
            fact("name").unwrap_or_default(),
            fact("digest").unwrap_or_default(),
            fact("license").unwrap_or("no licence stated")
        ));
    }
    for (name, reason) in lock.withdrawals() {
        lines.push(format!("withdrawn: {name}: {reason}"));
    }
    lines.extend(plugins(lock));
    lines.extend(teams(lock));
    for (kind, entries) in [("skill", &lock.skills), ("agent", &lock.agents)]
        .into_iter()
        .filter(|(_, entries)| !entries.is_empty())
    {
        lines.extend([String::new(), format!("{}:", counted(entries.len(), kind))]);
        let width = entries.keys().map(String::len).max().unwrap_or(0).min(40);
        for (name, entry) in entries {
            let licence = entry.license.as_deref().unwrap_or("no licence stated");
            lines.push(format!(
                "  {name:width$}  {}  {}, {licence}",
                entry.digest,
                counted(entry.files.len(), "file")
            ));
            lines.extend(entry.origin.iter().map(|origin| format!("      from {origin}")));
            lines.extend(teams_of(lock, name));
            let results = manifest.evals.iter().filter(|result| result.skill == *name);
            lines.extend(results.map(|result| format!("      eval: {}", result.describe(lock))));
            let mut capabilities = Vec::from_iter(&entry.capabilities);
            capabilities.sort_by_key(|line| Weight::of(line));
            lines.extend(capabilities.iter().map(|line| format!("      {line}")));
            if !lock.has_capabilities() {
                lines.extend(entry.scripts.iter().map(|script| format!("      script: {script}")));
            }
        }
    }
    lines.iter().map(|line| visible(line) + "\n").collect()
}

fn teams(lock: &Lock) -> Vec<String> {
    if lock.teams.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![String::new(), format!("{}:", counted(lock.teams.len(), "team"))];
    for team in lock.teams.keys() {
        let skills = lock.members(team).into_iter().filter(|name| lock.skills.contains_key(*name));
        lines.push(format!("  {team}: {}", counted(skills.count(), "skill")));
    }
    lines
}

/// The line that says who gets an entry, if there are teams.
fn teams_of(lock: &Lock, name: &str) -> Option<String> {
    if lock.teams.is_empty() {
        return None;
    }
    let having = lock.teams.iter().filter(|(_, members)| members.contains(name));
    let teams = Vec::from_iter(having.map(|(team, _)| team.as_str())).join(", ");
    Some(format!("      for {}", if teams.is_empty() { "no team" } else { &teams }))
}

fn plugins(lock: &Lock) -> Vec<String> {
    let Some(Value::Array(plugins)) = lock.config.get("plugins") else { return Vec::new() };
    let mut lines = vec![String::new(), format!("{}:", counted(plugins.len(), "plugin"))];
    for plugin in plugins {
        let facts =
            ["name", "version", "author", "license"].iter().filter_map(|key| plugin[key].as_str());
        lines.push(format!("  {}", Vec::from_iter(facts).join(", ")));
        for kind in plugin["left_out"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let known = NEVER_RUN.iter().find(|(key, ..)| *key == kind);
            lines.push(format!("      left out: its {}", known.map_or(kind, |(.., what)| what)));
        }
    }
    lines
}

fn governance(lock: &Lock) -> Vec<String> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let setting = |key: &str| lock.config.get(key).unwrap_or(&Value::Null);
    let items = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let or_none =
        |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };

    let mut profile = plain(setting("profile"));
    if setting("layer").is_array() {
        let _ = write!(
            profile,
            "; lower layers: {}",
            or_none(items(setting("layer")).iter().map(plain).collect())
        );
    }
    let (mut rules_off, mut rules_set) = (Vec::new(), Vec::new());
    for (rule, level) in setting("rules").as_object().into_iter().flatten() {
        if level == "off" {
            rules_off.push(rule.clone());
        } else {
            rules_set.push(format!("{rule} = {}", plain(level)));
        }
    }
    let waivers =
        if lock.waivers.is_empty() { "none".into() } else { lock.waivers.len().to_string() };
    let mut lines = vec![
        format!("profile:   {profile}"),
        format!("rules off: {}", or_none(rules_off)),
        format!("rules set: {}", or_none(rules_set)),
        format!("waivers:   {waivers}"),
    ];
    for waiver in &lock.waivers {
        let until =
            waiver.get("expires").map_or(String::new(), |day| format!(", until {}", plain(day)));
        lines.push(format!(
            "  {} in {}{until}: {}",
            plain(&waiver["rule"]),
            plain(&waiver["path"]),
            plain(&waiver["reason"])
        ));
    }
    let policy = setting("policy");
    let rules = items(&policy["rules"]);
    let count = if policy.is_null() { "none".into() } else { counted(rules.len(), "rule") };
    lines.push(format!("policy:    {count}"));
    for rule in rules {
        lines.push(format!(
            "  TIER-{} {}: {}",
            rule["tier"],
            plain(&rule["id"]),
            plain(&rule["reason"])
        ));
    }
    for (label, value) in [
        ("audit to:  ", &setting("audit")["dir"]),
        ("says:      ", &setting("server")["instructions"]),
    ] {
        lines.extend(value.as_str().map(|text| format!("{label}{text}")));
    }
    lines
}
