//! Writes a library as it was at a git revision into a temporary folder.

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use skillbake_files::{disk, paths, scratch, untrusted};
use skillbake_text::decode;

use super::error::Error;
use crate::check::RULES;
use crate::commands::git::{self, Item, Repository};
use crate::config::{self, Config};
use crate::discover::checkout::Kind;
use crate::discover::{Model, REGISTRY};
use crate::library::content::{ancestors, file_name, join};
use crate::library::licence;

pub struct Exported {
    /// It does not exist if the revision has nothing there.
    pub library: PathBuf,
    pub commit: String,
    _folder: scratch::Folder,
}

/// `given` is `REV`, or `REV:PATH` with a path from the repository's root.
pub fn export(given: &str, library: &Path) -> Result<Exported, Error> {
    let (rev, named) = given.split_once(':').map_or((given, None), |(rev, path)| (rev, Some(path)));
    let start = if library.is_dir() && named.is_none() { library } else { Path::new(".") };
    let repository = Repository::at(start);
    let commit = repository.commit(rev).map_err(|error| match error {
        git::Error::Start(_) => Error::Git(error),
        _ => Error::Unknown(given.into()),
    })?;
    let wanted = paths::normalise(&match named {
        Some(path) if !path.starts_with("./") => path.into(),
        Some(path) => repository.prefix()? + path,
        None if library.is_dir() => repository.prefix()?,
        None => repository.prefix()? + &library.to_string_lossy(),
    });
    let items: BTreeMap<_, _> = repository.list(&commit)?.into_iter().collect();
    let mut objects = repository.objects()?;

    let folder = scratch::Folder::temporary()
        .map_err(|error| disk::Error::new("write in", &std::env::temp_dir(), error))?;
    let mut written = Vec::new();
    let (mut pending, mut seen) = (vec![wanted.clone()], HashSet::new());
    while let Some(place) = pending.pop() {
        for (path, item) in needed_for(&place, &items).filter(|(path, _)| seen.insert(*path)) {
            let Some(inside) = untrusted::confined(path) else { continue };
            if item.kind == Kind::Submodule || item.size > Model::MAX_FILE {
                continue;
            }
            // A link becomes a file that holds its target, which a check reads as that link.
            let bytes = objects.read(item)?;
            match untrusted::create(
                &folder.path().join(inside),
                &bytes,
                item.kind == Kind::Executable,
            ) {
                // On this disk, two names that differ only in their case are one file.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                created => {
                    created.map_err(|error| disk::Error::new("write", path.as_ref(), error))?
                }
            }
            written.push((path.as_str(), item.kind));
            let beside = ancestors(path).nth(1).unwrap_or_default();
            let leads = leads_to(path, item, &bytes);
            pending.extend(leads.iter().map(|lead| paths::normalise(&join(beside, lead))));
        }
    }
    // `.gitignore` files and licences are sought up to this repository's root.
    Repository::create_index(folder.path(), &written)?;
    let exported = Exported { library: folder.path().join(&wanted), commit, _folder: folder };
    if paths::escapes(&wanted) || (named.is_some() && !exported.library.exists()) {
        return Err(Error::Unknown(given.into()));
    }
    Ok(exported)
}

/// All that is at a place, and the files above it that bear on how it is read.
fn needed_for<'i>(
    place: &str,
    items: &'i BTreeMap<String, Item>,
) -> impl Iterator<Item = (&'i String, &'i Item)> {
    let in_scripts = format!("scripts/{REGISTRY}");
    let names = [&licence::FILE_NAMES[..], &[".gitignore", REGISTRY, &in_scripts]].concat();
    let above =
        ancestors(place).flat_map(|folder| names.iter().map(move |name| join(folder, name)));
    let single: Vec<_> =
        above.chain([place.into()]).filter_map(|path| items.get_key_value(&path)).collect();
    let start = if place.is_empty() { String::new() } else { format!("{place}/") };
    let inside = items.range(start.clone()..).take_while(move |(path, _)| path.starts_with(&start));
    single.into_iter().chain(inside)
}

/// The paths that a link or a config names.
fn leads_to(path: &str, item: &Item, bytes: &[u8]) -> Vec<String> {
    if item.kind == Kind::Link {
        return vec![String::from_utf8_lossy(bytes).into()];
    }
    if file_name(path) != config::FILE {
        return Vec::new();
    }
    let config = Config::parse(&String::from_utf8_lossy(&decode::readable(bytes)), RULES);
    config.iter().flat_map(Config::paths).map(|path| path.get_ref().clone()).collect()
}
