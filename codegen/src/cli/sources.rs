//! `add`, `update`, `remove` and `diff`.

use std::path::Path;

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;

use super::args::{Add, Compare, DiffFormat, Remove, Update};
use super::{check, files, terminal};
use crate::commands::diff;
use crate::commands::sources::{self, Change, Request, Sources};
use crate::library::diagnostic::Report;

pub fn add(options: Add) -> Result<ExitStatus> {
    let Add { source, skill, plugin, rev, name, list, into } = options;
    let request = Request { source, skills: skill, plugins: plugin, rev, name };
    if list {
        return terminal::finish(&sources::list(&request, &into.library)?);
    }
    let sources = Sources::open(&into.library, false)?;
    let change = sources.add(&request)?;
    if !change.is_new {
        let name = change.name;
        return terminal::finish(&format!(
            "`{name}` has that already; `skillbake update {name}` takes what is newer\n"
        ));
    }
    apply(&sources, &[change], "added", &into.library)
}

pub fn update(options: &Update) -> Result<ExitStatus> {
    let sources = open(&options.of.library, options.force)?;
    let mut changes = sources.update(options.name.as_deref())?;
    if changes.is_empty() {
        return terminal::finish("the library has no source; `skillbake add` adds one\n");
    }
    for Change { name, commits, is_new, has_new_files, .. } in &changes {
        if !is_new {
            terminal::print(&format!("`{name}` is up to date{commits}\n"))?;
        } else if options.check && *has_new_files {
            terminal::print(&format!("`{name}` is behind{commits}\n"))?;
        } else if options.check {
            let news =
                format!("`{name}` has moved on{commits}, but nothing that you took has changed\n");
            terminal::print(&news)?;
        }
    }
    changes.retain(|change| change.is_new);
    if options.check || changes.is_empty() {
        return Ok(ExitStatus::of_check(!changes.iter().any(|change| change.has_new_files)));
    }
    apply(&sources, &changes, "updated", &options.of.library)
}

pub fn remove(options: &Remove) -> Result<ExitStatus> {
    let sources = open(&options.of.library, options.force)?;
    if let Some(rest) = sources.remove(&options.name)? {
        terminal::print(&(sources.apply(&[rest])?.0.to_text() + "\n"))?;
    }
    terminal::print(&format!("removed `{}`\n", options.name))?;
    note_next_step(&sources.check()?.report);
    Ok(ExitStatus::Success)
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

fn apply(sources: &Sources, changes: &[Change], done: &str, library: &Path) -> Result<ExitStatus> {
    let (diff, outcome) = sources.apply(changes)?;
    terminal::print(&(diff.to_text() + "\n"))?;
    for Change { name, commits, notes, .. } in changes {
        let folder = files::word(&library.join(".sources").join(name));
        terminal::print(&format!("{done} `{name}`{commits}, in {folder}\n"))?;
        for note in notes {
            terminal::print(&format!("  {note}\n"))?;
        }
    }
    note_next_step(&outcome.report);
    Ok(ExitStatus::Success)
}

fn note_next_step(report: &Report) {
    check::note_errors(report);
    terminal::note(if report.summary.passed {
        "Review the change, then run `skillbake lock`."
    } else {
        "The change is in place, but the library builds no server until those errors are mended or waived."
    });
}
