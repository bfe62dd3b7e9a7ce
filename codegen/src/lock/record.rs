//! The whole of a lock file: a [`Lock`], whose type cannot grow, and what version 2 adds to it.
//!
//! What is added follows from the files and the config, so it is no part of any digest.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillbake_tables::decode;
use skillbake_tables::manifest::{Entry, Lock, LockError, Manifest};

const GROUPS: [&str; 2] = ["skills", "agents"];

/// A library as its lock file describes it.
#[derive(Clone)]
pub struct Record {
    /// The digests and the settings.
    pub lock: Lock,
    /// By the name of the skill or the agent.
    pub traits: BTreeMap<String, Traits>,
}

/// What a reviewer needs to know of a skill, beside its files.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Traits {
    /// Where `skillbake add` took it from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<Provenance>,
    /// What it can do, a line each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub capabilities: Vec<String>,
}

/// A place in another repository.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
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

#[derive(Serialize)]
struct WrittenManifest<'r> {
    name: &'r str,
    version: &'r str,
    toolchain: &'r BTreeMap<String, String>,
    lock: WrittenLock<'r>,
}

#[derive(Serialize)]
struct WrittenLock<'r> {
    version: u32,
    digest: &'r str,
    config: &'r BTreeMap<String, Value>,
    waivers: &'r [Value],
    skills: BTreeMap<&'r str, WrittenEntry<'r>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    agents: BTreeMap<&'r str, WrittenEntry<'r>>,
}

/// The traits come first, so that a pull request shows them right under the skill's name.
#[derive(Serialize)]
struct WrittenEntry<'r> {
    #[serde(flatten)]
    traits: Option<&'r Traits>,
    #[serde(flatten)]
    entry: &'r Entry,
}

impl Record {
    /// Reads a lock file of any version.
    pub fn read(bytes: &[u8]) -> Result<Self, LockError> {
        let lock = Lock::read(bytes)?;
        Self::with_traits_of(lock, &serde_json::from_slice(&decode::readable(bytes))?)
    }

    /// `written` is the JSON that the lock was read from.
    pub fn with_traits_of(lock: Lock, written: &Value) -> Result<Self, LockError> {
        let mut traits = BTreeMap::new();
        for (name, entry) in GROUPS.iter().filter_map(|group| written[group].as_object()).flatten()
        {
            traits.insert(name.clone(), Traits::deserialize(entry).map_err(|_| LockError::Shape)?);
        }
        Ok(Self { lock, traits })
    }

    /// Version 1 says nothing of what a skill can do.
    pub fn has_capabilities(&self) -> bool {
        self.lock.version > 1
    }

    /// The file's text.
    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(&self.written()).expect("a lock has string keys") + "\n"
    }

    /// A server's manifest as it is written, with this for its lock.
    pub fn in_manifest<'r>(&'r self, manifest: &'r Manifest) -> impl Serialize + 'r {
        let Manifest { name, version, toolchain, .. } = manifest;
        WrittenManifest { name, version, toolchain, lock: self.written() }
    }

    fn written(&self) -> WrittenLock<'_> {
        let Lock { version, digest, config, waivers, skills, agents } = &self.lock;
        let [skills, agents] = [skills, agents].map(|entries| {
            let entries = entries.iter().map(|(name, entry)| {
                (name.as_str(), WrittenEntry { traits: self.traits.get(name), entry })
            });
            entries.collect()
        });
        WrittenLock { version: *version, digest, config, waivers, skills, agents }
    }

    /// Each entry's name with a capability that it does not have in `other`.
    pub fn capabilities_beyond<'r>(&'r self, other: &Self) -> Vec<(&'r str, &'r str)> {
        let mut beyond = Vec::new();
        for (name, traits) in &self.traits {
            let known: HashSet<_> =
                other.traits.get(name).iter().flat_map(|it| &it.capabilities).collect();
            let new = traits.capabilities.iter().filter(|line| !known.contains(line));
            beyond.extend(new.map(|line| (name.as_str(), line.as_str())));
        }
        beyond
    }

    /// Each entry of both whose origin is not the same, with the old one and the new one.
    pub fn moves_from<'r>(&'r self, old: &'r Self) -> Vec<(&'r str, [Option<&'r Provenance>; 2])> {
        let both = self.traits.iter().filter_map(|(name, new)| {
            Some((name.as_str(), [old.traits.get(name)?.origin.as_ref(), new.origin.as_ref()]))
        });
        both.filter(|(_, [old, new])| old != new).collect()
    }

    /// `skill` or `agent`.
    pub fn kind_of(&self, name: &str) -> &'static str {
        if self.lock.agents.contains_key(name) { "agent" } else { "skill" }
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
