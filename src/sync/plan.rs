//! How a skills folder differs from one role's part of the library, and the writes that mend it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use skillbake_catalog::Catalog;
use skillbake_catalog::names::is_same_library;
use skillbake_files::{caches, disk, scratch};
use walkdir::WalkDir;

use super::error::Error;
use super::manifest::{self, Bans, Files, Manifest, digest, skill_of, skills_of};
use super::roles::{self, Roles};
use crate::call::view::View;
use crate::process;
use crate::render::archive::{Original, is_windows_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Nothing will be written.
    Check,
    KeepEdits,
    Force,
}

/// How a path differs from the library.
#[derive(Clone, Copy, PartialEq)]
pub enum Drift {
    Missing,
    Outdated,
    /// It is as it was written, and the library no longer has it.
    Left,
    Edited,
    /// Something that `sync` did not write stands in its place.
    Foreign,
    /// It lies in a synced skill's folder, and `sync` did not write it.
    Added,
    /// Another library has synced a different skill of this name.
    Contested,
}

pub struct Plan<'p> {
    /// By path.
    pub drift: Vec<(String, Drift)>,
    /// The skills that are left alone for another library's sake, each with that library's name.
    pub of_siblings: BTreeMap<String, String>,
    folder: &'p Path,
    manifest: PathBuf,
    /// The files that this `sync` may change.
    recorded: Files,
    /// Those of the skills that are there only for other roles.
    of_others: Files,
    /// As they will be.
    roles: Roles,
    bans: Bans,
    wanted: BTreeMap<&'p str, &'p Original<'static>>,
    mode: Mode,
    _guard: Option<disk::Guard>,
}

impl<'p> Plan<'p> {
    /// `name` tells this library's manifest from others in the folder. With nothing `wanted`, the
    /// role's skills are taken out.
    pub fn new(
        view: View,
        folder: &'p Path,
        name: &str,
        wanted: Option<&'p [Original<'static>]>,
        mode: Mode,
    ) -> Result<Self, Error> {
        let manifest = manifest::path(folder, name)?;
        let (is_removal, wanted) = (wanted.is_none(), wanted.unwrap_or_default());
        if cfg!(windows)
            && let Some(file) =
                wanted.iter().find(|file| !file.path.split('/').all(is_windows_name))
        {
            return Err(Error::WindowsName(file.path.clone()));
        }
        let may_write = mode != Mode::Check && (!is_removal || manifest.exists());
        let guard = if may_write { Some(disk::lock(&manifest)?) } else { None };
        let stored = Manifest::read(&manifest)?;
        let mut bans = stored.bans_with(view.catalog);
        let Manifest { mut files, roles, .. } = stored;
        // Only a check still meets these, and it has told of them.
        files.retain(|path, _| !bans.contains_key(skill_of(path)));
        let own_before = roles.get(&roles::role(view));
        let withdrawn =
            own_before.into_iter().flatten().filter(|it| bans.contains_key(*it)).count();
        let mut roles = roles::others(view, roles, &skills_of(files.keys()));
        let own = skills_of(wanted.iter().map(|file| &file.path));
        let (of_others, recorded) = files.into_iter().partition(|(path, _)| {
            let skill = skill_of(path);
            !own.contains(skill) && roles.values().any(|skills| skills.contains(skill))
        });
        // A folder that is given up keeps no trace of the library.
        if is_removal && roles.is_empty() {
            bans.clear();
        }
        if !is_removal {
            roles.insert(roles::role(view), own.into_iter().map(String::from).collect());
        }
        let mut plan = Self {
            _guard: guard,
            drift: Vec::new(),
            of_siblings: BTreeMap::new(),
            folder,
            recorded,
            of_others,
            roles,
            bans,
            manifest,
            wanted: wanted.iter().map(|file| (file.path.as_str(), file)).collect(),
            mode,
        };
        // The withdrawn skills are gone by now, and still show whose folder it is.
        let synced = skills_of(plan.recorded.keys()).len() + withdrawn;
        for (sibling, files) in manifest::siblings(&plan.manifest)? {
            plan.share(&sibling, &files)?;
        }
        plan.drift = plan.compare()?;
        if mode == Mode::KeepEdits {
            plan.refuse_takeover(view, name, synced)?;
        }
        Ok(plan)
    }

    /// How many skills stay because they were synced for another role.
    pub fn skills_of_others(&self) -> usize {
        skills_of(self.of_others.keys()).len()
    }

    /// Whether `apply` lets such a difference stand.
    pub fn leaves(&self, drift: Drift) -> bool {
        match drift {
            Drift::Missing | Drift::Outdated | Drift::Left => false,
            Drift::Edited | Drift::Contested => self.mode != Mode::Force,
            Drift::Foreign | Drift::Added => true,
        }
    }

    /// The skill and the drift of each file that stays otherwise than the library has it.
    pub fn unmet(&self) -> impl Iterator<Item = (&str, Drift)> {
        let all = self.drift.iter().map(|(path, drift)| (skill_of(path), *drift));
        all.filter(|(_, drift)| self.leaves(*drift) && *drift != Drift::Added)
    }

    /// Returns how many files it wrote, and how many it removed.
    pub fn apply(&self, catalog: &Catalog) -> Result<(usize, usize), Error> {
        let changed = self.drift.iter().filter(|(_, drift)| !self.leaves(*drift));
        let (to_write, to_remove): (Vec<_>, Vec<_>) =
            changed.map(|(path, _)| path.as_str()).partition(|path| self.wanted.contains_key(path));
        let mut files = self.recorded.clone();
        files.extend(self.of_others.clone());
        for path in &to_write {
            files.entry((*path).into()).or_default().insert(digest(&self.wanted[path].bytes));
        }
        self.record(catalog, files.clone())?;
        for path in &to_remove {
            let file = self.on_disk(path);
            fs::remove_file(&file).map_err(|error| disk::Error::new("remove", &file, error))?;
        }
        self.tidy();
        for path in &to_write {
            let (file, wanted) = (self.on_disk(path), self.wanted[path]);
            disk::replace(&file, &wanted.bytes, disk::Mode::Plain)?;
            process::set_executable(&file, wanted.executable)
                .map_err(|error| disk::Error::new("write", &file, error))?;
        }
        let kept = self.drift.iter().filter(|(_, drift)| self.leaves(*drift));
        let kept: BTreeSet<_> = kept.map(|(path, _)| path).collect();
        let contested = self.drift.iter().filter(|(_, drift)| *drift == Drift::Contested);
        let contested = skills_of(contested.map(|(skill, _)| skill));
        files.retain(|path, digests| {
            let is_contested = contested.contains(skill_of(path));
            if is_contested || kept.contains(path) || self.of_others.contains_key(path) {
                return true;
            }
            let Some(wanted) = self.wanted.get(path.as_str()) else { return false };
            *digests = [digest(&wanted.bytes)].into();
            true
        });
        self.record(catalog, files)?;
        Ok((to_write.len(), to_remove.len()))
    }

    fn record(&self, catalog: &Catalog, files: Files) -> Result<(), Error> {
        let mut manifest = Manifest::default();
        manifest.files = files;
        manifest.roles = self.roles.clone();
        manifest.withdrawn = self.bans.clone();
        manifest.write(&self.manifest, catalog)
    }

    /// Settles the skills that another library has synced too. One that is no longer wanted is left
    /// to that library, and one on which the two agree belongs to both.
    fn share(&mut self, sibling: &str, theirs: &Files) -> Result<(), Error> {
        let own: BTreeSet<_> = self.wanted.keys().copied().map(skill_of).collect();
        let shared: BTreeSet<_> = skills_of(theirs.keys()).intersection(&own).copied().collect();
        let recorded = theirs.keys().filter(|path| self.recorded.contains_key(*path));
        let mut contested = BTreeSet::new();
        for path in self.wanted.keys().copied().chain(recorded.map(String::as_str)) {
            let is_agreed = || {
                let both = self.wanted.get(path).zip(theirs.get(path));
                both.is_some_and(|(wanted, digests)| digests.contains(&digest(&wanted.bytes)))
            };
            if shared.contains(skill_of(path)) && !is_agreed() && self.drift_of(path)?.is_some() {
                contested.insert(skill_of(path).to_owned());
            }
        }
        for (path, digests) in theirs {
            let skill = skill_of(path);
            let is_contested = contested.contains(skill);
            if !shared.contains(skill) {
                if self.recorded.remove(path).is_some() {
                    self.of_siblings.insert(skill.into(), sibling.into());
                }
            } else if is_contested && self.mode != Mode::Force {
                self.of_siblings.insert(skill.into(), sibling.into());
            } else if is_contested || self.wanted.contains_key(path.as_str()) {
                self.recorded.entry(path.clone()).or_default().extend(digests.iter().cloned());
            }
        }
        Ok(())
    }

    /// A library that lacks most of the synced skills is more likely another one of the same name.
    fn refuse_takeover(&self, view: View, name: &str, synced: usize) -> Result<(), Error> {
        let known = roles::skills(View::whole(view.catalog));
        let removed = self.drift.iter().filter(|(_, drift)| *drift == Drift::Left);
        let lost = skills_of(removed.map(|(path, _)| path)).difference(&known).count();
        if !is_same_library(name, synced, lost) {
            return Err(Error::OtherLibrary { name: name.into(), lost, synced });
        }
        Ok(())
    }

    /// Removes what a killed `sync` left, and the folders that have lost their last file.
    fn tidy(&self) {
        scratch::clear(self.folder);
        for path in self.recorded.keys().filter(|path| !self.is_behind_link(path)) {
            let file = self.on_disk(path);
            scratch::clear(disk::folder_of(&file));
            if !self.wanted.contains_key(path.as_str()) {
                for folder in file.ancestors().skip(1).take(path.matches('/').count()) {
                    // Only an empty folder can be removed.
                    let _ = fs::remove_dir(folder);
                }
            }
        }
    }

    /// A link could lead out of the folder.
    fn is_behind_link(&self, path: &str) -> bool {
        self.on_disk(path).ancestors().take(path.split('/').count()).any(Path::is_symlink)
    }

    fn compare(&self) -> Result<Vec<(String, Drift)>, Error> {
        let mut skills: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for path in self.wanted.keys().copied().chain(self.recorded.keys().map(String::as_str)) {
            skills.entry(skill_of(path)).or_default().insert(path);
        }
        let mut all = Vec::new();
        for (skill, paths) in skills {
            let is_wanted = paths.iter().any(|path| self.wanted.contains_key(path));
            if is_wanted && self.of_siblings.contains_key(skill) {
                all.push((skill.into(), Drift::Contested));
                continue;
            }
            let mut drift = Vec::new();
            for path in &paths {
                drift.extend(self.drift_of(path)?.map(|drift| ((*path).to_owned(), drift)));
            }
            let is_ours = paths.iter().any(|path| self.recorded.contains_key(*path));
            let entry = self.on_disk(skill).join("SKILL.md");
            if !is_ours
                && (entry.exists() || drift.iter().any(|(_, drift)| *drift == Drift::Foreign))
            {
                // Someone's own skill has this name. None of ours goes into its folder.
                if !drift.is_empty() {
                    all.push((skill.into(), Drift::Foreign));
                }
                continue;
            }
            all.extend(drift);
            if is_ours {
                all.extend(self.added(skill, &paths).into_iter().map(|path| (path, Drift::Added)));
            }
        }
        Ok(all)
    }

    fn drift_of(&self, path: &str) -> Result<Option<Drift>, Error> {
        let (file, wanted) = (self.on_disk(path), self.wanted.get(path));
        if self.is_behind_link(path) {
            return Ok(Some(Drift::Foreign));
        }
        let about = match file.metadata() {
            Ok(about) if about.is_file() => about,
            Ok(_) if !self.is_replaced_folder(path) => return Ok(Some(Drift::Foreign)),
            _ => return Ok(wanted.map(|_| Drift::Missing)),
        };
        let found = digest(&disk::read(&file)?);
        let recorded = self.recorded.get(path);
        if wanted.is_some() && recorded.is_none() && self.is_earlier_spelling(path, &found) {
            return Ok(Some(Drift::Missing));
        }
        Ok(match (wanted, recorded) {
            (Some(wanted), _) if found == digest(&wanted.bytes) => {
                let lost_mode = wanted.executable && !process::is_executable(&about);
                if lost_mode && recorded.is_some() { Some(Drift::Outdated) } else { None }
            }
            (_, None) => Some(Drift::Foreign),
            (_, Some(digests)) if !digests.contains(&found) => Some(Drift::Edited),
            (Some(_), Some(_)) => Some(Drift::Outdated),
            (None, Some(_)) => Some(Drift::Left),
        })
    }

    /// Whether the file found at a new path is one that was written in another letter case. On macOS
    /// and Windows those are one file, which `apply` removes before it writes the new one.
    fn is_earlier_spelling(&self, path: &str, found: &str) -> bool {
        self.recorded.iter().any(|(old, digests)| {
            digests.contains(found)
                && !self.wanted.contains_key(old.as_str())
                && old.to_lowercase() == path.to_lowercase()
        })
    }

    /// Whether the library has made a file of what was a folder, or a folder of what was a file.
    fn is_replaced_folder(&self, path: &str) -> bool {
        let inside = format!("{path}/");
        self.recorded
            .range(inside.clone()..)
            .next()
            .is_some_and(|(next, _)| next.starts_with(&inside))
    }

    fn added(&self, skill: &str, known: &BTreeSet<&str>) -> Vec<String> {
        let walk = WalkDir::new(self.on_disk(skill))
            .follow_root_links(false)
            .min_depth(1)
            .sort_by_file_name();
        let entries = walk
            .into_iter()
            .filter_entry(|entry| !caches::is_cache(entry.path(), entry.file_type().is_dir()));
        let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
        let paths = files.filter_map(|entry| {
            Some(entry.path().strip_prefix(self.folder).ok()?.to_string_lossy().replace('\\', "/"))
        });
        paths.filter(|path| !known.contains(path.as_str())).collect()
    }

    fn on_disk(&self, path: &str) -> PathBuf {
        self.folder.join(PathBuf::from_iter(path.split('/')))
    }
}
