//! What one version of a library has that another does not, with the gravest first.

mod render;
mod revision;
mod side;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;
use skillbake_tables::invisible::spelled_out;
use skillbake_tables::manifest::{Entry, Lock};
use skillbake_tables::secrets::Scanner;

use crate::check::mask::Mask;
use crate::licence;
use crate::lock::{self, Provenance, Record};
use crate::parse::Library;
use crate::selection::Selection;
use crate::source::Source;
pub use side::{Error, compare};

/// One side of a comparison.
pub struct Snapshot {
    record: Record,
    /// The files that it has the content of, by digest.
    contents: HashMap<String, Arc<Source>>,
    secret_table: Vec<u8>,
}

/// Serialised, it is `--format json`. No string in it holds a secret.
#[derive(Default, Serialize)]
pub struct Diff {
    licenses: Vec<LicenceChange>,
    new_capabilities: Vec<Capability>,
    /// Whether one side is too old to say what its skills can do.
    capabilities_unknown: bool,
    origins: Vec<Move>,
    added: Vec<Listed>,
    removed: Vec<Listed>,
    dropped_capabilities: Vec<Capability>,
    /// Each change to the config, the waivers or a skill's facts, as a sentence.
    settings: Vec<String>,
    files: Vec<FileChange>,
}

#[derive(Serialize)]
struct LicenceChange {
    name: String,
    old: Option<String>,
    new: Option<String>,
    /// Whether a licence file differs, which matters even if the licence keeps its name.
    text_changed: bool,
}

#[derive(Serialize)]
struct Capability {
    name: String,
    capability: String,
}

#[derive(Serialize)]
struct Move {
    name: String,
    old: Option<Provenance>,
    new: Option<Provenance>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    kind: &'static str,
    origin: Option<Provenance>,
}

#[derive(Serialize)]
struct FileChange {
    name: String,
    path: String,
    change: &'static str,
    /// A unified diff, if both sides have the text.
    diff: Option<String>,
}

/// Takes out what either side knows to be a secret.
struct Masks<'s>([Mask<'s>; 2]);

impl Snapshot {
    pub(crate) fn of(library: &Library) -> Self {
        let contents =
            library.embedded().into_iter().map(|file| (file.digest().to_string(), file.clone()));
        let (record, secret_table) = (lock::record(library), library.secret_table.clone());
        Self { record, contents: contents.collect(), secret_table }
    }

    fn entries(&self) -> BTreeMap<&String, &Entry> {
        self.record.lock.skills.iter().chain(&self.record.lock.agents).collect()
    }

    fn mask(&self) -> Mask<'_> {
        let files = Vec::from_iter(self.contents.values());
        Mask::of_files(Scanner::new(&self.secret_table), &files, &Selection::default())
    }

    /// The entries that `other` lacks.
    fn beyond(&self, other: &Self) -> Vec<Listed> {
        let theirs = other.entries();
        let only_ours = self.entries().into_keys().filter(|name| !theirs.contains_key(name));
        let listed = only_ours.map(|name| Listed {
            name: name.clone(),
            kind: self.record.kind_of(name),
            origin: self.record.traits.get(name).and_then(|traits| traits.origin.clone()),
        });
        listed.collect()
    }
}

impl Diff {
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let masks = Masks([old.mask(), new.mask()]);
        let (old_entries, new_entries) = (old.entries(), new.entries());
        let capabilities_unknown = !old.record.has_capabilities() || !new.record.has_capabilities();
        let capabilities = |ours: &Snapshot, theirs: &Snapshot| {
            let digest = |entries: &BTreeMap<&String, &Entry>, name: &str| {
                entries.get(&name.to_owned()).map(|entry| entry.digest.clone())
            };
            let mut beyond = ours.record.capabilities_beyond(&theirs.record);
            // What has not changed can do nothing new.
            beyond.retain(|(name, _)| {
                !capabilities_unknown || digest(&old_entries, name) != digest(&new_entries, name)
            });
            let line = |(name, line): (&str, &str)| Capability {
                name: name.into(),
                capability: masks.redact(line),
            };
            Vec::from_iter(beyond.into_iter().map(line))
        };
        let moves = new.record.moves_from(&old.record).into_iter();
        let mut diff = Self {
            new_capabilities: capabilities(new, old),
            capabilities_unknown,
            origins: moves
                .map(|(name, [old, new])| Move {
                    name: name.into(),
                    old: old.cloned(),
                    new: new.cloned(),
                })
                .collect(),
            added: new.beyond(old),
            removed: old.beyond(new),
            settings: settings(&old.record.lock, &new.record.lock),
            ..Self::default()
        };
        if !capabilities_unknown {
            diff.dropped_capabilities = capabilities(old, new);
            diff.dropped_capabilities.retain(|dropped| new_entries.contains_key(&dropped.name));
        }
        for (name, is) in &new_entries {
            let was = old_entries.get(name);
            diff.licenses.extend(was.and_then(|was| licence_change(name, was, is, &masks)));
            let Some(was) = old_entries.get(name).filter(|was| was.digest != is.digest) else {
                continue;
            };
            if was.files == is.files {
                diff.settings
                    .push(format!("the description, tags or other facts of `{name}` were changed"));
            }
            for path in BTreeSet::from_iter(was.files.keys().chain(is.files.keys())) {
                let digests = [was.files.get(path), is.files.get(path)];
                let change = match digests {
                    [before, after] if before == after => continue,
                    [None, _] => "added",
                    [_, None] => "removed",
                    _ => "changed",
                };
                let text = text_diff(digests, [old, new], &masks);
                diff.files.push(FileChange {
                    name: name.to_string(),
                    path: masks.redact(path),
                    change,
                    diff: text,
                });
            }
        }
        diff.settings = diff.settings.iter().map(|sentence| masks.redact(sentence)).collect();
        diff
    }
}

impl Masks<'_> {
    fn redact(&self, text: &str) -> String {
        self.0[1].redact(&self.0[0].redact(text))
    }
}

fn licence_change(name: &str, was: &Entry, is: &Entry, masks: &Masks<'_>) -> Option<LicenceChange> {
    let [old_texts, new_texts] = [was, is].map(|entry| {
        let own = entry.files.iter().filter(|(path, _)| licence::is_file(path));
        BTreeSet::from_iter(own.map(|(_, digest)| digest))
    });
    let text_changed = old_texts != new_texts;
    if was.license == is.license && !text_changed {
        return None;
    }
    let [old, new] = [was, is].map(|entry| entry.license.as_ref().map(|it| masks.redact(it)));
    Some(LicenceChange { name: name.into(), old, new, text_changed })
}

/// How the config and the waivers differ. The sources are told as changes of origin.
fn settings(old: &Lock, new: &Lock) -> Vec<String> {
    let [old, new] = [old, new].map(|lock| {
        let mut config = lock.config.clone();
        config.retain(|key, _| key != "sources");
        let (skills, agents) = Default::default();
        Lock {
            version: 0,
            digest: String::new(),
            config,
            waivers: lock.waivers.clone(),
            skills,
            agents,
        }
    });
    new.differences(&old)
}

fn text_diff(
    digests: [Option<&String>; 2],
    sides: [&Snapshot; 2],
    masks: &Masks<'_>,
) -> Option<String> {
    /// Past this, the rest of a file counts as replaced.
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);

    let text = |digest: Option<&String>| match digest {
        Some(digest) => {
            let text = sides.iter().find_map(|side| side.contents.get(digest)?.text())?;
            Some(spelled_out(&masks.redact(text).replace('\0', "")).into_owned())
        }
        None => Some(String::new()),
    };
    let (old, new) = (text(digests[0])?, text(digests[1])?);
    let lines = similar::TextDiff::configure().timeout(PATIENCE).diff_lines(&old, &new);
    let hunks = lines.unified_diff().missing_newline_hint(false).to_string();
    if hunks.is_empty() { None } else { Some(hunks) }
}
