//! Takes the copies of withdrawn skills out of a client's reach. It comes before all else that
//! `sync` does, so that no refusal leaves one in place.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use skillbake_catalog::Catalog;
use skillbake_files::{caches, disk, paths};
use walkdir::{DirEntry, WalkDir};

use super::error::Error;
use super::manifest::{self, Bans, Files, Manifest, digest, skill_of};

/// Beside the skills folder, so on the same disk, where no client looks.
const ASIDE: &str = ".skillbake-withdrawn";

pub struct Eviction {
    /// The copy's path in the skills folder.
    pub path: String,
    pub reason: String,
    pub fate: Fate,
    /// How many files `sync` had written there.
    pub files: usize,
}

pub enum Fate {
    /// Only a check was asked for.
    StillThere,
    Removed,
    /// It was edited, and now lies here.
    Moved(PathBuf),
    /// The library that is synced under this name offers it too.
    LeftTo(String),
}

/// `name` is the one that the library is synced as.
pub fn evict(
    catalog: &Catalog,
    folder: &Path,
    name: &str,
    is_check: bool,
) -> Result<Vec<Eviction>, Error> {
    let file = manifest::path(folder, name)?;
    if !file.exists() {
        return Ok(Vec::new());
    }
    let _guard = if is_check { None } else { Some(disk::lock(&file)?) };
    let mut manifest = Manifest::read(&file)?;
    let bans = manifest.bans_with(catalog);
    let copies = copies(catalog, &manifest.files, &bans);
    if copies.is_empty() {
        return Ok(Vec::new());
    }
    let siblings = manifest::siblings(&file)?;
    if !is_check {
        manifest.withdrawn = bans.clone();
        manifest.write(&file, catalog)?;
    }
    let mut evictions = Vec::new();
    for path in copies {
        let (inside, on_disk) =
            (format!("{path}/"), folder.join(PathBuf::from_iter(path.split('/'))));
        let shares = |files: &Files| files.keys().any(|file| file.starts_with(&inside));
        // A link above it could lead out of the folder.
        let mut above = on_disk.ancestors().skip(1).take(path.matches('/').count());
        if on_disk.symlink_metadata().is_ok() && !above.any(Path::is_symlink) {
            let fate = match siblings.iter().find(|(_, files)| shares(files)) {
                Some((sibling, _)) => Fate::LeftTo(sibling.clone()),
                None if is_check => Fate::StillThere,
                None if is_as_written(&on_disk, &path, &manifest.files) => remove(&on_disk)?,
                None => set_aside(folder, &on_disk)?,
            };
            let reason = bans[last_part(&path)].reason.clone();
            let files = manifest.files.keys().filter(|file| file.starts_with(&inside)).count();
            evictions.push(Eviction { path, reason, fate, files });
        }
        manifest.files.retain(|file, _| !file.starts_with(&inside));
    }
    if !is_check {
        manifest.write(&file, catalog)?;
    }
    Ok(evictions)
}

/// The synced folders of banned skills. One that lay inside another skill was copied with that too.
fn copies(catalog: &Catalog, files: &Files, bans: &Bans) -> BTreeSet<String> {
    let mut copies = BTreeSet::new();
    for path in files.keys() {
        if bans.contains_key(skill_of(path)) {
            copies.insert(skill_of(path).to_owned());
        } else if let Some(inner) = path.strip_suffix("/SKILL.md")
            && bans.contains_key(last_part(inner))
            && !is_served(catalog, path, bans)
        {
            copies.insert(inner.to_owned());
        }
    }
    copies
}

/// Whether the library has this file, as one of a skill that is not banned.
fn is_served(catalog: &Catalog, path: &str, bans: &Bans) -> bool {
    let Some((skill, inside)) = path.split_once('/') else { return false };
    let Some(entry) = catalog.find(skill) else { return false };
    catalog.blob.list(catalog.entries()[entry].files).iter().any(|file| {
        let owner = catalog.str(catalog.entries()[file.owner.get()].name);
        catalog.str(file.path) == inside && !bans.contains_key(owner)
    })
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether nothing would be lost with a copy.
fn is_as_written(copy: &Path, path: &str, files: &Files) -> bool {
    // Running a script leaves caches. A repository may hold the user's work.
    let counts = |entry: &DirEntry| {
        entry.depth() == 0
            || entry.file_name() == ".git"
            || !caches::is_cache_name(
                &entry.file_name().to_string_lossy(),
                entry.file_type().is_dir(),
            )
    };
    WalkDir::new(copy).follow_root_links(false).into_iter().filter_entry(counts).all(|entry| {
        let Ok(entry) = entry else { return false };
        if !entry.file_type().is_file() {
            return entry.file_type().is_dir();
        }
        let inside = entry.path().strip_prefix(copy).unwrap_or(entry.path());
        let recorded = files.get(&paths::normalise(&format!("{path}/{}", inside.display())));
        recorded.is_some_and(|digests| {
            disk::read(entry.path()).is_ok_and(|bytes| digests.contains(&digest(&bytes)))
        })
    })
}

fn remove(copy: &Path) -> Result<Fate, Error> {
    fs::remove_dir_all(copy).map_err(|error| disk::Error::new("remove", copy, error))?;
    Ok(Fate::Removed)
}

/// One rename, so that a kill leaves the copy whole in one place or the other.
fn set_aside(folder: &Path, copy: &Path) -> Result<Fate, Error> {
    let failed = |error| disk::Error::new("move", copy, error);
    let real =
        if folder.is_symlink() { folder.canonicalize() } else { std::path::absolute(folder) };
    let aside = real.map_err(failed)?.with_file_name(ASIDE);
    if aside.is_symlink() {
        return Err(Error::AsideIsLink(aside));
    }
    disk::replace(&aside.join(".gitignore"), b"*\n", disk::Mode::Plain)?;
    let name = copy.file_name().unwrap_or_default().to_string_lossy();
    let mut place = aside.join(&*name);
    let mut number = 1;
    while place.symlink_metadata().is_ok() {
        number += 1;
        place = aside.join(format!("{name}.{number}"));
    }
    fs::rename(copy, &place).map_err(failed)?;
    Ok(Fate::Moved(place))
}
