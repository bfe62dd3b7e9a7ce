//! Puts the plugins' files in place, and takes away those of an earlier run.
//!
//! The files are first written out of the way, and each then moves in by a rename. Meanwhile the
//! record owns both the old and the new, so the run after a killed one can finish the job.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{fs, io};

use rayon::prelude::*;
use skillbake_files::digest::Digest;
use skillbake_files::{disk, scratch, untrusted};

use super::error::Error;
use super::record::{File, Record};

/// A folder in the marketplace's, where files wait.
pub struct Stage {
    folder: scratch::Folder,
    count: AtomicUsize,
}

/// A file that waits.
pub struct Staged {
    pub digest: String,
    pub size: usize,
    pub executable: bool,
    place: PathBuf,
}

/// Files that wait, by their paths.
pub type StagedFiles = BTreeMap<String, Staged>;

/// What it takes to bring the folder up to date.
pub struct Update<'u> {
    folder: &'u Path,
    to_remove: Vec<&'u str>,
    to_move: Vec<(&'u str, &'u Staged)>,
}

impl Stage {
    pub fn new(parent: &Path) -> Result<Self, disk::Error> {
        let folder = scratch::Folder::new(parent)
            .map_err(|error| disk::Error::new("write in", parent, error))?;
        Ok(Self { folder, count: AtomicUsize::new(0) })
    }

    /// A path that nothing has yet.
    pub fn free_path(&self) -> PathBuf {
        self.folder.path().join(self.count.fetch_add(1, Relaxed).to_string())
    }

    pub fn add(&self, file: File<'_>) -> Result<(String, Staged), disk::Error> {
        let (File { path, bytes, executable }, place) = (file, self.free_path());
        untrusted::create(&place, &bytes, executable)
            .map_err(|error| disk::Error::new("write", Path::new(&path), error))?;
        Ok((
            path,
            Staged { digest: Digest::of(&bytes).hex(), size: bytes.len(), executable, place },
        ))
    }
}

impl<'u> Update<'u> {
    /// Unless it is forced, it fails where it would lose a file that no run wrote.
    pub fn plan(
        folder: &'u Path,
        old: &'u Record,
        new: &'u StagedFiles,
        force: bool,
    ) -> Result<Self, Error> {
        // Many disks take two spellings of a name for one file.
        let ours: HashSet<_> =
            old.files().map(|(path, digest)| (path.to_lowercase(), digest)).collect();
        let old_paths = old.files().map(|(path, _)| path);
        let paths = BTreeSet::from_iter(old_paths.chain(new.keys().map(String::as_str)));
        let digests = paths.into_par_iter().map(|path| Ok((path, digest(&folder.join(path))?)));
        let digests = digests.collect::<Result<Vec<_>, disk::Error>>()?;

        let mut update = Self { folder, to_remove: Vec::new(), to_move: Vec::new() };
        let mut foreign = Vec::new();
        for (path, found) in digests {
            let wanted = new.get(path);
            if let Some(found) = &found {
                let is_wanted = wanted.is_some_and(|wanted| wanted.digest == *found);
                if !is_wanted && !ours.contains(&(path.to_lowercase(), found.as_str())) {
                    foreign.push(path);
                }
            }
            match wanted {
                Some(wanted) => update.to_move.push((path, wanted)),
                None => update.to_remove.push(path),
            }
        }
        match foreign.split_first() {
            Some((first, others)) if !force => {
                Err(Error::NotOurs { first: folder.join(first), others: others.len() })
            }
            _ => Ok(update),
        }
    }

    pub fn apply(&self) -> Result<(), disk::Error> {
        // These go first, since a new file may take the name of an old folder.
        for path in &self.to_remove {
            let file = self.folder.join(path);
            // A killed run may have removed the file, and not yet its folder.
            if file.is_file() {
                fs::remove_file(&file).map_err(|error| disk::Error::new("remove", &file, error))?;
            }
            let above = Path::new(path).ancestors().skip(1);
            for folder in above.filter(|folder| !folder.as_os_str().is_empty()) {
                // One that holds anything stays.
                let _ = fs::remove_dir(self.folder.join(folder));
            }
        }
        self.to_move.par_iter().try_for_each(|(path, staged)| {
            let file = self.folder.join(path);
            move_in(staged, &file).map_err(|error| disk::Error::new("write", &file, error))
        })
    }
}

/// That of the file at a path, if a file is there.
fn digest(path: &Path) -> Result<Option<String>, disk::Error> {
    if !path.is_file() {
        return Ok(None);
    }
    Ok(Some(Digest::of(&disk::read(path)?).hex()))
}

/// A file that is already right stays, since a client may be running it.
fn move_in(staged: &Staged, file: &Path) -> io::Result<()> {
    if let Ok(old) = fs::metadata(file) {
        let new = fs::metadata(&staged.place)?;
        let is_alike = old.is_file() && old.len() == new.len();
        if is_alike && fs::read(file)? == fs::read(&staged.place)? {
            return fs::set_permissions(file, new.permissions());
        }
    }
    fs::create_dir_all(disk::folder_of(file))?;
    fs::rename(&staged.place, file)
}
