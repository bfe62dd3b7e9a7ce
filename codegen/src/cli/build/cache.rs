//! The folder that keeps compiled templates, the server's source and cargo's work.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, anyhow};
use skillbake_files::disk;

use super::source;
use crate::terminal;

/// The cache, held by this process alone, with the server's source unpacked in it.
pub struct Cache {
    pub root: PathBuf,
    pub source: PathBuf,
    _lock: File,
}

impl Cache {
    /// Where the cache is, or would be.
    pub fn folder() -> Option<PathBuf> {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared = set("XDG_CACHE_HOME")
            .or(set("LOCALAPPDATA"))
            .or(env::home_dir().map(|home| home.join(".cache")));
        set("SKILLBAKE_CACHE").or(shared.map(|dir| dir.join("skillbake")))
    }

    pub fn open() -> Result<Self> {
        let root = Self::folder().context(
            "there is no home folder; set SKILLBAKE_CACHE to a folder for the build cache",
        )?;
        Self::unpack(&root).map_err(|error| {
            anyhow!("cannot use the build cache `{}`: {error}; set SKILLBAKE_CACHE to a folder that you can write to", root.display())
        })
    }

    /// The file that remembers the folder that `vendor` filled last.
    pub fn last_vendor(&self) -> PathBuf {
        self.root.join("last-vendor")
    }

    fn unpack(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        // The compiler sees real paths, and those are the ones to keep out of the executable.
        let root = if cfg!(windows) { std::path::absolute(root)? } else { fs::canonicalize(root)? };
        let lock = File::create(root.join("lock"))?;
        if lock.try_lock().is_err() {
            terminal::note("waiting for another build to finish");
            lock.lock()?;
        }
        let workspace = root.join("server");
        let mut wanted = Vec::new();
        for (path, bytes) in source::code() {
            wanted.push(workspace.join(&path));
            put(&workspace.join(path), bytes)?;
        }
        for folder in source::FOLDERS {
            prune(&workspace.join(folder), &wanted)?;
        }
        for (path, text) in source::manifests() {
            put(&workspace.join(path), text.as_bytes())?;
        }
        Ok(Self { root, source: workspace, _lock: lock })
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

/// Removes the source files of another version, of which `a.rs` would clash with a new `a/mod.rs`.
fn prune(folder: &Path, wanted: &[PathBuf]) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        if !entry.file_type().is_dir() && !wanted.iter().any(|path| path == entry.path()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
