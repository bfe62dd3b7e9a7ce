//! What a lock file holds.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::teams::EVERYONE;

/// The format version that is written.
pub const VERSION: u32 = 3;
/// The key of [`Lock::config`] that has the digest of all that the config and the registry state.
pub const STATED: &str = "stated";
/// The key that has the withdrawn skills, by name.
pub const WITHDRAWN: &str = "withdrawn";
/// The key that has how often each skill's withdrawal was taken back.
pub const RESTORED: &str = "restored";

/// The content of `skillbake.lock`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Lock {
    /// The format version.
    pub version: u32,
    /// The version of the skillbake that wrote it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub skillbake: String,
    /// The library's digest: of all that is pinned.
    pub digest: String,
    /// The digest of the entries as they were written, with what was derived.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub checksum: String,
    /// The settings, by top-level key. Comments and layout do not count.
    pub config: BTreeMap<String, Value>,
    /// Every waiver.
    pub waivers: Vec<Value>,
    /// The digest of each file that a server holds beside its entries', such as a licence.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// Those of them that have the execute bit.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub executable: BTreeSet<String>,
    /// The skills and agents of each team, less those that it has as a part of `everyone`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub teams: BTreeMap<String, BTreeSet<String>>,
    /// Every skill, by name.
    pub skills: BTreeMap<String, Entry>,
    /// Every agent, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<String, Entry>,
}

/// One skill or agent. What a reviewer should see first stands right under its name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    /// Where `skillbake add` took it from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Provenance>,
    /// What it can do, a line each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub capabilities: Vec<String>,
    /// The digest of its files, their modes and the facts that are stated for it.
    pub digest: String,
    /// Its licence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    /// Set if that is the config's word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stated_license: Option<Statement>,
    /// Where it lies in the library's bundle.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// What the config and the registry say of it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stated: BTreeMap<String, Value>,
    /// The digest of each file, by path.
    pub files: BTreeMap<String, String>,
    /// Those of them that have the execute bit.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub executable: BTreeSet<String>,
    /// Those of them that are meant to be run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scripts: Vec<String>,
}

/// A licence that the config states.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Statement {
    /// The key of its `[skill."…"]`. The library's `license` has none.
    pub table: Option<String>,
    /// The licence.
    pub license: String,
    /// The digest of the terms that it was stated for.
    pub terms: String,
}

/// A place in another repository.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Provenance {
    /// A URL without credentials, or a folder.
    pub repository: String,
    /// A plain folder has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The skill's path there.
    pub path: String,
    /// Whether the library's copy was changed since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
}

impl Lock {
    /// The skills, then the agents.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.skills.iter().chain(&self.agents).map(|(name, entry)| (name.as_str(), entry))
    }

    /// The skill or the agent of this name.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.skills.get(name).or(self.agents.get(name))
    }

    /// All that a team gets, which is nothing if there is no such team.
    pub fn members(&self, team: &str) -> BTreeSet<&str> {
        let Some(own) = self.teams.get(team) else { return BTreeSet::new() };
        let common = self.teams.get(EVERYONE).into_iter().flatten();
        own.iter().chain(common).map(String::as_str).collect()
    }

    /// Why each withdrawn skill was withdrawn, by name.
    pub fn withdrawals(&self) -> BTreeMap<&str, &str> {
        let all = self.config.get(WITHDRAWN).and_then(Value::as_object).into_iter().flatten();
        all.map(|(name, it)| (name.as_str(), it["reason"].as_str().unwrap_or_default())).collect()
    }

    /// `skill` or `agent`.
    pub fn kind_of(&self, name: &str) -> &'static str {
        if self.agents.contains_key(name) { "agent" } else { "skill" }
    }

    /// Each entry's name with a capability that it does not have in `other`.
    pub fn capabilities_beyond<'l>(&'l self, other: &Self) -> Vec<(&'l str, &'l str)> {
        let mut beyond = Vec::new();
        for (name, entry) in self.entries() {
            let known: HashSet<_> =
                other.entry(name).iter().flat_map(|it| &it.capabilities).collect();
            let new = entry.capabilities.iter().filter(|line| !known.contains(line));
            beyond.extend(new.map(|line| (name, line.as_str())));
        }
        beyond
    }

    /// Each entry of both whose origin is not the same, with the old one and the new one.
    pub fn moves_from<'l>(&'l self, old: &'l Self) -> Vec<(&'l str, [Option<&'l Provenance>; 2])> {
        let both = self.entries().filter_map(|(name, new)| {
            Some((name, [old.entry(name)?.origin.as_ref(), new.origin.as_ref()]))
        });
        both.filter(|(_, [old, new])| old != new).collect()
    }

    /// The config, less the model's licence, which is derived from files that its digest pins.
    pub(super) fn settings(&self) -> BTreeMap<String, Value> {
        let mut settings = self.config.clone();
        if let Some(Value::Object(model)) = settings.get_mut("model") {
            model.shift_remove("license");
        }
        settings
    }
}

impl Provenance {
    /// Whether it differs from an earlier origin in nothing but the commit.
    pub fn is_step_from(&self, old: &Self) -> bool {
        Self { commit: old.commit.clone(), ..self.clone() } == *old
    }

    /// An entry's origin in words, even if it has none.
    pub fn describe(origin: Option<&Self>) -> String {
        origin.map_or("this library".into(), Self::to_string)
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.path, self.repository)?;
        if let Some(commit) = &self.commit {
            write!(f, " at {commit}")?;
        }
        f.write_str(if self.edited { ", edited here" } else { "" })
    }
}
