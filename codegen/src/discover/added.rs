//! The layers that `skillbake add` made.

use std::fs;
use std::path::PathBuf;

use super::reader::read_optional;
use super::{Error, Layer};
use crate::library::content::Origin;
use crate::library::selection::Profile;
use crate::library::upstream;
use crate::library::upstream::{RESERVED, SET_ASIDE, Upstream};

/// A folder to read in the place of a source's own, to see what a change would do.
pub struct Trial {
    pub name: String,
    pub folder: PathBuf,
}

/// A source whose place among the layers is not yet known.
struct Source {
    name: String,
    root: Origin,
    upstream: Upstream,
}

/// One layer for each added source, numbered from `first`.
pub fn layers(root: &Origin, first: usize, trials: &[Trial]) -> Result<Vec<Layer>, Error> {
    let holder = root.join(upstream::FOLDER);
    let mut folders = Vec::from_iter(trials.iter().map(|it| (it.name.clone(), it.folder.clone())));
    // A link could lead out of a stranger's library.
    let listing = if holder.disk.is_symlink() { None } else { fs::read_dir(&holder.disk).ok() };
    for entry in listing.into_iter().flatten().filter_map(Result::ok) {
        let own_name = entry.file_name().to_string_lossy().into_owned();
        let name = match own_name.strip_prefix(SET_ASIDE) {
            Some(name) if !holder.disk.join(name).exists() => name,
            _ => &own_name,
        };
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_folder && !name.starts_with(RESERVED) && trials.iter().all(|it| it.name != name) {
            folders.push((name.into(), entry.path()));
        }
    }

    let mut found = Vec::new();
    for (name, disk) in folders {
        let root = Origin { relative: String::new(), disk, ..holder.join(&name) };
        let Some(file) = read_optional(root.join(upstream::FILE), upstream::MAX_RECORD)? else {
            continue;
        };
        let upstream = Upstream::read(file.bytes()).map_err(|cause| Error::Unreadable {
            path: file.origin.shown.clone(),
            cause: cause.to_string(),
        })?;
        found.push(Source { name, root, upstream });
    }
    found.sort_by_cached_key(|source| (source.upstream.order, source.name.clone()));
    let layer = |(number, Source { name, root, upstream })| Layer {
        root: Origin { layer: number, ..root },
        name,
        profile: Profile::Standard,
        vendored: true,
        upstream: Some(upstream),
    };
    Ok((first..).zip(found).map(layer).collect())
}

/// Whether a path is a source's record, a source, or a change to one that is being prepared.
pub fn is_ours(origin: &Origin) -> bool {
    let name = origin.relative.strip_prefix(upstream::FOLDER).and_then(|it| it.strip_prefix('/'));
    let is_source = |name: &str| {
        name.starts_with(RESERVED)
            || (!name.contains('/') && origin.disk.join(upstream::FILE).exists())
    };
    origin.relative == upstream::FILE || (origin.layer == 0 && name.is_some_and(is_source))
}
