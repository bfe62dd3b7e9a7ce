//! Whether a library is the one that a lock file approves.

use std::collections::{BTreeSet, HashMap, HashSet};

use skillbake_catalog::lock;
use skillbake_catalog::lock::{Change, Difference, Lock, Provenance};
use skillbake_files::digest::Digest;
use skillbake_text::some_of;

use super::origins::{OriginChanges, follows_from_new_repository};
use crate::analysis::capability::Weight;
use crate::library::licence;
use crate::parse::Library;
use crate::parse::entry::Entry;

const REVIEW: &str = "review the change, then run `skillbake lock` to approve it, or undo it";
const LINE_ENDINGS: &str = "a file differs only in its line endings; commit `* -text` in the library's .gitattributes, with which git leaves them alone, and clone again";
const MODE: &str = "set the mode back with chmod, or with `git update-index --chmod` on Windows; or run `skillbake lock` to approve it";
const LEFT_OUT: &str = "it is there, and is now left out, as `skillbake check` tells; run `skillbake lock` to approve that";
const RECORD: &str =
    "its files are the approved ones; review it, then run `skillbake lock` to record it";

/// A library beside its lock file.
#[derive(Default)]
pub struct Approval {
    /// What makes it another library, the gravest first.
    pub mismatches: Vec<Mismatch>,
    /// What this skillbake sees in the approved files, and the one that locked them did not.
    pub newly_seen: Vec<Mismatch>,
}

pub struct Mismatch {
    pub message: String,
    /// The step to take.
    pub help: &'static str,
}

impl Approval {
    /// `now` is the library's own lock.
    pub fn of(library: &Library, now: &Lock, approved: &Lock) -> Self {
        let mut differences = now.differences(approved);
        differences.extend(restated(library, now, approved));
        differences.retain(|it| !follows_from_new_repository(it, [approved, now]));
        let mut approval = Self::default();
        approval.add_capabilities(now, approved);
        let moves = OriginChanges::of(now.moves_from(approved));
        let (steps, new_repositories): (Vec<_>, Vec<_>) =
            moves.of_sources.iter().partition(|([old, new], _)| old.repository == new.repository);
        for ([old, new], names) in new_repositories {
            let names = some_of(names, 3);
            approval.add(format!("what came from {old} now comes from {new}: {names}"), REVIEW);
        }
        for (name, origins) in moves.of_entries {
            let (kind, [old, new]) = (now.kind_of(name), origins.map(Provenance::describe));
            approval
                .add(format!("{kind} `{name}` now comes from {new}, and came from {old}"), REVIEW);
        }
        approval.add_inherited_licences(library, approved);
        let by_name: HashMap<_, _> =
            library.entries.iter().map(|skill| (skill.name.as_str(), skill)).collect();
        for difference in differences {
            approval.add(difference.to_string(), help(&difference, library, &by_name, approved));
        }
        for ([old, new], _) in steps {
            let repository = new.repository;
            let [old, new] = [old, new].map(|it| it.commit.unwrap_or("no commit"));
            let message =
                format!("what is taken of {repository} now comes from {new}, and came from {old}");
            approval.add(message, REVIEW);
        }
        approval
    }

    fn add(&mut self, message: String, help: &'static str) {
        self.mismatches.push(Mismatch { message, help });
    }

    /// A lock file of version 1 or 2 does not pin a licence file outside a skill, only its name.
    fn add_inherited_licences(&mut self, library: &Library, approved: &Lock) {
        if !approved.is_earlier_format() {
            return;
        }
        for skill in &library.entries {
            let Some(old) = approved.entry(&skill.name).and_then(|it| it.license.as_ref()) else {
                continue;
            };
            let is_its_own = skill.members().any(|file| {
                licence::is_file(&file.path)
                    || file.content.text().is_some_and(|it| it.contains(old))
            });
            if !is_its_own
                && !skill.license.as_ref().is_some_and(|new| new.eq_ignore_ascii_case(old))
            {
                let new = skill.license.as_deref().unwrap_or("unknown");
                self.add(
                    format!("the licence of `{}` was {old}, and is now {new}", skill.name),
                    REVIEW,
                );
            }
        }
    }

    fn add_capabilities(&mut self, now: &Lock, approved: &Lock) {
        let mut unchanged = HashSet::new();
        if approved.is_of_another_version() {
            let has_same_files = |(name, entry): &(&str, &lock::Entry)| {
                approved.entry(name).is_some_and(|old| old.files == entry.files)
            };
            unchanged.extend(now.entries().filter(has_same_files).map(|(name, _)| name));
        }
        let mut unrecorded = BTreeSet::new();
        let mut beyond = now.capabilities_beyond(approved);
        beyond.sort_by_cached_key(|(_, line)| Weight::of(line));
        for (name, line) in beyond {
            let kind = now.kind_of(name);
            if !unchanged.contains(name) {
                self.add(format!("{kind} `{name}` has a new capability: {line}"), REVIEW);
            } else if approved.has_capabilities() {
                let message = format!(
                    "{kind} `{name}` has a capability that the lock file does not list: {line}"
                );
                self.newly_seen.push(Mismatch { message, help: RECORD });
            } else {
                unrecorded.insert(name);
            }
        }
        for name in unrecorded {
            let mut lines = now.entry(name).map(|it| it.capabilities.clone()).unwrap_or_default();
            lines.sort_by_key(|line| Weight::of(line));
            let (kind, lines) = (now.kind_of(name), lines.join("; "));
            let message = format!(
                "{kind} `{name}` has capabilities that the lock file does not list: {lines}"
            );
            self.newly_seen.push(Mismatch { message, help: RECORD });
        }
    }
}

/// A lock file of version 1 or 2 has no stated facts, but each entry's digest covers them. So it is
/// worked out in their way, for the entries that have any.
fn restated<'l>(library: &'l Library, now: &Lock, approved: &Lock) -> Vec<Difference<'l>> {
    let mut found = Vec::new();
    if !approved.is_earlier_format() {
        return found;
    }
    for skill in &library.entries {
        let Some((new, old)) = now.entry(&skill.name).zip(approved.entry(&skill.name)) else {
            continue;
        };
        if new.stated.is_empty() || new.files != old.files {
            continue;
        }
        let licence = if new.stated.contains_key("license") { &new.license } else { &old.license };
        let needs = skill.references().filter_map(|it| Some(&library.entries[it.target?].name));
        let needs = Vec::from_iter(needs);
        let Entry { description, tags, capabilities, version, .. } = skill;
        let digest_with = |title: &str| {
            let facts =
                (description, title, skill.category(), tags, capabilities, version, licence);
            Digest::of_json(&(&new.files, facts, &needs)).to_string()
        };
        // In version 1, a skill without a title has the name that it had before a clash.
        let untitled = if skill.is_untitled { &skill.own_name } else { &skill.title };
        if digest_with(&skill.title) != old.digest && digest_with(untitled) != old.digest {
            let kind = now.kind_of(&skill.name);
            found.push(Difference::Facts { kind, name: &skill.name, details: String::new() });
        }
    }
    found
}

fn help(
    difference: &Difference<'_>,
    library: &Library,
    by_name: &HashMap<&str, &Entry>,
    approved: &Lock,
) -> &'static str {
    let Difference::File { owner, path, change } = difference else { return REVIEW };
    if change.is_of_mode() {
        return MODE;
    }
    let Some((skill, locked)) =
        owner.and_then(|(_, name)| by_name.get(name).zip(approved.entry(name)))
    else {
        return REVIEW;
    };
    let in_layer = skill.origin.join(path).relative;
    if *change == Change::Removed && library.is_set_aside(skill.origin.layer, &in_layer) {
        return LEFT_OUT;
    }
    let text = skill.member(path).and_then(|file| file.content.text());
    let Some((text, digest)) = text.zip(locked.files.get(*path)) else { return REVIEW };
    let is_approved = |text: &str| Digest::of(text.as_bytes()).to_string() == *digest;
    if is_approved(text) || is_approved(&text.replace('\n', "\r\n")) {
        LINE_ENDINGS
    } else {
        REVIEW
    }
}
