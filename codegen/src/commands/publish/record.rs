//! The files of a published tree, and the record of those that `publish` wrote.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skillbake_files::{disk, untrusted};
use skillbake_text::decode;

use super::error::Error;
use crate::library::plugin::PUBLISH_RECORD;

/// The folder that holds a folder for each plugin.
pub const PLUGINS: &str = "plugins";
const VERSION: u64 = 1;

/// One file of a plugin.
pub struct File<'b> {
    pub path: String,
    pub bytes: Cow<'b, [u8]>,
    pub executable: bool,
}

#[derive(Default, PartialEq, Deserialize, Serialize)]
pub struct Record {
    /// The digest of the whole library, as its lock file has it.
    pub library: String,
    pub plugins: BTreeSet<String>,
    /// What `--repository` said last.
    pub repository: Option<String>,
    /// In the form of `sha256sum`. While a run is under way, a path has its old line and its new.
    files: Vec<String>,
}

impl<'b> File<'b> {
    pub fn plain(path: impl Into<String>, bytes: impl Into<Cow<'b, [u8]>>) -> Self {
        Self { path: path.into(), bytes: bytes.into(), executable: false }
    }

    pub fn json(path: &str, value: &Value) -> Self {
        Self::plain(path, format!("{value:#}\n").into_bytes())
    }
}

impl Record {
    /// An empty one, if nothing was published in the folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(PUBLISH_RECORD);
        let Some(bytes) = disk::read_if_there(&path)? else { return Ok(Self::default()) };
        let value: Value = serde_json::from_slice(&decode::readable(&bytes)).unwrap_or_default();
        match value["version"].as_u64() {
            Some(VERSION) => {}
            Some(later) if later > VERSION => return Err(Error::NewerRecord(path)),
            _ => return Err(Error::DamagedRecord(path)),
        }
        let is_in_a_plugin =
            |file: &str| untrusted::confined(file).is_some_and(|file| file.starts_with(PLUGINS));
        match serde_json::from_value::<Self>(value) {
            Ok(record) if record.files().all(|(file, _)| is_in_a_plugin(file)) => Ok(record),
            _ => Err(Error::DamagedRecord(path)),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<(), disk::Error> {
        let Self { library, plugins, repository, files } = self;
        let mut value =
            json!({"version": VERSION, "library": library, "plugins": plugins, "files": files});
        if let Some(repository) = repository {
            value["repository"] = repository.as_str().into();
        }
        disk::replace(
            &folder.join(PUBLISH_RECORD),
            &File::json(PUBLISH_RECORD, &value).bytes,
            disk::Mode::Plain,
        )
    }

    /// Each path, and its digest in hexadecimal.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let split = self.files.iter().map(|line| line.split_once("  ").unwrap_or_default());
        split.map(|(digest, path)| (path, digest))
    }

    pub fn add_file(&mut self, path: &str, digest: &str) {
        self.files.push(format!("{digest}  {path}"));
    }

    /// The record for the time in which a tree changes from one to the other.
    pub fn with(&self, other: &Self) -> Self {
        let files = BTreeSet::from_iter(self.files.iter().chain(&other.files));
        Self {
            library: other.library.clone(),
            plugins: &self.plugins | &other.plugins,
            repository: other.repository.clone(),
            files: files.into_iter().cloned().collect(),
        }
    }
}
