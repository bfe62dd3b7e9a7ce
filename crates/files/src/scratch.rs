//! Temporary files and folders, which the next command clears if theirs is killed.
//!
//! A command holds a lock on each of its temporary files, and the system frees that when it ends.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::{Builder, NamedTempFile};

use crate::caches::TEMPORARY;

/// Windows cannot lock a folder, so a folder is named after a locked file, with this extension.
const FOLDER_EXTENSION: &str = "d";

/// A folder for its owner alone, which is removed when this is dropped.
pub struct Folder {
    path: PathBuf,
    _claim: NamedTempFile,
}

impl Folder {
    /// A new one inside `parent`.
    pub fn new(parent: &Path) -> io::Result<Self> {
        let claim = file(parent, &mut Builder::new())?;
        let path = claim.path().with_added_extension(FOLDER_EXTENSION);
        let builder = &mut fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&path)?;
        Ok(Self { path, _claim: claim })
    }

    /// A new one in the system's folder for such things.
    pub fn temporary() -> io::Result<Self> {
        Self::new(&std::env::temp_dir())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}

/// Removes what killed commands left in a folder. A process reads each folder only once, however
/// many files it writes there.
pub fn clear(folder: &Path) {
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

    if !CLEARED.lock().is_ok_and(|mut cleared| cleared.insert(folder.into())) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_string_lossy().starts_with(TEMPORARY);
        if is_temporary && entry.file_type().is_ok_and(|kind| kind.is_file()) {
            // It may be in use, or another user's.
            let _ = remove_abandoned(&entry.path());
        }
    }
}

/// A new file in a folder, which is cleared first.
pub(crate) fn file(folder: &Path, builder: &mut Builder<'_, '_>) -> io::Result<NamedTempFile> {
    clear(folder);
    loop {
        let file = builder.prefix(TEMPORARY).tempfile_in(folder)?;
        // On a disk that has no locks, no other command gets one either, and so none removes it.
        let _ = file.as_file().lock();
        // Another command may have cleared it before it was locked.
        if file.path().try_exists()? {
            return Ok(file);
        }
    }
}

fn remove_abandoned(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    file.try_lock_shared()?;
    let folder = path.with_added_extension(FOLDER_EXTENSION);
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::remove_file(path)
}
