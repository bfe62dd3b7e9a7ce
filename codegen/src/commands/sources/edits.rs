//! Finds what the user changed in a source's folder, and carries it over to a newer version.

use std::collections::BTreeSet;
use std::path::Path;

use skillbake_files::digest::Digest;
use skillbake_files::paths::path_below;
use skillbake_files::{caches, disk};
use walkdir::DirEntry;

use super::error::Error;
use super::files::{File, Files};
use crate::discover::checkout;
use crate::library::upstream;
use crate::library::upstream::Upstream;

pub struct Merged {
    pub files: Files,
    /// The paths whose local state was kept.
    pub kept: Vec<String>,
    /// The paths that both sides changed. The local file is kept beside the new one, as `.orig`.
    pub conflicts: Vec<String>,
}

/// What a source's folder holds now.
pub fn on_disk(folder: &Path) -> Result<Files, Error> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    let walk =
        walk.filter_entry(|entry| entry.file_name() != upstream::FILE && !may_be_lost(entry));
    let mut files = Files::new();
    for entry in walk {
        let unreadable = |error: walkdir::Error| disk::Error::new("read", folder, error.into());
        let entry = entry.map_err(unreadable)?;
        if is_repository(&entry) {
            return Err(Error::Repository(entry.into_path()));
        }
        let about = entry.metadata().map_err(unreadable)?;
        if about.is_file() {
            let executable = checkout::execute_bit(&about) == Some(true);
            let file = File { bytes: disk::read(entry.path())?, executable };
            files.insert(path_below(folder, entry.path()), file);
        } else if !about.is_dir() {
            return Err(Error::NotAFile(entry.into_path()));
        }
    }
    Ok(files)
}

/// The files that the user changed or added.
pub fn edited(local: &Files, came: &Upstream) -> Vec<String> {
    let is_edited = |path: &&String| digest(local.get(*path)).as_deref() != came.digest_of(path);
    local.keys().filter(is_edited).cloned().collect()
}

/// For each path, takes the side that changed it.
pub fn merge(came: &Upstream, mut local: Files, mut new: Files) -> Merged {
    let paths: BTreeSet<_> = local.keys().chain(new.keys()).cloned().collect();
    let mut merged = Merged { files: Files::new(), kept: Vec::new(), conflicts: Vec::new() };
    for path in &paths {
        let (ours, theirs) = (local.remove(path), new.remove(path));
        let (our_digest, their_digest) = (digest(ours.as_ref()), digest(theirs.as_ref()));
        let before = came.digest_of(path);
        let taken = if our_digest.as_deref() == before || our_digest == their_digest {
            theirs
        } else if their_digest.as_deref() == before {
            merged.kept.push(path.clone());
            ours
        } else {
            merged.conflicts.push(path.clone());
            let mut spare = format!("{path}.orig");
            while paths.contains(&spare) {
                spare += ".orig";
            }
            merged.files.extend(ours.map(|file| (spare, file)));
            theirs
        };
        merged.files.extend(taken.map(|file| (path.clone(), file)));
    }
    merged
}

/// Whether it is surely a cache. A build file beside a folder is too little to delete it for.
fn may_be_lost(entry: &DirEntry) -> bool {
    let is_folder = entry.file_type().is_dir();
    let is_named = caches::is_cache_name(&entry.file_name().to_string_lossy(), is_folder);
    (is_named || (is_folder && caches::is_marked(entry.path()))) && !is_repository(entry)
}

fn is_repository(entry: &DirEntry) -> bool {
    [".git", ".hg", ".svn"].iter().any(|name| entry.file_name() == *name)
}

fn digest(file: Option<&File>) -> Option<String> {
    Some(Digest::of(&file?.bytes).hex())
}
