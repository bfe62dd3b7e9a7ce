//! Makes every plugin, and brings the marketplace's folder up to date.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillbake_catalog::lock::Lock;
use skillbake_files::disk;

use super::address::Repository;
use super::error::Error;
use super::listing::Listing;
use super::manifests;
use super::part::Whole;
use super::plugin::{Maker, Plugin, Serving};
use super::record::{PLUGINS, Record};
use super::tree::{Stage, StagedFiles, Update};
use crate::check::CheckedLibrary;
use crate::library::name::slug;
use crate::library::plugin::MANIFEST;
use crate::parse::Library;

/// GitHub refuses a push that has a larger file.
const GITHUB_LIMIT: usize = 100 << 20;

pub struct Request<'r> {
    pub folder: &'r Path,
    pub serving: &'r Serving,
    pub repository: Option<&'r Repository>,
    /// Whether a file that no run wrote may be replaced.
    pub force: bool,
}

pub struct Published {
    pub marketplace: String,
    /// Each plugin, and whether its version is new.
    pub plugins: Vec<(Plugin, bool)>,
    /// The plugins of an earlier run that are gone.
    pub dropped: Vec<String>,
    /// The path and size of each file that GitHub would refuse.
    pub too_large: Vec<(String, usize)>,
}

/// The library must have been checked against its lock file.
pub fn publish(checked: &CheckedLibrary, request: &Request<'_>) -> Result<Published, Error> {
    let (library, folder) = (&checked.library, request.folder);
    refuse_inside(library, folder)?;
    let _guard = disk::lock(&folder.join(PLUGINS))?;
    let (old, library_name) = (Record::read(folder)?, slug(library.setup.config.server_name()));
    let everything = Vec::from_iter(0..library.entries.len());
    let mut teams = Vec::from_iter(library.teams.iter().map(|team| (&team.name, &team.members)));
    if teams.is_empty() {
        teams.push((&library_name, &everything));
    }
    let mut new = Record::default();
    new.library = approved_digest(library);
    new.repository = request.repository.map(|it| it.as_str().into());
    new.plugins = teams.iter().map(|(name, _)| (*name).clone()).collect();
    let mut listing = Listing::read(folder, &library_name)?;
    listing.set(&old.plugins, &new.plugins)?;

    let stage = Stage::new(folder)?;
    let maker =
        Maker { library, whole: Whole::of(checked), serving: request.serving, stage: &stage };
    let made: Vec<_> = teams.par_iter().map(|(name, members)| maker.make(name, members)).collect();
    let old_files: BTreeSet<_> = old.files().collect();
    let (mut plugins, mut files) = (Vec::new(), StagedFiles::new());
    for made in made {
        let (plugin, mut own) = made?;
        let settings =
            manifests::managed_settings(&plugin.name, listing.name(), request.repository);
        own.extend([stage.add(settings)?]);
        let in_tree = |path: &str| format!("{PLUGINS}/{}/{path}", plugin.name);
        let is_new = !old_files.contains(&(&*in_tree(MANIFEST), &*own[MANIFEST].digest));
        files.extend(own.into_iter().map(|(path, file)| (in_tree(&path), file)));
        plugins.push((plugin, is_new));
    }
    for (path, file) in &files {
        new.add_file(path, &file.digest);
    }

    let update = Update::plan(folder, &old, &files, request.force)?;
    old.with(&new).write(folder)?;
    update.apply()?;
    listing.write()?;
    new.write(folder)?;
    let too_large = files.iter().filter(|(_, file)| file.size > GITHUB_LIMIT);
    Ok(Published {
        marketplace: listing.name().into(),
        plugins,
        dropped: old.plugins.difference(&new.plugins).cloned().collect(),
        too_large: too_large.map(|(path, file)| (path.clone(), file.size)).collect(),
    })
}

/// The repository that the marketplace in a folder was last published for.
pub fn last_repository(folder: &Path) -> Result<Option<Repository>, Error> {
    Ok(Record::read(folder)?.repository.and_then(|written| written.parse().ok()))
}

fn approved_digest(library: &Library) -> String {
    let lock = library.setup.lock_file.as_ref().and_then(|file| Lock::read(file.bytes()).ok());
    lock.map(|lock| lock.digest).unwrap_or_default()
}

fn refuse_inside(library: &Library, folder: &Path) -> Result<(), Error> {
    let plugins = std::path::absolute(folder).unwrap_or(folder.into()).join(PLUGINS);
    // Of a path that is yet to be made, only the start can be resolved.
    let resolve = |above: &Path| -> Option<PathBuf> {
        Some(fs::canonicalize(above).ok()?.join(plugins.strip_prefix(above).ok()?))
    };
    let real = plugins.ancestors().find_map(resolve).unwrap_or_default();
    if library.setup.layers.iter().any(|layer| real.starts_with(&layer.root.disk)) {
        return Err(Error::InLibrary(folder.into()));
    }
    Ok(())
}
