//! How two locks differ in what both of them pin.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use serde_json::Value;

use super::content::{Entry, Lock, STATED, VERSION};
use super::team_change::TeamChange;
use super::{details, earlier};

/// One difference. Its text is a sentence.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "a field is named for what it holds")]
pub enum Difference<'l> {
    /// In a top-level key of the config. `details` says from what to what.
    Setting { key: String, change: Change, details: String },
    /// In the waivers.
    Waiver { waiver: &'l Value, change: Change },
    /// A skill or an agent was added or removed.
    Entry { kind: &'static str, name: &'l str, change: Change },
    /// In a file of the entry with this kind and name, or else of the library itself.
    File { owner: Option<(&'static str, &'l str)>, path: &'l str, change: Change },
    /// In the facts that the config or the registry states for an entry.
    Facts { kind: &'static str, name: &'l str, details: String },
    /// An entry lies elsewhere.
    Moved { kind: &'static str, name: &'l str, old: &'l str, new: &'l str },
    /// In what some teams get.
    Teams(TeamChange),
    /// In a part of the config or the registry that the lock file has only the digest of.
    Stated,
    /// The lock file's digests do not follow from its content.
    Edited,
}

/// What happened to something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "`Change::name` says it")]
pub enum Change {
    Added,
    Removed,
    Changed,
    MadeExecutable,
    MadePlain,
}

impl Lock {
    /// Whether its digests follow from what it lists. After an edit by hand, they may not.
    pub fn is_consistent(&self) -> bool {
        self.differences(self).is_empty()
    }

    /// Each way in which this differs from `old`.
    pub fn differences<'l>(&'l self, old: &'l Self) -> Vec<Difference<'l>> {
        let version = self.version.min(old.version);
        let mut found = Vec::new();
        let settings = [old, self].map(|lock| earlier::settings(lock, version));
        let mut is_restated = false;
        for (key, change) in changes(&settings[0], &settings[1]) {
            if key == STATED {
                is_restated = true;
            } else {
                let [old, new] = settings.each_ref().map(|it| it.get(key).unwrap_or(&Value::Null));
                let describe = if key == "layer" { details::of_layers } else { details::between };
                let details = describe(old, new);
                found.push(Difference::Setting { key: key.into(), change, details });
            }
        }
        for (ours, theirs, change) in [(self, old, Change::Added), (old, self, Change::Removed)] {
            let theirs: HashSet<_> = theirs.waivers.iter().collect();
            let only_ours = earlier::waivers(ours).into_iter().filter(|it| !theirs.contains(it));
            found.extend(only_ours.map(|waiver| Difference::Waiver { waiver, change }));
        }
        found.extend(self.team_changes(old).into_iter().map(Difference::Teams));
        let pins_all = version == VERSION;
        entry_differences("skill", [&old.skills, &self.skills], pins_all, &mut found);
        entry_differences("agent", [&old.agents, &self.agents], pins_all, &mut found);
        if pins_all {
            let file = |(path, change)| Difference::File { owner: None, path, change };
            found.extend(changes(&old.files, &self.files).map(file));
            found.extend(mode_changes([old, self].map(|it| (&it.files, &it.executable))).map(file));
        }
        if found.is_empty() && is_restated {
            found.push(Difference::Stated);
        }
        let is_sound = old.adds_up() && old.is_whole() && (!pins_all || old.digest == self.digest);
        if found.is_empty() && !is_sound {
            found.push(Difference::Edited);
        }
        found
    }
}

fn entry_differences<'l>(
    kind: &'static str,
    [old, new]: [&'l BTreeMap<String, Entry>; 2],
    pins_all: bool,
    found: &mut Vec<Difference<'l>>,
) {
    for (name, change) in changes(old, new) {
        let Some((old, new)) = old.get(name).zip(new.get(name)) else {
            found.push(Difference::Entry { kind, name, change });
            continue;
        };
        let file = |(path, change)| Difference::File { owner: Some((kind, name)), path, change };
        found.extend(changes(&old.files, &new.files).map(file));
        if !pins_all {
            continue;
        }
        found.extend(mode_changes([old, new].map(|it| (&it.files, &it.executable))).map(file));
        if old.stated != new.stated {
            let [old, new] = [old, new].map(|it| Value::from_iter(it.stated.clone()));
            found.push(Difference::Facts { kind, name, details: details::between(&old, &new) });
        }
        if old.path != new.path {
            found.push(Difference::Moved { kind, name, old: &old.path, new: &new.path });
        }
    }
}

fn changes<'m, V: PartialEq>(
    old: &'m BTreeMap<String, V>,
    new: &'m BTreeMap<String, V>,
) -> impl Iterator<Item = (&'m str, Change)> {
    let others = new.iter().filter_map(|(key, value)| match old.get(key) {
        None => Some((key.as_str(), Change::Added)),
        Some(before) if before != value => Some((key.as_str(), Change::Changed)),
        Some(_) => None,
    });
    let removed = old.keys().filter(|key| !new.contains_key(*key));
    others.chain(removed.map(|key| (key.as_str(), Change::Removed)))
}

/// Each side is its files, and those of them that are executable.
fn mode_changes<'m>(
    [old, new]: [(&'m BTreeMap<String, String>, &'m BTreeSet<String>); 2],
) -> impl Iterator<Item = (&'m str, Change)> {
    let ((old_files, was_executable), (new_files, is_executable)) = (old, new);
    let differing = was_executable.symmetric_difference(is_executable);
    let in_both =
        differing.filter(|path| old_files.contains_key(*path) && new_files.contains_key(*path));
    in_both.map(|path| {
        let change =
            if is_executable.contains(path) { Change::MadeExecutable } else { Change::MadePlain };
        (path.as_str(), change)
    })
}

impl Change {
    /// The words that follow "was".
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::MadeExecutable => "made executable",
            Self::MadePlain => "made non-executable",
        }
    }

    /// Whether it is a change of a file's mode.
    pub fn is_of_mode(self) -> bool {
        matches!(self, Self::MadeExecutable | Self::MadePlain)
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = |details: &str| if details.is_empty() { "" } else { ": " };
        match self {
            Self::Setting { key, change, details } => {
                write!(f, "config `{key}` was {}{}{details}", change.name(), colon(details))
            }
            Self::Waiver { waiver, change } => {
                let [rule, path] = ["rule", "path"].map(|key| waiver[key].as_str().unwrap_or(""));
                write!(f, "a waiver of `{rule}` for `{path}` was {}", change.name())
            }
            Self::Entry { kind, name, change } => write!(f, "{kind} `{name}` was {}", change.name()),
            Self::File { owner, path, change } => {
                if let Some((kind, name)) = owner {
                    write!(f, "{kind} `{name}`: ")?;
                }
                write!(f, "file `{path}` was {}", change.name())
            }
            Self::Facts { kind, name, details } => write!(
                f,
                "{kind} `{name}`: the facts that the config or the registry states were changed{}{details}",
                colon(details)
            ),
            Self::Moved { kind, name, old, new } => {
                write!(f, "{kind} `{name}` was moved from `{old}` to `{new}`")
            }
            Self::Teams(change) => change.fmt(f),
            Self::Stated => f.write_str(
                "the config or the registry was changed in a detail, such as a policy's test, a default that is spelled out or the order of a list",
            ),
            Self::Edited => f.write_str("the lock file was edited: its digests do not add up"),
        }
    }
}
