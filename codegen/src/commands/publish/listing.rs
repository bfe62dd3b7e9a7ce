//! `marketplace.json`, which may also list other people's plugins.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillbake_files::{disk, paths};
use skillbake_text::decode;

use super::error::Error;
use super::record::{File, PLUGINS};
use crate::library::plugin::MARKETPLACE;

pub struct Listing {
    path: PathBuf,
    /// As it was found, if it was.
    old: Option<Value>,
    new: Value,
}

impl Listing {
    /// One that is there keeps its name, under which people have added it.
    pub fn read(folder: &Path, library: &str) -> Result<Self, Error> {
        let path = folder.join(MARKETPLACE);
        let Some(bytes) = disk::read_if_there(&path)? else {
            let new = json!({
                "name": library,
                "description": format!("The approved skills of {library}"),
                "owner": {"name": library},
                "plugins": [],
            });
            return Ok(Self { path, old: None, new });
        };
        let cause = match serde_json::from_slice::<Value>(&decode::readable(&bytes)) {
            Ok(old) if old["name"].is_string() && old["plugins"].is_array() => {
                return Ok(Self { path, new: old.clone(), old: Some(old) });
            }
            Ok(_) => "it lacks `name` or `plugins`".into(),
            Err(error) => error.to_string(),
        };
        Err(Error::DamagedList { path, cause })
    }

    pub fn name(&self) -> &str {
        self.new["name"].as_str().unwrap_or_default()
    }

    /// Lists the `new` plugins, and no other of the `old`. An entry that is there stays as it is,
    /// but for a version, which would hold updates back.
    pub fn set(&mut self, old: &BTreeSet<String>, new: &BTreeSet<String>) -> Result<(), Error> {
        let source = |name: &str| format!("./{PLUGINS}/{name}");
        let (mut entries, mut missing) = (Vec::new(), new.clone());
        for mut entry in self.new["plugins"].as_array().cloned().unwrap_or_default() {
            let name = entry["name"].as_str().unwrap_or_default().to_owned();
            let folder = entry["source"].as_str().map(paths::normalise);
            let is_in_our_place = folder == Some(paths::normalise(&source(&name)));
            if missing.remove(&name) {
                match entry.as_object_mut() {
                    Some(fields) if is_in_our_place => fields.shift_remove("version"),
                    _ => return Err(Error::NameTaken(name)),
                };
            } else if is_in_our_place && old.contains(&name) {
                continue;
            }
            entries.push(entry);
        }
        entries.extend(missing.iter().map(|name| json!({"name": name, "source": source(name)})));
        self.new["plugins"] = entries.into();
        Ok(())
    }

    pub fn write(&self) -> Result<(), disk::Error> {
        if self.old.as_ref() == Some(&self.new) {
            return Ok(());
        }
        disk::rewrite(&self.path, &File::json(MARKETPLACE, &self.new).bytes, disk::Mode::Plain)
    }
}
