//! Works out what differs between two snapshots.

use std::collections::BTreeSet;

use serde::Serialize;
use skillbake_catalog::evals::Summary;
use skillbake_catalog::lock::{Difference, Entry, Provenance, TeamChange};
use skillbake_text::invisible::spelled_out;

use super::snapshot::Snapshot;
use crate::analysis::capability::Weight;
use crate::check::mask::Mask;
use crate::library::{licence, upstream};
use crate::lock::origins::follows_from_new_repository;

/// Serialised, it is `--format json`. No string in it holds a secret.
#[derive(Default, Serialize)]
pub struct Diff {
    pub licenses: Vec<LicenceChange>,
    /// The gravest first.
    pub new_capabilities: Vec<Capability>,
    /// Whether one side is too old to say what its skills can do.
    pub capabilities_unknown: bool,
    pub origins: Vec<Move>,
    pub added: Vec<Listed>,
    pub removed: Vec<Listed>,
    /// The newer side's results that are new, or are of a skill that has changed.
    pub evals: Vec<Evaluated>,
    pub teams: Vec<TeamChange>,
    /// The skills that are newly withdrawn, or for another reason.
    pub withdrawn: Vec<Withdrawn>,
    pub dropped_capabilities: Vec<Capability>,
    /// Each change to the config, the waivers or a skill's facts, as a sentence.
    pub settings: Vec<String>,
    pub files: Vec<FileChange>,
}

#[derive(Serialize)]
pub struct LicenceChange {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
    /// Whether a licence file differs, which matters even if the licence keeps its name.
    pub text_changed: bool,
}

#[derive(Serialize)]
pub struct Capability {
    pub name: String,
    pub capability: String,
}

#[derive(Serialize)]
pub struct Move {
    pub name: String,
    pub old: Option<Provenance>,
    pub new: Option<Provenance>,
}

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub kind: &'static str,
    pub origin: Option<Provenance>,
    pub license: Option<String>,
}

#[derive(Serialize)]
pub struct Evaluated {
    #[serde(flatten)]
    pub result: Summary,
    pub stale: bool,
    pub text: String,
}

#[derive(Serialize)]
pub struct Withdrawn {
    pub name: String,
    pub reason: String,
}

#[derive(Serialize)]
pub struct FileChange {
    pub name: String,
    pub path: String,
    pub change: &'static str,
    /// A unified diff, if both sides have the text.
    pub diff: Option<String>,
}

/// Takes out what either side knows to be a secret.
struct Masks<'s>([Mask<'s>; 2]);

impl Diff {
    pub fn between(old: &Snapshot, new: &Snapshot) -> Self {
        let masks = Masks([old.mask(), new.mask()]);
        let capabilities_unknown = !old.lock.has_capabilities() || !new.lock.has_capabilities();
        let has_other_files = |name: &str| {
            old.lock.entry(name).map(|it| &it.files) != new.lock.entry(name).map(|it| &it.files)
        };
        let capabilities = |ours: &Snapshot, theirs: &Snapshot| {
            let mut beyond = ours.lock.capabilities_beyond(&theirs.lock);
            // What has not changed can do nothing new.
            beyond.retain(|(name, _)| !capabilities_unknown || has_other_files(name));
            beyond.sort_by_cached_key(|(_, line)| Weight::of(line));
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
            added: entries_beyond(new, old, &masks),
            removed: entries_beyond(old, new, &masks),
            ..Self::default()
        };
        for result in &new.evals {
            let [was, is] =
                [old, new].map(|side| side.lock.entry(&result.skill).map(|it| &it.digest));
            if is.is_some() && (was != is || !old.evals.contains(result)) {
                let (stale, text) = (result.is_stale(&new.lock), result.describe(&new.lock));
                diff.evals.push(Evaluated { result: result.clone(), stale, text });
            }
        }
        let withdrawn_before = old.lock.withdrawals();
        for (name, reason) in new.lock.withdrawals() {
            if withdrawn_before.get(name) != Some(&reason) {
                diff.withdrawn.push(Withdrawn { name: name.into(), reason: masks.redact(reason) });
            }
        }
        if !capabilities_unknown {
            diff.dropped_capabilities = capabilities(old, new);
            // Of the same files, a line that only another skillbake derives is no change.
            diff.dropped_capabilities
                .retain(|it| new.lock.entry(&it.name).is_some() && has_other_files(&it.name));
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
                Difference::Teams(change) => diff.teams.push(masks.redact_names(change)),
                // These are told as entries that came or went, and as changes of origin.
                Difference::Entry { .. } => {}
                Difference::Setting { key, .. } if key == "sources" => {}
                Difference::File { path, .. } if path.ends_with(upstream::FILE) => {}
                _ if follows_from_new_repository(&difference, [&old.lock, &new.lock]) => {}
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

    fn redact_names(&self, mut change: TeamChange) -> TeamChange {
        for name in change.teams.iter_mut().chain(&mut change.gains).chain(&mut change.loses) {
            *name = self.redact(name);
        }
        change
    }
}

/// The entries that `theirs` lacks.
fn entries_beyond(ours: &Snapshot, theirs: &Snapshot, masks: &Masks<'_>) -> Vec<Listed> {
    let only_ours = ours.lock.entries().filter(|(name, _)| theirs.lock.entry(name).is_none());
    let listed = only_ours.map(|(name, entry)| Listed {
        name: name.into(),
        kind: ours.lock.kind_of(name),
        origin: entry.origin.clone(),
        license: entry.license.as_ref().map(|it| masks.redact(it)),
    });
    listed.collect()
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
