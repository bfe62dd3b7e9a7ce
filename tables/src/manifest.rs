//! What a library holds, by digest: the lock file, and the manifest that wraps it in a server.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::digest::Digest;

/// The newest format version of `skillbake.lock`. Version 2 has `plugins` and `sources` in its
/// `config`, and each entry's `origin` and `capabilities`, which [`Lock`] passes over.
pub const LOCK_VERSION: u32 = 2;

/// The content of `skillbake.lock`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Lock {
    /// The format version.
    pub version: u32,
    /// The library's digest: of the config, the waivers and every entry's digest.
    pub digest: String,
    /// The settings in force, by top-level key. Comments and layout do not count.
    pub config: BTreeMap<String, Value>,
    /// Every waiver.
    pub waivers: Vec<Value>,
    /// Every skill, by name.
    pub skills: BTreeMap<String, Entry>,
    /// Every agent, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<String, Entry>,
}

/// One skill or agent in the lock file.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    /// The digest of its files and of the facts that it is served with.
    pub digest: String,
    /// The licence that it declares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    /// The digest of each source file, by path.
    pub files: BTreeMap<String, String>,
    /// The files among them that can be run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scripts: Vec<String>,
}

/// What a server says of itself.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Manifest {
    /// The server's name.
    pub name: String,
    /// The library's version.
    pub version: String,
    /// What built it: the versions of `skillbake` and `rustc`, and the `target`.
    pub toolchain: BTreeMap<String, String>,
    /// What it holds.
    pub lock: Lock,
}

/// Why a lock file cannot be read. [`LockError::help`] gives the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LockError {
    /// It is not JSON.
    #[error("it is not a lock file ({0})")]
    Syntax(#[from] serde_json::Error),
    /// It is JSON of another shape. serde's own message would quote the file.
    #[error("it is not a lock file (a field is missing or of the wrong type)")]
    Shape,
    /// A later skillbake wrote it.
    #[error("it has format version {0}, and this skillbake reads up to {LOCK_VERSION}")]
    Newer(u64),
}

impl LockError {
    /// What to do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Syntax(_) | Self::Shape => "restore it, or write it anew with `skillbake lock`",
            Self::Newer(_) => "update skillbake",
        }
    }
}

impl Lock {
    /// Reads a lock file.
    pub fn read(bytes: &[u8]) -> Result<Self, LockError> {
        let value: Value = serde_json::from_slice(&crate::decode::readable(bytes))?;
        match value["version"].as_u64() {
            Some(version) if version > LOCK_VERSION.into() => Err(LockError::Newer(version)),
            _ => serde_json::from_value(value).map_err(|_| LockError::Shape),
        }
    }

    /// [`Lock::read`], with the cause and the fix as one text.
    #[doc(hidden)]
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::read(text.as_bytes()).map_err(|error| format!("{error}; {}", error.help()))
    }

    /// The file's text.
    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a lock has string keys") + "\n"
    }

    /// The digest that the other fields add up to.
    pub fn compute_digest(&self) -> Digest {
        let digests = [&self.skills, &self.agents].map(|entries| {
            entries.iter().map(|(name, entry)| (name, &entry.digest)).collect::<BTreeMap<_, _>>()
        });
        Digest::of_json(&(&self.config, &self.waivers, digests))
    }

    /// Each way in which this differs from `approved`, as a sentence.
    pub fn differences(&self, approved: &Self) -> Vec<String> {
        let mut found = Vec::new();
        for (key, change) in changes(&approved.config, &self.config) {
            found.push(format!("config `{key}` was {change}"));
        }
        for (ours, theirs, change) in [(self, approved, "added"), (approved, self, "removed")] {
            let theirs: HashSet<_> = theirs.waivers.iter().collect();
            for waiver in ours.waivers.iter().filter(|waiver| !theirs.contains(waiver)) {
                let field = |key: &str| waiver[key].as_str().unwrap_or_default();
                found.push(format!(
                    "a waiver of `{}` for `{}` was {change}",
                    field("rule"),
                    field("path")
                ));
            }
        }
        entry_differences("skill", &approved.skills, &self.skills, &mut found);
        entry_differences("agent", &approved.agents, &self.agents, &mut found);
        if found.is_empty() && self.digest != approved.digest {
            found.push("the library's digest was changed".into());
        }
        found
    }
}

/// How [`Lock::differences`] speaks of one file.
#[doc(hidden)]
pub fn file_difference(kind: &str, name: &str, path: &str, change: &str) -> String {
    format!("{kind} `{name}`: file `{path}` was {change}")
}

fn entry_differences(
    kind: &str,
    old: &BTreeMap<String, Entry>,
    new: &BTreeMap<String, Entry>,
    found: &mut Vec<String>,
) {
    for (name, change) in changes(old, new) {
        let Some((old, new)) = old.get(name).zip(new.get(name)) else {
            found.push(format!("{kind} `{name}` was {change}"));
            continue;
        };
        let before = found.len();
        for (path, change) in changes(&old.files, &new.files) {
            found.push(file_difference(kind, name, path, change));
        }
        if found.len() == before {
            found.push(format!(
                "{kind} `{name}`: its description, tags, dependencies or other facts were changed"
            ));
        }
    }
}

fn changes<'m, V: PartialEq>(
    old: &'m BTreeMap<String, V>,
    new: &'m BTreeMap<String, V>,
) -> impl Iterator<Item = (&'m String, &'static str)> {
    let removed = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key, "removed"));
    let others = new.iter().filter_map(|(key, value)| match old.get(key) {
        None => Some((key, "added")),
        Some(before) => (before != value).then_some((key, "changed")),
    });
    others.chain(removed)
}
