//! Fetches a source, picks what is asked for, and merges that with the local edits.

use std::collections::{BTreeSet, HashSet};

use skillbake_files::digest::Digest;
use skillbake_text::{counted, one_line, shorten, visible};

use super::address::Address;
use super::change::Change;
use super::error::Error;
use super::fetch::{self, Fetched};
use super::files::Files;
use super::library::Sources;
use super::{absent, choose, edits, offer, passed_over};
use crate::discover::Flaw;
use crate::library::content::ancestors;
use crate::library::lfs::Pointer;
use crate::library::upstream::{self, Upstream};
use crate::parse::Library;

/// Raise this when the same request would take other files from the same commit. Then `update`
/// reads each source again, though its commit is unchanged.
pub const CHOICE: u64 = 1;

pub fn take(
    sources: &Sources,
    name: &str,
    address: &Address,
    rev: Option<&str>,
    asked: Upstream,
) -> Result<Change, Error> {
    let mut local = None;
    if sources.all().any(|(own, _)| own == name) {
        local = Some(edits::on_disk(&sources.store.folder(name))?);
    }
    let mut fetched = fetch::fetch(address, rev, name, local.as_ref())?;
    let offered = offer::outline(&mut fetched, &asked)?;
    let taken = pick(&mut fetched, offered, asked)?;
    Ok(merge(sources, name, taken, local.unwrap_or_default()))
}

/// What a source gives, before any local edit.
pub struct Taken {
    pub record: Upstream,
    pub files: Files,
    pub notes: Vec<String>,
}

pub fn pick(
    fetched: &mut Fetched<'_>,
    offered: Library,
    mut asked: Upstream,
) -> Result<Taken, Error> {
    let (offered, chosen) = offer::complete(fetched, offered, &asked)?;
    choose::settle(&mut asked, &offered, &chosen);
    let mut files = choose::files(&offered, &chosen);
    for (path, file) in &mut files {
        file.executable = fetched.executable.contains(path);
    }
    asked.executable =
        files.keys().filter(|path| fetched.executable.contains(*path)).cloned().collect();
    asked.version = upstream::VERSION;
    asked.commit = fetched.commit.clone();
    asked.files = files
        .iter()
        .map(|(path, file)| format!("{}  {path}", Digest::of(&file.bytes).hex()))
        .collect();

    // A plain folder is read each time.
    asked.choice = fetched.commit.is_some().then_some(CHOICE);

    let mut notes = left_out(fetched, &offered, &chosen, &asked);
    notes.extend(passed_over::notes(&offered, &asked));
    notes.extend(absent::notes(&offered, &chosen));
    notes.extend(pointers(fetched, &files));
    Ok(Taken { record: asked, files, notes })
}

/// `local` is what the source's folder holds.
pub fn merge(sources: &Sources, name: &str, taken: Taken, mut local: Files) -> Change {
    let Taken { record, files, mut notes } = taken;
    let came = sources.all().find(|(own, _)| *own == name).map(|(_, came)| came);
    let mut restored = Vec::new();
    if let Some(came) = came
        && sources.force
    {
        restored = restore_deleted(&mut local, came, &files);
    }
    notes.extend(restored.iter().map(|path| format!("put back {path}")));
    let merged = edits::merge(came.unwrap_or(&Upstream::default()), local, files);
    notes.extend(merged.kept.iter().map(|path| format!("kept your edit of {path}")));
    notes.extend(
        merged.conflicts.iter().map(|path| format!("your edit of {path} is beside it, as `.orig`")),
    );
    let notes = notes.iter().map(|note| visible(note)).collect();
    let change = Change::new(name, came, &record, merged.files);
    let is_new = change.is_new || !restored.is_empty();
    Change { notes, conflicts: merged.conflicts, is_new, ..change }
}

/// A note on each path of the chosen entries, or of a whole source, that cannot be taken.
fn left_out(
    fetched: &Fetched<'_>,
    offered: &Library,
    chosen: &BTreeSet<usize>,
    asked: &Upstream,
) -> Vec<String> {
    let mut left_out = fetched.left_out.clone();
    for (folder, _) in &offered.broken {
        left_out.push((folder.origin.relative.clone(), "its SKILL.md cannot be read"));
    }
    for (origin, flaw) in offered.flaws.iter().filter(|it| it.1 != Flaw::BeneathRootSkill) {
        left_out.push((origin.relative.clone(), flaw.in_short()));
    }
    let mut submodules = Vec::from_iter(&fetched.submodules);
    if !asked.is_whole() {
        let is_in =
            |folders: &HashSet<&str>, path: &str| ancestors(path).any(|it| folders.contains(it));
        let mut folders = choose::folders(offered, chosen);
        left_out.retain(|(path, _)| is_in(&folders, path));
        // A submodule may hold more skills of a folder or a plugin that is asked for.
        folders.extend(asked.skills.iter().map(String::as_str));
        let plugins = offered.plugins.iter().filter(|it| asked.plugins.contains(&it.name));
        folders.extend(plugins.map(|plugin| plugin.root.as_str()));
        submodules.retain(|submodule| is_in(&folders, &submodule.path));
    }
    let submodules = submodules.iter().map(|submodule| {
        format!("left out: {} (a submodule; {})", submodule.path, submodule.how_to_take())
    });
    let others = left_out.iter().map(|(path, reason)| format!("left out: {path} ({reason})"));
    submodules.chain(others).collect()
}

/// One note on all the files that Git LFS did not give.
fn pointers(fetched: &Fetched<'_>, files: &Files) -> Option<String> {
    let said = one_line(fetched.lfs_failure.as_deref()?);
    let count = files.values().filter(|file| Pointer::read(&file.bytes).is_some()).count();
    let cause = if said.contains("is not a git command") {
        "it is not installed".into()
    } else {
        shorten(&said, 200)
    };
    let files = counted(count, "file");
    (count > 0).then(|| {
        format!("Git LFS did not give {files} ({cause}); mend that, then run `skillbake update`")
    })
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
