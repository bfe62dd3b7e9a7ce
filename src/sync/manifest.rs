//! What `sync` has written into a folder, which is all that it may change there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillbake_catalog::Catalog;
use skillbake_files::digest::Digest;
use skillbake_files::disk::Mode;
use skillbake_files::{disk, paths};
use skillbake_text::decode;

use super::error::Error;
use super::roles::Roles;

/// The version of a manifest with a withdrawal. A server that knows only the first refuses it, and
/// so cannot put the skill back.
const VERSION: u64 = 2;
const FIRST_VERSION: u64 = 1;
const MAX_FILE: u64 = 32 << 20;

/// The digests that each file may have. There are two while it is being replaced, so that a
/// `sync` that is killed leaves nothing that looks edited.
pub type Files = BTreeMap<String, BTreeSet<String>>;

/// The skills that may not be in the folder, by name.
pub type Bans = BTreeMap<String, Ban>;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Manifest {
    version: u64,
    /// The digest of the library that it came from.
    pub library: String,
    /// That library's own name, which `--name` does not change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    pub files: Files,
    #[serde(default)]
    pub roles: Roles,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub withdrawn: Bans,
}

/// A withdrawal that a server has brought word of.
#[derive(Clone, Deserialize, Serialize)]
pub struct Ban {
    pub reason: String,
    /// How often the skill had been restored by then. A server with a higher count lifts the ban.
    pub restored: usize,
}

#[derive(Deserialize)]
struct Head {
    version: u64,
}

impl Manifest {
    /// An empty one, if there is no such file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let Some(bytes) = disk::read_if_there_within(path, MAX_FILE)? else {
            return Ok(Self::default());
        };
        let damaged = |cause: String| Error::Damaged { manifest: path.into(), cause };
        let json = decode::readable(&bytes);
        if serde_json::from_slice::<Head>(&json).is_ok_and(|head| head.version > VERSION) {
            return Err(Error::Newer(path.into()));
        }
        let manifest: Self =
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
        Ok(manifest)
    }

    /// A manifest of no files and no withdrawal is removed.
    pub fn write(&mut self, path: &Path, catalog: &Catalog) -> Result<(), Error> {
        let old = disk::read_if_there_within(path, MAX_FILE)?;
        if self.files.is_empty() && self.withdrawn.is_empty() {
            if old.is_some() {
                std::fs::remove_file(path)
                    .map_err(|error| disk::Error::new("remove", path, error))?;
            }
            return Ok(());
        }
        self.version = if self.withdrawn.is_empty() { FIRST_VERSION } else { VERSION };
        self.library = catalog.str(catalog.root().digest).into();
        self.server = Some(catalog.str(catalog.root().name).into());
        let text = serde_json::to_string_pretty(self).expect("its keys are strings") + "\n";
        if old.as_deref() != Some(text.as_bytes()) {
            disk::replace(path, text.as_bytes(), Mode::Plain)?;
        }
        Ok(())
    }

    /// The bans that hold once this server has had its say: the later word on each skill wins.
    pub fn bans_with(&self, catalog: &Catalog) -> Bans {
        let mut bans = self.withdrawn.clone();
        bans.retain(|name, ban| ban.restored >= catalog.times_restored(name));
        for withdrawal in catalog.withdrawals() {
            let name = catalog.str(withdrawal.name);
            let restored = catalog.times_restored(name);
            if bans.get(name).is_none_or(|ban| ban.restored == restored) {
                let reason = catalog.str(withdrawal.reason).into();
                bans.insert(name.into(), Ban { reason, restored });
            }
        }
        bans
    }

    pub fn skills(&self) -> BTreeSet<&str> {
        skills_of(self.files.keys())
    }
}

/// Where the manifest lies of the library that is synced as `name`.
pub fn path(folder: &Path, name: &str) -> Result<PathBuf, Error> {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        return Err(Error::Name);
    }
    Ok(folder.join(format!(".skillbake-{name}.json")))
}

/// The manifests in a folder, by the name that each was synced as.
pub fn all_in(folder: &Path) -> Result<BTreeMap<String, PathBuf>, Error> {
    let mut all = BTreeMap::new();
    if !folder.is_dir() {
        return Ok(all);
    }
    let unreadable = |error| disk::Error::new("read", folder, error);
    for entry in folder.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file.strip_prefix(".skillbake-").and_then(|it| it.strip_suffix(".json"))
        {
            all.insert(name.to_owned(), path.clone());
        }
    }
    Ok(all)
}

/// The files of the other manifests in the folder, by the name that each was synced as.
pub fn siblings(own: &Path) -> Result<BTreeMap<String, Files>, Error> {
    // A disk that ignores case may list it in another spelling.
    let real = own.canonicalize().ok();
    let mut siblings = BTreeMap::new();
    for (name, path) in all_in(disk::folder_of(own))? {
        if path.canonicalize().ok() != real {
            siblings.insert(name, Manifest::read(&path)?.files);
        }
    }
    Ok(siblings)
}

pub fn skill_of(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

pub fn skills_of<'p>(paths: impl Iterator<Item = &'p String>) -> BTreeSet<&'p str> {
    paths.map(|path| skill_of(path)).collect()
}

/// Git may change the line endings of a project's copy, and that is no edit.
pub fn digest(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => Digest::of(text.replace("\r\n", "\n").as_bytes()),
        Err(_) => Digest::of(bytes),
    }
    .to_string()
}
