//! The folder where the server's source is unpacked, and where cargo keeps its work.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use include_dir::{Dir, include_dir};
use toml_edit::{Array, DocumentMut, value};

use crate::{files, terminal};

static SERVER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SKILLBAKE_SERVER_SRC");
static TABLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SKILLBAKE_TABLES_SRC");
pub const LOCK: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("SKILLBAKE_SERVER_LOCK")));
pub const SERVER_MANIFEST: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("SKILLBAKE_SERVER_MANIFEST")));
const TABLES_MANIFEST: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("SKILLBAKE_TABLES_MANIFEST")));

/// The cache, held by this process alone: two builds at once would embed each other's library.
pub struct Cache {
    pub root: PathBuf,
    pub source: PathBuf,
    _lock: File,
}

impl Cache {
    pub fn open() -> Result<Self, String> {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared = set("XDG_CACHE_HOME")
            .or(set("LOCALAPPDATA"))
            .or(env::home_dir().map(|home| home.join(".cache")));
        let root = set("SKILLBAKE_CACHE").or(shared.map(|dir| dir.join("skillbake")));
        let root = root.ok_or(
            "there is no home folder; set SKILLBAKE_CACHE to a folder for the build cache",
        )?;
        Self::unpack(&root).map_err(|error| {
            format!("cannot use the build cache `{}`: {error}; set SKILLBAKE_CACHE to a folder that you can write to", root.display())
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
        let source = root.join("server");
        let put = |path: PathBuf, bytes: &[u8]| {
            // An unchanged file keeps its time, so that cargo has nothing to do.
            if fs::read(&path).is_ok_and(|old| old == bytes) {
                return Ok(());
            }
            fs::create_dir_all(files::folder_of(&path)).and_then(|()| fs::write(path, bytes))
        };
        for (folder, embedded) in [("src", &SERVER), ("tables/src", &TABLES)] {
            let wanted: Vec<_> = files::embedded(embedded)
                .into_iter()
                .map(|(path, bytes)| (source.join(folder).join(path), bytes))
                .collect();
            prune(&source.join(folder), &wanted)?;
            wanted.into_iter().try_for_each(|(path, bytes)| put(path, bytes))?;
        }
        put(source.join("Cargo.toml"), standalone(SERVER_MANIFEST).as_bytes())?;
        put(source.join("tables/Cargo.toml"), standalone(TABLES_MANIFEST).as_bytes())?;
        // Cargo drops from it what the server does not need, and keeps the other pins.
        put(source.join("Cargo.lock"), LOCK.as_bytes())?;
        Ok(Self { root, source, _lock: lock })
    }
}

/// Removes the source files of another version, of which `a.rs` would clash with a new `a/mod.rs`.
fn prune(folder: &Path, wanted: &[(PathBuf, &[u8])]) -> io::Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            prune(&entry.path(), wanted)?;
        } else if !wanted.iter().any(|(path, _)| *path == entry.path()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// A manifest without the compiler, the build script, the tests and the benchmark.
fn standalone(manifest: &str) -> String {
    let mut manifest: DocumentMut = manifest.parse().expect("cargo has read this manifest");
    for key in ["build-dependencies", "dev-dependencies", "bench", "test"] {
        manifest.remove(key);
    }
    if let Some(workspace) = manifest.get_mut("workspace").and_then(|item| item.as_table_mut()) {
        workspace.remove("default-members");
        workspace["members"] = value(Array::from_iter(["tables"]));
    }
    if let Some(overrides) =
        manifest.get_mut("profile").and_then(|all| all["release"]["package"].as_table_like_mut())
    {
        // Cargo warns of a setting for a crate that is not there.
        overrides.remove("skillbake");
        overrides.remove("libyaml-rs");
    }
    manifest.to_string()
}
