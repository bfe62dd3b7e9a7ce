//! Opens one side of a diff: a folder, a server, a bundle, a lock file or a git revision.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use skillbake_catalog::blob::{Blob, Header};
use skillbake_catalog::lock::Lock;
use skillbake_catalog::{Root, bundle};

use super::changes::Diff;
use super::error::Error;
use super::revision;
use super::snapshot::Snapshot;
use crate::commands::import::Staged;
use crate::commands::{import, inspect};
use crate::gate;
use crate::library::content::{Content, Origin};
use crate::library::secret_table;
use crate::library::selection::Selection;

/// `library` is the folder that a bare revision means. A library need not pass to be compared.
pub fn compare(old: &str, new: &str, library: &Path) -> Result<Diff, Error> {
    match (open(old, library)?, open(new, library)?) {
        (None, None) => Err(Error::NoLibrary(library.display().to_string())),
        (old, new) => Ok(Diff::between(&old.unwrap_or_else(empty), &new.unwrap_or_else(empty))),
    }
}

/// It is `None` for a revision that does not have the library.
fn open(given: &str, library: &Path) -> Result<Option<Snapshot>, Error> {
    if Path::new(given).is_dir() {
        return of_folder(given.as_ref()).map(Some);
    }
    if Path::new(given).exists() || given.starts_with(bundle::CODE_PREFIX) {
        return of_file(given).map(Some);
    }
    let exported = revision::export(given, library)?;
    if !exported.library.exists() {
        return Ok(None);
    }
    open(&exported.library.to_string_lossy(), library)
}

fn of_file(given: &str) -> Result<Snapshot, Error> {
    let bytes = import::read(given)?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let staged = Staged::new(&bytes, &std::env::temp_dir())?;
        let evals = staged.manifest.evals.clone();
        return Ok(Snapshot { evals, ..Snapshot::of(&staged.check()?.library) });
    }
    if let Some(blob) = Blob::find(&bytes) {
        let manifest = inspect::manifest(blob).ok_or(Error::Damaged(given.into()))?;
        return Ok(Snapshot {
            contents: contents(blob).unwrap_or_default(),
            evals: manifest.evals,
            ..of_lock(manifest.lock)
        });
    }
    match Lock::read(&bytes) {
        Ok(lock) => Ok(of_lock(lock)),
        Err(_) if !given.ends_with(".lock") => Err(Error::OtherFile(given.into())),
        Err(cause) => Err(Error::Lock(given.into(), cause)),
    }
}

fn of_folder(folder: &Path) -> Result<Snapshot, Error> {
    let selection = Selection { dirs: vec![folder.into()], ..Selection::default() };
    Ok(Snapshot::of(&gate::read_unchecked(&selection)?))
}

fn of_lock(lock: Lock) -> Snapshot {
    let secret_table = secret_table::BUILT_IN.into();
    Snapshot { lock, contents: HashMap::new(), secret_table, evals: Vec::new() }
}

/// A library before its first commit.
fn empty() -> Snapshot {
    of_lock(Lock::default().finish())
}

/// Another version's records may be laid out otherwise. What is read wrongly from them has no
/// digest that the manifest names, so it is never shown.
fn contents(blob: Blob<'_>) -> Option<HashMap<String, Arc<Content>>> {
    let root = blob.0.get(size_of::<Header>()..size_of::<Header>() + size_of::<Root>())?;
    let root: &Root = bytemuck::try_from_bytes(root).ok()?;
    let (mut contents, mut room) = (HashMap::new(), 4 * blob.0.len());
    for file in blob.try_list(root.bundle)? {
        let bytes = blob.try_bytes(file.bytes)?;
        // Spans that overlap without end must not fill the memory.
        let Some(left) = room.checked_sub(bytes.len()) else { break };
        room = left;
        let content = Content::new(Origin::default(), bytes.into(), false);
        contents.insert(content.digest().to_string(), content);
    }
    Some(contents)
}
