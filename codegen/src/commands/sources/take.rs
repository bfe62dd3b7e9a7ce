//! Fetches a source, picks what is asked for, and merges that with the local edits.

use std::collections::BTreeSet;

use skillbake_files::digest::Digest;
use skillbake_text::visible;

use super::address::Address;
use super::change::Change;
use super::error::Error;
use super::fetch::{self, Fetched};
use super::files::Files;
use super::library::Sources;
use super::{absent, choose, edits};
use crate::library::content::ancestors;
use crate::library::upstream::Upstream;
use crate::parse::Library;

pub fn take(
    sources: &Sources,
    name: &str,
    address: &Address,
    rev: Option<&str>,
    mut asked: Upstream,
) -> Result<Change, Error> {
    let fetched = fetch::fetch(address, rev, name)?;
    let offered = choose::read(&fetched.folder)?;
    let chosen = choose::entries(&offered, &asked)?;
    let mut files = choose::files(&offered, &chosen);
    for (path, file) in &mut files {
        file.executable = fetched.executable.contains(path);
    }
    asked.executable =
        files.keys().filter(|path| fetched.executable.contains(*path)).cloned().collect();
    asked.commit = fetched.commit.clone();
    asked.files = files
        .iter()
        .map(|(path, file)| format!("{}  {path}", Digest::of(&file.bytes).hex()))
        .collect();

    let mut notes = left_out(&fetched, &offered, &chosen, asked.is_whole());
    notes.extend(absent::notes(&offered, &chosen));

    let came = sources.all().find(|(own, _)| *own == name).map(|(_, came)| came);
    let mut local = Files::new();
    let mut restored = Vec::new();
    if let Some(came) = came {
        local = edits::on_disk(&sources.store.folder(name))?;
        if sources.force {
            restored = restore_deleted(&mut local, came, &files);
        }
    }
    notes.extend(restored.iter().map(|path| format!("put back {path}")));
    let merged = edits::merge(came.unwrap_or(&Upstream::default()), local, files);
    notes.extend(merged.kept.iter().map(|path| format!("kept your edit of {path}")));
    notes.extend(
        merged.conflicts.iter().map(|path| format!("your edit of {path} is beside it, as `.orig`")),
    );
    let notes = notes.iter().map(|note| visible(note)).collect();
    let change = Change::new(name, came, &asked, merged.files);
    let is_new = change.is_new || !restored.is_empty();
    Ok(Change { notes, conflicts: merged.conflicts, is_new, ..change })
}

/// A note on each path of the chosen entries, or of a whole source, that cannot be taken.
fn left_out(
    fetched: &Fetched,
    offered: &Library,
    chosen: &BTreeSet<usize>,
    is_whole: bool,
) -> Vec<String> {
    let mut left_out = fetched.left_out.clone();
    for (folder, _) in &offered.broken {
        left_out.push((folder.origin.relative.clone(), "its SKILL.md cannot be read"));
    }
    for (origin, flaw) in &offered.flaws {
        left_out.push((origin.relative.clone(), flaw.in_short()));
    }
    if !is_whole {
        let folders = choose::folders(offered, chosen);
        left_out.retain(|(path, _)| ancestors(path).any(|it| folders.contains(it)));
    }
    left_out.iter().map(|(path, reason)| format!("left out: {path} ({reason})")).collect()
}

/// Puts back each file that came with the source and was deleted here, and returns their paths.
fn restore_deleted(local: &mut Files, came: &Upstream, newest: &Files) -> Vec<String> {
    let mut restored = Vec::new();
    for (path, file) in newest {
        if !local.contains_key(path) && came.digest_of(path).is_some() {
            local.insert(path.clone(), file.clone());
            restored.push(path.clone());
        }
    }
    restored
}
