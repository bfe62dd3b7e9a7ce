//! Lists and reads a source that is a plain folder.

use std::path::Path;
use std::{fs, io};

use skillbake_files::paths::path_below;
use skillbake_files::{caches, disk};

use super::error::Error;
use super::limits::{MAX_FILES, MAX_LINK};
use crate::commands::git::Item;
use crate::discover::checkout::{Checkouts, Kind};

/// What a folder holds, as git would list it.
pub fn list(folder: &Path) -> Result<Vec<(String, Item)>, Error> {
    let folder =
        &fs::canonicalize(folder).map_err(|error| disk::Error::new("read", folder, error))?;
    let checkouts = Checkouts::default();
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).git_ignore(true).git_exclude(true);
    // The rules above the folder count only in a repository, and only up to its root.
    let is_in_repository = folder.ancestors().any(|above| above.join(".git").exists());
    walk.parents(is_in_repository).require_git(is_in_repository).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !caches::is_cache(entry.path(), is_folder)
    });
    let mut items = Vec::new();
    for entry in walk.build() {
        let unreadable = |error| disk::Error::new("read", folder, io::Error::other(error));
        let entry = entry.map_err(unreadable)?;
        let about = entry.metadata().map_err(unreadable)?;
        let kind = match about.file_type() {
            kind if kind.is_symlink() => Kind::Link,
            kind if !kind.is_file() => continue,
            _ => kind_of_file(entry.path(), &about, &checkouts),
        };
        let item = Item { kind, size: about.len(), id: entry.path().to_string_lossy().into() };
        items.push((path_below(folder, entry.path()), item));
        if items.len() > MAX_FILES {
            return Err(Error::TooLarge);
        }
    }
    Ok(items)
}

fn kind_of_file(file: &Path, about: &fs::Metadata, checkouts: &Checkouts) -> Kind {
    let in_index = checkouts.kind(file);
    if in_index == Some(Kind::Link) && about.len() <= MAX_LINK {
        return Kind::Link;
    }
    let is_script = || {
        let mut start = [0; 2];
        let read =
            disk::open(file).and_then(|mut file| io::Read::read_exact(&mut file, &mut start));
        read.is_ok() && start == *b"#!"
    };
    let known = checkouts.execute_bit(file, about).or(in_index.map(|it| it == Kind::Executable));
    if known.unwrap_or_else(is_script) { Kind::Executable } else { Kind::File }
}

pub fn read(item: &Item) -> Result<Vec<u8>, Error> {
    let path = Path::new(&item.id);
    if !path.is_symlink() {
        return Ok(disk::read(path)?);
    }
    let target = fs::read_link(path).map_err(|error| disk::Error::new("read", path, error))?;
    Ok(target.into_os_string().into_encoded_bytes())
}
