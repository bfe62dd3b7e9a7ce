//! The folder that keeps compiled templates, the server's code and cargo's work.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use skillbake_files::disk;

use super::error::Error;
use super::server_code::ServerCode;
use crate::library::cache;

/// The cache, held by this process alone, with the server's code unpacked in it.
pub struct Cache {
    pub root: PathBuf,
    pub workspace: PathBuf,
    _lock: File,
}

impl Cache {
    /// `note` is told if another process holds it.
    pub fn open(code: &ServerCode, note: fn(&str)) -> Result<Self, Error> {
        let folder = cache::folder().ok_or(Error::NoHome)?;
        Self::unpack(&folder, code, note).map_err(|cause| Error::Cache { folder, cause })
    }

    /// The file that remembers the folder that `vendor` filled last.
    pub fn last_vendor(&self) -> PathBuf {
        self.root.join("last-vendor")
    }

    fn unpack(root: &Path, code: &ServerCode, note: fn(&str)) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        // The compiler sees real paths, and those are the ones to keep out of the executable.
        let root = if cfg!(windows) { std::path::absolute(root)? } else { fs::canonicalize(root)? };
        let lock = File::create(root.join("lock"))?;
        if lock.try_lock().is_err() {
            note("waiting for another build to finish");
            lock.lock()?;
        }
        let workspace = root.join("server");
        let mut wanted = Vec::new();
        for (path, bytes) in code.files() {
            wanted.push(workspace.join(&path));
            put(&workspace.join(path), bytes)?;
        }
        for folder in ServerCode::FOLDERS {
            prune(&workspace.join(folder), &wanted)?;
        }
        for (path, text) in code.manifests() {
            put(&workspace.join(path), text.as_bytes())?;
        }
        Ok(Self { root, workspace, _lock: lock })
    }
}

/// An unchanged file keeps its time, so that cargo has nothing to do.
fn put(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    fs::create_dir_all(disk::folder_of(path))?;
    fs::write(path, bytes)
}

/// Removes what another version left. Its `a.rs` would clash with a new `a/mod.rs`, and cargo takes
/// even an empty folder in `crates` for a member of the workspace.
fn prune(folder: &Path, wanted: &[PathBuf]) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(folder).contents_first(true) {
        let entry = entry?;
        if wanted.iter().any(|path| path.starts_with(entry.path())) {
            continue;
        }
        if entry.file_type().is_dir() {
            fs::remove_dir(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{prune, put};

    #[test]
    fn a_crate_of_another_version_leaves_no_folder() {
        let crates = tempfile::tempdir().unwrap();
        let path = |inside: &str| crates.path().join(inside);
        for file in ["text/src/lib.rs", "text/src/old.rs", "text-old/src/lib.rs"] {
            put(&path(file), b"").unwrap();
        }
        prune(crates.path(), &[path("text/src/lib.rs")]).unwrap();
        assert!(path("text/src/lib.rs").exists());
        assert!(!path("text/src/old.rs").exists());
        assert!(!path("text-old").exists());
    }
}
