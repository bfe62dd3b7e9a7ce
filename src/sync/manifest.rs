//! What `sync` has written into a folder, which is all that it may change there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use skillbake_files::disk::Mode;
use skillbake_files::{disk, paths};
use skillbake_text::decode;

use super::error::Error;
use super::roles::Roles;

const VERSION: u64 = 1;
const MAX_FILE: u64 = 32 << 20;

/// The digests that each file may have. There are two while it is being replaced, so that a
/// `sync` that is killed leaves nothing that looks edited.
pub type Files = BTreeMap<String, BTreeSet<String>>;

#[derive(Deserialize, Serialize)]
struct Manifest {
    version: u64,
    /// The digest of the library that it came from.
    library: String,
    files: Files,
    #[serde(default)]
    roles: Roles,
}

#[derive(Deserialize)]
struct Head {
    version: u64,
}

pub fn read(path: &Path) -> Result<(Files, Roles), Error> {
    let Some(bytes) = disk::read_if_there_within(path, MAX_FILE)? else {
        return Ok(Default::default());
    };
    let damaged = |cause: String| Error::Damaged { manifest: path.into(), cause };
    let json = decode::readable(&bytes);
    if serde_json::from_slice::<Head>(&json).is_ok_and(|head| head.version > VERSION) {
        return Err(Error::Newer(path.into()));
    }
    let manifest: Manifest =
        serde_json::from_slice(&json).map_err(|error| damaged(error.to_string()))?;
    // A project's manifest is committed, so someone else may have written it.
    let is_inside = |file: &String| {
        *file == paths::normalise(file)
            && !paths::escapes(file)
            && file.contains('/')
            && !(cfg!(windows) && file.contains(':'))
    };
    if !manifest.files.keys().all(is_inside) {
        return Err(damaged("a path in it does not lead into a skill's folder".into()));
    }
    Ok((manifest.files, manifest.roles))
}

/// The files of the other manifests in the folder, by the name that each was synced as.
pub fn siblings(own: &Path) -> Result<BTreeMap<String, Files>, Error> {
    let folder = disk::folder_of(own);
    let mut siblings = BTreeMap::new();
    if !folder.is_dir() {
        return Ok(siblings);
    }
    let unreadable = |error| disk::Error::new("read", folder, error);
    // A disk that ignores case may list it in another spelling.
    let own = own.canonicalize().ok();
    for entry in folder.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file.strip_prefix(".skillbake-").and_then(|it| it.strip_suffix(".json"))
            && path.canonicalize().ok() != own
        {
            siblings.insert(name.into(), read(&path)?.0);
        }
    }
    Ok(siblings)
}

/// A manifest of no files is removed.
pub fn write(path: &Path, library: &str, files: &Files, roles: &Roles) -> Result<(), Error> {
    let old = disk::read_if_there_within(path, MAX_FILE)?;
    if files.is_empty() {
        if old.is_some() {
            std::fs::remove_file(path).map_err(|error| disk::Error::new("remove", path, error))?;
        }
        return Ok(());
    }
    let (files, roles) = (files.clone(), roles.clone());
    let manifest = Manifest { version: VERSION, library: library.into(), files, roles };
    let text = serde_json::to_string_pretty(&manifest).expect("its keys are strings") + "\n";
    if old.as_deref() != Some(text.as_bytes()) {
        disk::replace(path, text.as_bytes(), Mode::Plain)?;
    }
    Ok(())
}
