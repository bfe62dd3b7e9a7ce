//! The files of a layer that lie in no skill. Few are ever read.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use skillbake_secrets::key_store;

use super::modes::Modes;
use super::reader::{self, Budget};
use super::{Flaw, Found};
use crate::library::content::{Content, Origin, below};

pub struct Loose<'l> {
    by_path: BTreeMap<String, Origin>,
    read: HashMap<String, Option<Arc<Content>>>,
    budget: &'l Budget,
    modes: Modes<'l>,
}

impl<'l> Loose<'l> {
    pub fn new(files: Vec<Origin>, budget: &'l Budget, modes: Modes<'l>) -> Self {
        let by_path = files.into_iter().map(|file| (file.relative.clone(), file)).collect();
        Self { by_path, read: HashMap::new(), budget, modes }
    }

    pub fn get(&self, path: &str) -> Option<&Origin> {
        self.by_path.get(path)
    }

    /// The file at a path, or all those below it, in order.
    pub fn under(&self, path: &str) -> impl Iterator<Item = &str> {
        let start = if path.is_empty() { String::new() } else { format!("{path}/") };
        let inside = self.by_path.range(start..).map(|(file, _)| file.as_str());
        let own = self.get(path).map(|file| file.relative.as_str());
        own.into_iter().chain(inside.take_while(move |file| below(file, path).is_some()))
    }

    /// The file at a path or, for `FOLDER/*ENDING`, the first such one directly in the folder.
    pub fn first_like(&self, pattern: &str) -> Option<&Origin> {
        let Some((folder, ending)) = pattern.rsplit_once("/*") else { return self.get(pattern) };
        let fits =
            |name: &str| name.ends_with(ending) && !name.starts_with('.') && !name.contains('/');
        let is_inside = |path: &&str| *path != folder && below(path, folder).is_some_and(fits);
        self.get(self.under(folder).find(is_inside)?)
    }

    /// Each file is read once. A key store is never shared.
    pub fn read(&mut self, path: &str, limit: u64, found: &mut Found) -> Option<Arc<Content>> {
        if let Some(known) = self.read.get(path) {
            return known.clone();
        }
        let origin = self.by_path.get(path)?;
        if self.budget.is_spent() {
            return None;
        }
        let checked = reader::read_member(origin, limit, self.modes).and_then(|content| {
            match key_store(path, content.bytes()) {
                Some(kind) => Err(Flaw::KeyStore(kind)),
                None => Ok(content),
            }
        });
        let content = checked.map_err(|flaw| found.flaw(origin, flaw)).ok();
        self.budget.count_bytes(content.as_ref().map_or(0, |content| content.bytes().len()));
        self.read.insert(path.into(), content.clone());
        content
    }
}
