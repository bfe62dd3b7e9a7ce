//! What format versions 1 and 2 mean by the fields that they share with version 3.
//!
//! They have no modes, paths or stated facts, and no files beside the entries'. An entry's digest
//! is of its files and of the facts that it was served with. Version 1 has no capabilities.

use std::collections::BTreeMap;

use serde_json::Value;
use skillbake_files::digest::Digest;

use super::content::{Lock, STATED, VERSION};

const RETIRED_KEY: &str = "edition";
const RETIRED_RULE: &str = "lock-outdated";
/// The only parts of a plugin that version 2 records as left out.
const RECORDED_PARTS: [&str; 3] = ["hooks", "mcpServers", "lspServers"];

impl Lock {
    /// Whether it has format version 1 or 2.
    pub fn is_earlier_format(&self) -> bool {
        self.version < VERSION
    }

    /// Whether it says what each entry can do.
    pub fn has_capabilities(&self) -> bool {
        self.version > 1
    }
}

pub(super) fn digest(lock: &Lock) -> Digest {
    let digests = [&lock.skills, &lock.agents].map(|entries| {
        entries.iter().map(|(name, entry)| (name, &entry.digest)).collect::<BTreeMap<_, _>>()
    });
    Digest::of_json(&(&lock.config, &lock.waivers, digests))
}

/// Those of a lock's settings that a lock file of `version` has too, and that still have an effect.
pub(super) fn settings(lock: &Lock, version: u32) -> BTreeMap<String, Value> {
    let mut settings = lock.settings();
    settings.remove(RETIRED_KEY);
    if let Some(Value::Object(rules)) = settings.get_mut("rules") {
        rules.shift_remove(RETIRED_RULE);
        if rules.is_empty() {
            settings.remove("rules");
        }
    }
    if version < VERSION {
        settings.remove(STATED);
        if let Some(Value::Array(plugins)) = settings.get_mut("plugins") {
            plugins.iter_mut().for_each(keep_recorded_parts);
        }
    }
    if version == 1 {
        settings.remove("plugins");
    }
    settings
}

fn keep_recorded_parts(plugin: &mut Value) {
    let Value::Object(facts) = plugin else { return };
    if let Some(Value::Array(parts)) = facts.get_mut("left_out") {
        parts.retain(|part| RECORDED_PARTS.iter().any(|recorded| part == recorded));
        if parts.is_empty() {
            facts.shift_remove("left_out");
        }
    }
}

/// The waivers that still have an effect.
pub(super) fn waivers(lock: &Lock) -> Vec<&Value> {
    lock.waivers.iter().filter(|waiver| waiver["rule"] != RETIRED_RULE).collect()
}
