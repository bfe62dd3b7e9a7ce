//! What one version of a library has that another does not, with the gravest first.

mod render;

mod revision;
mod side;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;
pub use side::{Error, compare};
use skillbake_catalog::lock::{Difference, Entry, Lock, Provenance};
use skillbake_secrets::Scanner;
use skillbake_text::invisible::spelled_out;

use crate::check::mask::Mask;
use crate::library::content::Content;
use crate::library::selection::Selection;
use crate::library::{licence, upstream};
use crate::lock;
use crate::parse::Library;

/// One side of a comparison.
pub struct Snapshot {
    lock: Lock,
    /// The files that it has the content of, by digest.
    contents: HashMap<String, Arc<Content>>,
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
        let (lock, secret_table) = (lock::of(library), library.secret_table.clone());
        Self { lock, contents: contents.collect(), secret_table }
    }

    fn mask(&self) -> Mask<'_> {
        let files = Vec::from_iter(self.contents.values());
        Mask::of_files(Scanner::new(&self.secret_table), &files, &Selection::default())
    }

    /// The entries that `other` lacks.
    fn beyond(&self, other: &Self) -> Vec<Listed> {
        let only_ours = self.lock.entries().filter(|(name, _)| other.lock.entry(name).is_none());
        let listed = only_ours.map(|(name, entry)| Listed {
            name: name.into(),
            kind: self.lock.kind_of(name),
            origin: entry.origin.clone(),
        });
        listed.collect()
    }
}

impl Diff {
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let masks = Masks([old.mask(), new.mask()]);
        let capabilities_unknown = !old.lock.has_capabilities() || !new.lock.has_capabilities();
        let capabilities = |ours: &Snapshot, theirs: &Snapshot| {
            let mut beyond = ours.lock.capabilities_beyond(&theirs.lock);
            // What has not changed can do nothing new.
            beyond.retain(|(name, _)| {
                !capabilities_unknown
                    || old.lock.entry(name).map(|it| &it.files)
                        != new.lock.entry(name).map(|it| &it.files)
            });
            let line = |(name, line): (&str, &str)| Capability {
                name: name.into(),
                capability: masks.redact(line),
            };
            Vec::from_iter(beyond.into_iter().map(line))
        };
        let moves = new.lock.moves_from(&old.lock).into_iter();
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
            ..Self::default()
        };
        if !capabilities_unknown {
            diff.dropped_capabilities = capabilities(old, new);
            diff.dropped_capabilities.retain(|dropped| new.lock.entry(&dropped.name).is_some());
        }
        for (name, is) in new.lock.entries() {
            let was = old.lock.entry(name);
            diff.licenses.extend(was.and_then(|was| licence_change(name, was, is, &masks)));
        }
        for difference in new.lock.differences(&old.lock) {
            match difference {
                Difference::File { owner: Some((_, name)), path, change } => {
                    let digests = [old, new].map(|side| side.lock.entry(name)?.files.get(path));
                    let is_of_text = !change.is_of_mode();
                    diff.files.push(FileChange {
                        name: name.into(),
                        path: masks.redact(path),
                        change: change.name(),
                        diff: if is_of_text {
                            text_diff(digests, [old, new], &masks)
                        } else {
                            None
                        },
                    });
                }
                // These are told as entries that came or went, and as changes of origin.
                Difference::Entry { .. } => {}
                Difference::Setting { key, .. } if key == "sources" => {}
                Difference::File { path, .. } if path.ends_with(upstream::FILE) => {}
                _ => diff.settings.push(masks.redact(&difference.to_string())),
            }
        }
        diff.files.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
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
