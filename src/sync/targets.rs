//! The folders that a library was synced to. Each folder's manifest has the roles, and a list in
//! the user's home has the folders, since a project may lie anywhere.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use skillbake_catalog::Catalog;
use skillbake_catalog::names::{UNNAMED_SERVER, is_same_library};
use skillbake_files::disk;
use skillbake_text::decode;

use super::error::Error;
use super::manifest::{self, Manifest};
use crate::clients::{self, Client, Scope, spelling};
use crate::process;

const MAX_SKILL: u64 = 16 << 20;
const VERSION: u64 = 1;
const MAX_FILE: u64 = 4 << 20;

pub struct Target {
    pub client: Client,
    pub folder: PathBuf,
    /// The name that the library is synced as.
    pub name: String,
}

#[derive(Deserialize, Serialize)]
struct List {
    version: u64,
    /// The client that each folder was last synced for.
    #[serde(default)]
    folders: BTreeMap<String, String>,
}

/// Every folder that has this library, or has one under `name`: the listed ones, and those of the
/// user and of this project, which may have been synced before there was a list.
pub fn remembered(catalog: &Catalog, name: Option<&str>) -> Result<Vec<Target>, Error> {
    let mut folders = Vec::new();
    if let Some(file) = list_file() {
        for (folder, client) in read_list(&file)?.folders {
            folders.extend(Client::from_str(&client, false).map(|client| (client, folder.into())));
        }
    }
    for scope in [Scope::User, Scope::Project] {
        for &client in Client::value_variants() {
            folders.extend(clients::skills_folder(client, scope).map(|folder| (client, folder)));
        }
    }
    let (mut targets, mut seen) = (Vec::new(), HashSet::new());
    for (client, folder) in folders {
        if !folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        for (synced_as, file) in manifest::all_in(&folder)? {
            if name.map_or_else(|| is_of(catalog, &synced_as, &file), |name| name == synced_as) {
                targets.push(Target { client, folder: folder.clone(), name: synced_as });
            }
        }
    }
    Ok(targets)
}

/// The listed folders that are gone, as that of a deleted project is.
pub fn vanished() -> Result<Vec<PathBuf>, Error> {
    let Some(file) = list_file() else { return Ok(Vec::new()) };
    let listed = read_list(&file)?.folders.into_keys().map(PathBuf::from);
    Ok(listed.filter(|folder| !folder.exists()).collect())
}

/// Lists a folder for as long as any library is synced to it.
pub fn remember(target: &Target) -> Result<(), Error> {
    let Some(file) = list_file() else { return Ok(()) };
    let is_synced = !manifest::all_in(&target.folder)?.is_empty();
    if !is_synced && !file.exists() {
        return Ok(());
    }
    let folder = std::path::absolute(&target.folder)
        .map_err(|error| disk::Error::new("find", &target.folder, error))?;
    let folder = folder.to_string_lossy().into_owned();
    let _guard = disk::lock(&file)?;
    let mut list = read_list(&file)?;
    let before = list.folders.clone();
    if is_synced {
        list.folders.insert(folder, spelling(&target.client));
    } else {
        list.folders.remove(&folder);
    }
    if list.folders != before {
        let text = serde_json::to_string_pretty(&list).expect("its keys are strings") + "\n";
        disk::rewrite(&file, text.as_bytes(), disk::Mode::Plain)?;
    }
    Ok(())
}

/// A skill that `sync` wrote.
pub struct SyncedCopy {
    /// The digest that the library had then.
    pub library: String,
    /// Whether its `SKILL.md` has been changed since.
    pub is_edited: bool,
}

/// The skill of this name in a skills folder, if this library's `sync` wrote it.
pub fn copy_in(catalog: &Catalog, folder: &Path, skill: &str) -> Option<SyncedCopy> {
    manifest::all_in(folder).ok()?.iter().find_map(|(synced_as, file)| {
        let manifest = Manifest::read(file).ok()?;
        if !manifest.skills().contains(skill) || !is_of(catalog, synced_as, file) {
            return None;
        }
        let main = format!("{skill}/SKILL.md");
        let now =
            disk::read_within(&folder.join(&main), MAX_SKILL).map(|bytes| manifest::digest(&bytes));
        let is_edited =
            !manifest.files.get(&main).is_some_and(|known| now.is_ok_and(|it| known.contains(&it)));
        Some(SyncedCopy { library: manifest.library, is_edited })
    })
}

/// `--name` keeps apart two libraries of one name, and many have the default name. Under either,
/// most skills must be this one's too.
fn is_of(catalog: &Catalog, synced_as: &str, file: &Path) -> bool {
    let own_name = catalog.str(catalog.root().name);
    let Ok(manifest) = Manifest::read(file) else { return synced_as == own_name };
    if manifest.server.as_deref().unwrap_or(synced_as) != own_name {
        return false;
    }
    let mut synced = manifest.skills();
    synced.extend(manifest.withdrawn.keys().map(String::as_str));
    let is_known =
        |skill: &&&str| catalog.find(skill).is_some() || catalog.withdrawal_notice(skill).is_some();
    let is_named = synced_as == own_name && own_name != UNNAMED_SERVER;
    let lost = synced.len() - synced.iter().filter(is_known).count();
    is_named || (!synced.is_empty() && is_same_library(UNNAMED_SERVER, synced.len(), lost))
}

fn list_file() -> Option<PathBuf> {
    let moved = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let state = match moved.filter(|folder| folder.is_absolute()) {
        Some(folder) => folder,
        None => process::home()?.join(".local").join("state"),
    };
    Some(state.join("skillbake").join("synced.json"))
}

fn read_list(file: &Path) -> Result<List, Error> {
    let Some(bytes) = disk::read_if_there_within(file, MAX_FILE)? else {
        return Ok(List { version: VERSION, folders: BTreeMap::new() });
    };
    match serde_json::from_slice::<List>(&decode::readable(&bytes)) {
        Ok(list) if list.version > VERSION => Err(Error::Newer(file.into())),
        Ok(list) => Ok(list),
        Err(_) => Err(Error::DamagedList(file.into())),
    }
}
