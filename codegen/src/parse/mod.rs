//! Turns the files that were read into skills and agents. Parsing never fails: what cannot be read
//! is kept beside what can, for the rules to report.

pub mod agent;
pub mod registry;
mod withdrawn;

pub mod outside;

pub mod claim;

pub mod entry;

pub mod licence;
mod phases;
mod qualify;

pub mod facts;
mod index;

mod copies;
pub mod teams;

pub mod naming;

mod library;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use entry::Entry;
use library::Absence;
pub use library::Library;
use outside::{Matcher, Outside};
use rayon::prelude::*;
use withdrawn::Withdrawn;

use crate::discover::{Discovered, Flaw, Folder, Model};
use crate::library::content::{Origin, ancestors, file_name, join};
use crate::library::diagnostic::LeftOut;
use crate::library::name::slug;
use crate::library::selection::Selection;
use crate::syntax::Failure;
use crate::syntax::document::Document;

/// [`facts::skill`] or [`facts::agent`].
type Make = fn(Folder, Document, Outside<'_>) -> Entry;

/// What a skill's folder or an agent's file turns out to be.
enum Read {
    Entry(Box<Entry>),
    Disabled(Folder),
    Broken(Folder, Failure),
}

/// All that was read, sorted by what it turned out to be.
#[derive(Default)]
struct Sorted {
    entries: Vec<Entry>,
    disabled: Vec<Folder>,
    broken: Vec<(Folder, Failure)>,
}

pub fn parse(discovered: Discovered, selection: &Selection) -> Library {
    let Discovered { setup, found, secret_table, unused_excludes } = discovered;
    let registry = setup.registry.as_deref().map_or(Ok(Vec::new()), registry::parse);
    let mut matcher = Matcher::new(&setup, registry.as_deref().unwrap_or_default());
    let mut jobs = Vec::new();
    for (folders, make) in [(found.skills, facts::skill as Make), (found.agents, facts::agent)] {
        jobs.extend(folders.into_iter().map(|folder| (matcher.find(&folder.origin), folder, make)));
    }
    let mut sorted = read_all(jobs, selection);
    let withdrawn = Withdrawn::of(&setup);
    let is_withdrawn = |(folder, _): &mut (Folder, Failure)| {
        folder.likely_names().any(|name| withdrawn.has(&name, &folder.origin))
    };
    let broken_and_withdrawn = sorted.broken.extract_if(.., is_withdrawn);
    let mut gone: Vec<_> = broken_and_withdrawn.map(|(folder, _)| folder.origin).collect();
    let (unmatched_entries, unmatched_facts) = matcher.unmatched(&withdrawn);

    let absent = absent_names(&sorted, &found.flaws);
    let mut unembedded = vec![HashSet::new(); setup.layers.len()];
    for (layer, path) in found.unembedded.into_iter().chain(unserved_paths(&sorted, &found.flaws)) {
        unembedded[layer].insert(path);
    }

    let Sorted { mut entries, disabled, broken } = sorted;
    let mut flaws = found.flaws;
    drop_inside(disabled.iter().map(|skill| &skill.origin), &mut entries, &mut flaws);
    let turned_off = disabled.iter().map(|skill| LeftOut {
        path: skill.origin.shown.clone(),
        reason: "turned off with `enabled = false`".into(),
    });

    let mut settled = naming::settle(entries, &setup, &found.aliases, &withdrawn);
    gone.append(&mut settled.withdrawn);
    drop_withdrawn(&gone, &withdrawn, &mut settled.entries, &mut flaws);
    let taken_out = gone
        .iter()
        .map(|folder| LeftOut { path: folder.shown.clone(), reason: "withdrawn".into() });
    // A bundle states the settled name, and must give the same title.
    for entry in settled.entries.iter_mut().filter(|entry| entry.is_untitled) {
        entry.title.clone_from(&entry.name);
    }
    licence::settle(&mut settled.entries, &setup);
    let absent_names = Vec::from_iter(absent.keys().map(String::as_str));
    let teams::Settled { teams, unmatched: unmatched_choices, chosen_for_others } =
        teams::settle(&settled.entries, &settled.index, &setup, &absent_names);
    let named_files = setup.registry.iter().chain(&setup.governance).chain(&setup.source_records);
    let named_files = named_files.chain(setup.model.iter().flat_map(Model::files));
    Library {
        part_digest: None,
        inputs: named_files.map(|file| file.origin.disk.clone()).chain(found.inputs).collect(),
        left_out: found
            .left_out
            .into_iter()
            .chain(turned_off)
            .chain(taken_out)
            .chain(settled.copies)
            .collect(),
        entries: settled.entries,
        index: settled.index,
        teams,
        unmatched_choices,
        chosen_for_others,
        clashes: settled.clashes,
        licences: found.licences,
        plugins: found.plugins,
        plugin_lists: found.plugin_lists,
        passed_over: found.passed_over,
        setup,
        secret_table,
        unused_excludes,
        broken,
        registry,
        unmatched_entries,
        unmatched_facts,
        flaws,
        unembedded,
        absent,
        withdrawn,
    }
}

/// Nothing of a withdrawn skill is served or reported: not as the files of a skill around it, and
/// not through another skill's link. `gone` are the folders that it was found in.
fn drop_withdrawn(
    gone: &[Origin],
    withdrawn: &Withdrawn,
    entries: &mut [Entry],
    flaws: &mut Vec<(Origin, Flaw)>,
) {
    if withdrawn.is_empty() {
        return;
    }
    // A skill that lies inside a withdrawn one is still served, and so keeps its flaws.
    let is_inner = |entry: &Entry, flawed: &Origin| {
        flawed.disk.starts_with(&entry.origin.disk)
            && gone.iter().any(|outer| entry.origin.disk.starts_with(&outer.disk))
    };
    let inner = flaws.extract_if(.., |(origin, _)| entries.iter().any(|it| is_inner(it, origin)));
    let inner: Vec<_> = inner.collect();
    drop_inside(gone.iter(), entries, flaws);
    flaws.retain(|(origin, flaw)| match flaw {
        Flaw::LibraryTooLarge => true,
        _ => !withdrawn.holds(origin.layer, &origin.relative),
    });
    flaws.extend(inner);
    for Entry { files, origin, .. } in entries {
        for other in gone.iter().filter(|other| !origin.disk.starts_with(&other.disk)) {
            files.retain(|file| !file.content.origin.disk.starts_with(&other.disk));
        }
    }
}

/// A skill that is turned off has no flaws, and is not served as the files of one around it either.
fn drop_inside<'o>(
    off: impl Iterator<Item = &'o Origin>,
    entries: &mut [Entry],
    flaws: &mut Vec<(Origin, Flaw)>,
) {
    let off: HashSet<_> = off.map(|skill| (skill.layer, &*skill.relative)).collect();
    for Entry { files, origin, .. } in entries {
        files.retain(|file| {
            let path = join(&origin.relative, &file.path);
            let mut inner =
                ancestors(&path).take_while(|folder| folder.len() > origin.relative.len());
            !inner.any(|folder| off.contains(&(origin.layer, folder)))
        });
    }
    flaws.retain(|(origin, _)| {
        !ancestors(&origin.relative).any(|folder| off.contains(&(origin.layer, folder)))
    });
}

fn read_all(jobs: Vec<(Outside<'_>, Folder, Make)>, selection: &Selection) -> Sorted {
    let done = AtomicUsize::new(0);
    let read_one = |(outside, folder, make)| {
        selection.report("parsing", done.fetch_add(1, Relaxed));
        read(folder, outside, make)
    };
    let mut sorted = Sorted::default();
    for read in jobs.into_par_iter().with_max_len(1).map(read_one).collect::<Vec<_>>() {
        match read {
            Read::Entry(entry) => sorted.entries.push(*entry),
            Read::Disabled(folder) => sorted.disabled.push(folder),
            Read::Broken(folder, failure) => sorted.broken.push((folder, failure)),
        }
    }
    sorted
}

fn read(folder: Folder, outside: Outside<'_>, make: Make) -> Read {
    let text = folder.main.content.intact_text();
    let document = text.ok_or(Failure::NotText).and_then(Document::parse);
    let in_file = document.as_ref().ok().and_then(|document| document.frontmatter.flag("enabled"));
    let in_config = outside.config.and_then(|(facts, _)| facts.enabled);
    let in_registry = outside.registry.and_then(|(entry, _)| entry.facts.enabled);
    if in_config.or(in_file).or(in_registry) == Some(false) {
        return Read::Disabled(folder);
    }
    match document.and_then(|document| within_limits(document, text.unwrap_or_default())) {
        Ok(document) => Read::Entry(make(folder, document, outside).into()),
        Err(failure) => Read::Broken(folder, failure),
    }
}

fn within_limits(document: Document, text: &str) -> Result<Document, Failure> {
    /// Each phase's prompt lists all the others.
    const MAX_PHASES: usize = 256;

    let frontmatter = &document.frontmatter;
    if phases::are_declared(&document) && frontmatter.list("phases").len() > MAX_PHASES {
        let span = frontmatter.value_span(text, "phases");
        return Err(Failure::Limit(span, "it has more than 256 phases"));
    }
    Ok(document)
}

/// The names by which another skill might refer to one that is not served.
fn absent_names(sorted: &Sorted, flaws: &[(Origin, Flaw)]) -> HashMap<String, Absence> {
    let disabled = sorted.disabled.iter().map(|folder| (folder, Absence::Disabled));
    let broken = sorted.broken.iter().map(|(folder, _)| (folder, Absence::Broken));
    let mut absent = HashMap::new();
    for (folder, why) in disabled.chain(broken) {
        absent.extend(folder.likely_names().map(|name| (name, why)));
    }
    for (origin, _) in flaws {
        if let Some(folder) = origin.relative.strip_suffix("/SKILL.md") {
            absent.insert(slug(file_name(folder)), Absence::Broken);
        }
    }
    absent
}

/// The skills and files that exist and are not served, by layer and path.
fn unserved_paths(sorted: &Sorted, flaws: &[(Origin, Flaw)]) -> Vec<(usize, String)> {
    let folders = sorted.disabled.iter().chain(sorted.broken.iter().map(|(folder, _)| folder));
    let mut paths: Vec<_> =
        folders.map(|folder| (folder.origin.layer, folder.origin.relative.clone())).collect();
    for (origin, _) in flaws {
        let path = origin.relative.strip_suffix("/SKILL.md").unwrap_or(&origin.relative);
        if !path.is_empty() {
            paths.push((origin.layer, path.into()));
        }
    }
    paths
}
