//! `add`, `update`, `remove` and `diff`.

use std::path::Path;

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;
use skillbake_text::{counted, visible};

use super::args::{Add, Compare, DiffFormat, Remove, Update};
use super::review::Review;
use super::{files, terminal};
use crate::check::Outcome;
use crate::commands::diff::{self, Diff};
use crate::commands::sources::{self, Change, Request, Sources, Updates};
use crate::library::diagnostic::Report;

/// Beyond so many, the sources that are up to date or have lost a skill get no line each.
const MAX_NAMED: usize = 3;

pub fn add(options: Add) -> Result<ExitStatus> {
    let Add { source, skill, plugin, rev, name, list, verbose, into } = options;
    let request = Request { source, skills: skill, plugins: plugin, rev, name };
    terminal::step("fetching");
    if list {
        return terminal::finish(&sources::list(&request, &into.library)?);
    }
    let sources = Sources::open(&into.library, false)?;
    let mut changes = sources.add(&request)?;
    for change in changes.extract_if(.., |change| !change.is_new) {
        let name = &change.name;
        if verbose {
            terminal::print(&(sources.content_of(name).to_text() + "\n"))?;
            print_notes(&change)?;
        }
        terminal::print(&format!(
            "`{name}` has that already; `skillbake update {name}` takes what is newer\n"
        ))?;
    }
    if changes.is_empty() {
        return Ok(ExitStatus::Success);
    }
    terminal::step("checking the library");
    let before = sources.check()?.report;
    let applied = sources.apply(&changes)?;
    review(&before, &applied, &changes, Done::Added, &into.library, verbose)
}

pub fn update(options: &Update) -> Result<ExitStatus> {
    let sources = open(&options.of.library, options.force)?;
    terminal::step("fetching");
    let mut updates = sources.update(options.name.as_deref())?;
    if updates.changes.is_empty() && updates.faults.is_empty() {
        return terminal::finish("the library has no source; `skillbake add` adds one\n");
    }
    let status = carry_out(&sources, &mut updates, options);
    for (name, error) in &updates.faults {
        terminal::note(&format!("error: the source `{}` stays as it is: {error}", visible(name)));
    }
    let status = status?;
    Ok(if updates.faults.is_empty() { status } else { ExitStatus::Error })
}

fn carry_out(sources: &Sources, updates: &mut Updates, options: &Update) -> Result<ExitStatus> {
    let is_current = |change: &Change| !change.is_new || (options.check && change.is_same_version);
    let up_to_date = updates.changes.iter().filter(|change| is_current(change)).count();
    let names_each = options.verbose || up_to_date <= MAX_NAMED;
    if !names_each {
        terminal::print(&format!("{} are up to date\n", counted(up_to_date, "source")))?;
    }
    for change @ Change { name, commits, has_new_files, .. } in &updates.changes {
        if is_current(change) {
            if names_each {
                terminal::print(&format!("`{name}` is up to date{commits}\n"))?;
            }
            if options.verbose {
                print_notes(change)?;
            }
        } else if options.check && *has_new_files {
            terminal::print(&format!("`{name}` is behind{commits}\n"))?;
        } else if options.check {
            let news =
                format!("`{name}` has moved on{commits}, but nothing that you took has changed\n");
            terminal::print(&news)?;
        }
    }
    updates.changes.retain(|change| change.is_new);
    let losses = Vec::from_iter(updates.changes.iter().filter(|change| !change.gone.is_empty()));
    // The review of an update names the skills that leave.
    if options.check || options.verbose || losses.len() <= MAX_NAMED {
        for Change { name, gone, .. } in losses {
            terminal::print(&format!("`{name}` no longer has {}\n", gone.join(", ")))?;
        }
    }
    if options.check {
        return Ok(ExitStatus::of_check(!updates.changes.iter().any(|it| it.has_new_files)));
    }
    if updates.changes.is_empty() {
        return Ok(ExitStatus::Success);
    }
    terminal::step("checking the library");
    let before = sources.check()?.report;
    let Some(applied) = sources.apply_updates(updates)? else { return Ok(ExitStatus::Success) };
    let library = &options.of.library;
    review(&before, &applied, &updates.changes, Done::Updated, library, options.verbose)
}

pub fn remove(options: &Remove) -> Result<ExitStatus> {
    let sources = open(&options.of.library, options.force)?;
    terminal::step("checking the library");
    let before = sources.check()?.report;
    let (diff, after) = match sources.remove(&options.name)? {
        Some(rest) => sources.apply(&[rest])?,
        None => sources.changes_so_far()?,
    };
    let review = Review {
        headlines: vec![format!("removed `{}`", options.name)],
        notes: Vec::new(),
        diff: &diff,
        before: &before,
        after: &after.report,
        library: &options.of.library,
        is_repeatable: false,
    };
    review.print(options.verbose)
}

pub fn diff(options: &Compare) -> Result<ExitStatus> {
    // Beside a folder, a revision means that folder as it was.
    let sides = [&options.old, &options.new];
    let folder = sides.iter().map(Path::new).find(|side| side.is_dir());
    let library = options.library.as_deref().or(folder).unwrap_or("skills".as_ref());
    let diff = diff::compare(&options.old, &options.new, library)?;
    terminal::finish(&match options.format {
        DiffFormat::Text => diff.to_text(),
        DiffFormat::Markdown => diff.to_markdown(),
        DiffFormat::Json => diff.to_json(),
    })
}

fn open(library: &Path, force: bool) -> Result<Sources> {
    if !library.is_dir() {
        bail!("there is no folder `{}`; name the library with --library", library.display());
    }
    Ok(Sources::open(library, force)?)
}

#[derive(Clone, Copy, PartialEq)]
enum Done {
    Added,
    Updated,
}

fn review(
    before: &Report,
    (diff, after): &(Diff, Outcome),
    changes: &[Change],
    done: Done,
    library: &Path,
    is_verbose: bool,
) -> Result<ExitStatus> {
    let verb = if done == Done::Added { "added" } else { "updated" };
    let (mut headlines, mut notes) = (Vec::new(), Vec::new());
    for change @ Change { name, commits, .. } in changes {
        let folder = files::word(&library.join(".sources").join(name));
        headlines.push(format!("{verb} `{name}`{commits}, in {folder}"));
        let whose = if changes.len() > 1 { format!(", in `{name}`") } else { String::new() };
        notes.extend(change.notes.iter().map(|note| format!("{note}{whose}")));
    }
    // A second `add` shows what the source holds, and not what it held before.
    let is_repeatable = done == Done::Added && diff.files.is_empty() && diff.removed.is_empty();
    let after = &after.report;
    Review { headlines, notes, diff, before, after, library, is_repeatable }.print(is_verbose)
}

fn print_notes(change: &Change) -> Result<()> {
    terminal::print(&String::from_iter(change.notes.iter().map(|note| format!("  {note}\n"))))
}
