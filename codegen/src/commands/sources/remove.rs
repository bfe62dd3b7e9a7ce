//! `remove`.

use std::collections::BTreeMap;

use skillbake_files::digest::Digest;

use super::change::Change;
use super::error::Error;
use super::files::Files;
use super::library::Sources;
use super::{choose, edits};
use crate::library::content::{ancestors, file_name};
use crate::library::plugin::MARKETPLACE;
use crate::library::upstream::{PUBLISHED, Upstream};

impl Sources {
    /// Removes a source, or a skill or a plugin that was asked for by name. Returns what is left of
    /// the source, if anything is, for [`Self::apply`].
    pub fn remove(&self, name: &str) -> Result<Option<Change>, Error> {
        let name = name.trim_end_matches('/');
        let (source_name, came) = self.find(name)?;
        let is_source = source_name == name || came.repository == name;
        let mut asked = came.clone();
        // The config may have given it another name than it was asked for by.
        let served = self.before.entries.iter().find(|entry| entry.name == name);
        let is_meant = |skill: &str| {
            file_name(skill) == name
                || skill == name
                || served.is_some_and(|it| skill == it.folder_name || skill == it.origin.relative)
        };
        let unwanted = Upstream {
            skills: asked
                .skills
                .extract_if(.., |skill| skill != PUBLISHED && is_meant(skill))
                .collect(),
            plugins: asked.plugins.extract_if(.., |plugin| plugin == name).collect(),
            ..Upstream::default()
        };
        if !is_source && asked == *came {
            return Err(Error::NotAskedFor { skill: name.into(), source_name: source_name.into() });
        }
        let folder = self.store.folder(source_name);
        let mut local = edits::on_disk(&folder)?;
        let mut edited = edits::edited(&local, came);
        let is_list_edited = edited.iter().any(|path| path == MARKETPLACE);
        let mut staying = Files::new();
        let mut deleted = Vec::new();
        if asked.skills == [PUBLISHED] && asked.plugins.is_empty() {
            asked.skills.clear();
        }
        if !is_source && (came.is_whole() || !asked.is_whole()) {
            let offered = choose::read(&folder, came)?;
            let chosen = if came.is_whole() {
                // What goes may have taken the place of a published skill, which `update` brings back.
                asked.choice = None;
                choose::all_but(&offered, &unwanted)?
            } else {
                choose::entries(&offered, &asked)?
            };
            staying = choose::files(&offered, &chosen);
            let folders = choose::folders(&offered, &chosen);
            // What the user added to a skill that stays must stay with it.
            for (path, file) in &local {
                if came.digest_of(path).is_none() && ancestors(path).any(|it| folders.contains(it))
                {
                    staying.insert(path.clone(), file.clone());
                }
            }
            let is_deleted = |path: &&str| {
                !local.contains_key(*path) && ancestors(path).any(|it| folders.contains(it))
            };
            deleted.extend(came.paths().filter(is_deleted));
            edited.retain(|path| !staying.contains_key(path));
        }
        if !edited.is_empty() && !self.force {
            return Err(Error::Edited(source_name.into(), edited));
        }
        if staying.is_empty() {
            self.store.remove(source_name)?;
            return Ok(None);
        }
        local.retain(|path, _| staying.contains_key(path));
        let kept = local.keys().map(String::as_str).chain(deleted);
        let mut digests: BTreeMap<_, _> = kept
            .filter_map(|path| Some((path.to_owned(), came.digest_of(path)?.to_owned())))
            .collect();
        // The list of plugins is made here, and must be what `update` would make.
        if !is_list_edited && let Some(list) = staying.remove(MARKETPLACE) {
            digests.insert(MARKETPLACE.into(), Digest::of(&list.bytes).hex());
            local.insert(MARKETPLACE.into(), list);
        }
        asked.executable.retain(|path| digests.contains_key(path));
        asked.files = digests.iter().map(|(path, digest)| format!("{digest}  {path}")).collect();
        Ok(Some(Change::new(source_name, Some(came), &asked, local)))
    }
}
