//! `fix`: writes the repairs, then says what is left for the author.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;
use skillbake_files::disk;
use skillbake_text::counted;

use super::args::Library;
use super::{check, files, terminal};
use crate::commands::author;
use crate::commands::author::Change;
use crate::gate;

pub fn fix(library: &Library, only_diff: bool) -> Result<ExitStatus> {
    if library.profile.is_none()
        && let Some(root) = library.enclosing()
    {
        let root = files::word(&root);
        bail!(
            "this folder is part of the library {root}, whose config would not apply; run `skillbake fix {root}`, or pass --profile"
        );
    }
    let outcome = gate::check(&library.selection())?;
    let changes = author::fixes(&outcome)?;
    if only_diff {
        terminal::print(&changes.iter().map(|change| change.diff.as_str()).collect::<String>())?;
        terminal::note(&format!("`skillbake fix` would change {}", counted(changes.len(), "file")));
        return Ok(ExitStatus::of_check(outcome.report.summary.passed));
    }
    let mut gaps = BTreeMap::<_, usize>::new();
    for change in &changes {
        write(change)?;
        for key in &change.gaps {
            *gaps.entry(*key).or_default() += 1;
        }
        terminal::print(&format!("fixed {}: {}\n", change.shown, change.done.join(", ")))?;
    }
    terminal::print(&format!("changed {}\n", counted(changes.len(), "file")))?;
    if !gaps.is_empty() {
        let gaps: Vec<_> = gaps
            .iter()
            .map(|(key, count)| format!("{key} in {}", counted(*count, "header")))
            .collect();
        terminal::print(&format!(
            "left to you, as `Not stated` or `NOASSERTION`: {}\n",
            gaps.join(", ")
        ))?;
    }
    let outcome = gate::check(&library.selection())?;
    check::note_errors(&outcome.report);
    Ok(ExitStatus::of_check(outcome.report.summary.passed))
}

fn write(change: &Change) -> Result<()> {
    let shown = &change.shown;
    if fs::metadata(&change.path).is_ok_and(|file| file.permissions().readonly()) {
        bail!("`{shown}` is read-only; make it writable, or leave it out with --exclude");
    }
    let _guard = disk::lock(&change.path)?;
    if disk::read(&change.path)? != change.before {
        bail!("`{shown}` changed while it was being repaired; run `skillbake fix` again");
    }
    Ok(files::write(&change.path, &change.after)?)
}
