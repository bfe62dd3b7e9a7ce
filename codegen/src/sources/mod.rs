//! `add`, `update` and `remove`: the only commands that use the network.
//!
//! A source is fetched into a temporary folder, and the library is checked as if it were in place.
//! Only then is it copied in.

pub mod git;
mod licences;
mod store;

mod address;
mod choose;
mod edits;
mod error;
mod fetch;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use address::Address;
pub use error::Error;
use skillbake_files::digest::Digest;
use skillbake_files::{disk, scratch};
use skillbake_text::{decode, one_line, shorten, visible};
use store::Store;

use crate::check::Outcome;
use crate::commands::diff::{Diff, Snapshot};
use crate::discover::{Layer, Trial};
use crate::gate;
use crate::library::content::ancestors;
use crate::library::selection::Selection;
use crate::library::upstream;
use crate::library::upstream::Upstream;
use crate::parse::Library;

/// A source's files, by path.
type Files = BTreeMap<String, File>;

#[derive(Clone, PartialEq)]
struct File {
    bytes: Vec<u8>,
    executable: bool,
}

/// What `add` is asked for.
pub struct Request {
    /// A git URL, `owner/repo` or a folder.
    pub source: String,
    pub skills: Vec<String>,
    pub plugins: Vec<String>,
    pub rev: Option<String>,
    pub name: Option<String>,
}

/// A library whose sources are being changed.
pub struct Sources {
    store: Store,
    selection: Selection,
    before: Library,
    /// Whether a local edit may give way.
    force: bool,
}

/// A source as it is going to be.
pub struct Change {
    pub name: String,
    /// The commit that it had and the one that it gets, in words.
    pub commits: String,
    /// Whether it differs from what came last.
    pub is_new: bool,
    /// Whether any file differs, and not just the commit.
    pub has_new_files: bool,
    pub notes: Vec<String>,
    conflicts: Vec<String>,
    files: Files,
}

/// What a source offers, a line for each skill, command and agent.
pub fn list(request: &Request, library: &Path) -> Result<String, Error> {
    let library = fs::canonicalize(library).or(std::path::absolute(library)).unwrap_or_default();
    let address = Address::typed(&request.source, &library)?;
    let asked = request.onto(&address, Upstream::default());
    let fetched = fetch::fetch(&address, valid_rev(asked.rev.as_deref())?, &address.name())?;
    let offered = choose::read(&fetched.folder)?;
    let mask = crate::check::mask::Mask::of_library(&offered, &Selection::default());
    let line = |at: usize| {
        let entry = &offered.entries[at];
        let name = entry
            .plugin()
            .map_or(entry.name.clone(), |it| format!("{}:{}", it.name, entry.own_name));
        let description = mask.printable(&one_line(&entry.description));
        format!("{name:32}  {}\n", shorten(&description, 100))
    };
    let mut lines: Vec<_> = choose::entries(&offered, &asked)?.into_iter().map(line).collect();
    lines.sort();
    Ok(lines.concat())
}

impl Sources {
    pub fn open(library: &Path, force: bool) -> Result<Self, Error> {
        let store = Store::open(library)?;
        let selection = Selection { dirs: vec![library.into()], ..Selection::default() };
        Ok(Self { before: gate::read_unchecked(&selection)?, store, selection, force })
    }

    /// A source that is there already gains what is asked for, and stays at its commit.
    pub fn add(&self, request: &Request) -> Result<Change, Error> {
        let address = Address::typed(&request.source, &self.store.library)?;
        let is_meant = |name: &str| request.name.as_ref().is_none_or(|asked| asked == name);
        let known = self.all().find(|(name, came)| address.is(&came.repository) && is_meant(name));
        if let Some((name, came)) = known {
            return self.add_more(name, came, &address, request);
        }
        let name = request.name.clone().unwrap_or(address.name());
        if !crate::library::name::is_valid(&name) || name == "skills" {
            return Err(Error::BadName(name));
        }
        let is_layer = self.before.setup.layers.iter().any(|layer| layer.qualifier() == name);
        if is_layer || self.store.folder(&name).symlink_metadata().is_ok() {
            return Err(Error::SourceNameTaken(name));
        }
        let order = self.all().map(|(_, came)| came.order).max().unwrap_or(0).saturating_add(1);
        let asked = request.onto(&address, Upstream { order, ..Upstream::default() });
        self.fetch(&name, &address, asked.rev.clone().as_deref(), asked)
    }

    fn add_more(
        &self,
        name: &str,
        came: &Upstream,
        address: &Address,
        request: &Request,
    ) -> Result<Change, Error> {
        let asked = request.onto(address, came.clone());
        if asked.rev != came.rev {
            return self.fetch(name, address, asked.rev.clone().as_deref(), asked);
        }
        let with_commit = |mut error| {
            if let (Error::Missing { help, .. }, Some(commit)) = (&mut error, &came.commit) {
                let commit = visible(&format!("{commit:.12}"));
                *help += &format!(
                    "\nThe source stays at {commit}. If it is newer, run `skillbake update {name}` first"
                );
            }
            error
        };
        // Nothing is picked out of a source that is taken whole, so a wrong name would pass.
        if came.is_whole() {
            let named = request.onto(address, Upstream::default());
            choose::entries(&choose::read(&self.store.folder(name))?, &named)
                .map_err(with_commit)?;
        }
        self.fetch(name, address, came.commit.as_deref(), asked).map_err(with_commit)
    }

    /// The newest of one source, or of all.
    pub fn update(&self, name: Option<&str>) -> Result<Vec<Change>, Error> {
        let chosen = match name {
            Some(name) => vec![self.find(name)?],
            None => self.all().collect(),
        };
        let newest = |(name, came): (&str, &Upstream)| {
            let address = Address::stored(&came.repository, &self.store.library)?;
            self.fetch(name, &address, came.rev.as_deref(), came.clone()).map_err(|mut error| {
                if let Error::Missing { name: gone, help, .. } = &mut error {
                    *help = format!("it is gone, so `skillbake remove {gone}` first");
                }
                error
            })
        };
        chosen.into_iter().map(newest).collect()
    }

    /// Removes a source, or a skill or a plugin that was asked for by name. Returns what is left of
    /// the source, if anything is, for [`Self::apply`].
    pub fn remove(&self, name: &str) -> Result<Option<Change>, Error> {
        let name = name.trim_end_matches('/');
        let (source_name, came) = self.find(name)?;
        let mut asked = came.clone();
        // The config may have given it another name than it was asked for by.
        let served = self.before.entries.iter().find(|entry| entry.name == name);
        let is_meant = |skill: &str| {
            skill == name
                || served.is_some_and(|it| skill == it.folder_name || skill == it.origin.relative)
        };
        asked.skills.retain(|skill| !is_meant(skill));
        asked.plugins.retain(|plugin| plugin != name);
        if source_name != name && asked == *came {
            return Err(Error::NotAskedFor { skill: name.into(), source_name: source_name.into() });
        }
        let folder = self.store.folder(source_name);
        let mut local = edits::on_disk(&folder)?;
        let mut edited = edits::edited(&local, came);
        let mut staying = Files::new();
        if source_name != name && !asked.is_whole() {
            let offered = choose::read(&folder)?;
            let chosen = choose::entries(&offered, &asked)?;
            staying = choose::files(&offered, &chosen);
            let folders = choose::folders(&offered, &chosen);
            // What the user added to a skill that stays must stay with it.
            for (path, file) in &local {
                if came.digest_of(path).is_none() && ancestors(path).any(|it| folders.contains(it))
                {
                    staying.insert(path.clone(), file.clone());
                }
            }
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
        asked.files = local
            .keys()
            .filter_map(|path| Some(format!("{}  {path}", came.digest_of(path)?)))
            .collect();
        Ok(Some(Change::new(source_name, Some(came), &asked, local)))
    }

    /// Puts the changes in place, even if the library then fails the gate: a finding can be waived
    /// only once its file is there.
    pub fn apply(&self, changes: &[Change]) -> Result<(Diff, Outcome), Error> {
        let temporary = temporary_folder()?;
        let real = fs::canonicalize(temporary.path()).unwrap_or(temporary.path().into());
        let mut trials = Vec::new();
        for Change { name, conflicts, files, .. } in changes {
            if !conflicts.is_empty() && !self.force {
                return Err(Error::Conflicts(name.clone(), conflicts.clone()));
            }
            store::write(files, &real.join(name))?;
            trials.push(Trial { name: name.clone(), folder: real.join(name) });
        }
        let mut after = gate::check_trials(&self.selection, &trials)?;
        let changed: Vec<_> = changes.iter().map(|change| change.name.as_str()).collect();
        names::refuse_takeover(&self.before, &after.library, &changed)?;
        if let Some(config) = licences::pinned_config(&self.before, &after.library)
            && let Some(file) = &self.before.setup.config_file
        {
            let stored = decode::stored_like(file.bytes(), &config);
            disk::rewrite(&file.origin.disk, &stored, disk::Mode::Plain)?;
            after = gate::check_trials(&self.selection, &trials)?;
        }
        let diff = Diff::between(&Snapshot::of(&self.before), &Snapshot::of(&after.library));
        self.store.put(&Vec::from_iter(changes.iter().map(|it| (it.name.as_str(), &it.files))))?;
        Ok((diff, after))
    }

    /// The library as it is on disk now.
    pub fn check(&self) -> Result<Outcome, Error> {
        Ok(gate::check_trials(&self.selection, &[])?)
    }

    fn all(&self) -> impl Iterator<Item = (&str, &Upstream)> {
        self.before.setup.layers.iter().filter_map(source_of)
    }

    /// By its own name, or by that of a skill or a plugin of it.
    fn find(&self, name: &str) -> Result<(&str, &Upstream), Error> {
        let was_asked =
            |came: &Upstream| came.skills.iter().chain(&came.plugins).any(|it| it == name);
        let served = self.before.entries.iter().find(|entry| entry.name == name);
        let found = (self.all().find(|(own, came)| *own == name || came.repository == name))
            .or(self.all().find(|(_, came)| was_asked(came)))
            .or(served.and_then(|entry| source_of(&self.before.setup.layers[entry.origin.layer])));
        found.ok_or_else(|| {
            let help = match Vec::from_iter(self.all().map(|(name, _)| name)).join(", ") {
                none if none.is_empty() => "`skillbake add` adds one".into(),
                names => format!("the sources are {}", visible(&names)),
            };
            Error::Unknown { name: name.into(), help }
        })
    }

    fn fetch(
        &self,
        name: &str,
        address: &Address,
        rev: Option<&str>,
        mut asked: Upstream,
    ) -> Result<Change, Error> {
        let fetched = fetch::fetch(address, valid_rev(rev)?, name)?;
        let offered = choose::read(&fetched.folder)?;
        let chosen = choose::entries(&offered, &asked)?;
        let mut files = choose::files(&offered, &chosen);
        for (path, file) in &mut files {
            file.executable = fetched.executable.contains(path);
        }
        asked.executable =
            files.keys().filter(|path| fetched.executable.contains(*path)).cloned().collect();
        asked.commit = fetched.commit;
        asked.files = files
            .iter()
            .map(|(path, file)| format!("{}  {path}", Digest::of(&file.bytes).hex()))
            .collect();

        let is_whole = asked.is_whole();
        let folders = choose::folders(&offered, &chosen);
        let broken = offered
            .broken
            .iter()
            .map(|(folder, _)| (folder.origin.relative.clone(), "its SKILL.md cannot be read"));
        let flawed =
            offered.flaws.iter().map(|(origin, flaw)| (origin.relative.clone(), flaw.in_short()));
        let left_out = fetched.left_out.into_iter().chain(broken).chain(flawed);
        let left_out =
            left_out.filter(|(path, _)| is_whole || ancestors(path).any(|it| folders.contains(it)));
        let mut notes: Vec<_> =
            left_out.map(|(path, reason)| format!("left out: {path} ({reason})")).collect();

        let came = self.all().find(|(own, _)| *own == name).map(|(_, came)| came);
        let mut local =
            if came.is_some() { edits::on_disk(&self.store.folder(name))? } else { Files::new() };
        let deleted = |path: &&String| {
            !local.contains_key(*path) && came.is_some_and(|came| came.digest_of(path).is_some())
        };
        let restored: Vec<_> =
            if self.force { files.keys().filter(deleted).cloned().collect() } else { Vec::new() };
        local.extend(restored.iter().map(|path| (path.clone(), files[path].clone())));
        notes.extend(restored.iter().map(|path| format!("put back {path}")));
        let merged = edits::merge(came.unwrap_or(&Upstream::default()), local, files);
        notes.extend(merged.kept.iter().map(|path| format!("kept your edit of {path}")));
        notes.extend(
            merged
                .conflicts
                .iter()
                .map(|path| format!("your edit of {path} is beside it, as `.orig`")),
        );
        let notes = notes.iter().map(|note| visible(note)).collect();
        let change = Change::new(name, came, &asked, merged.files);
        let is_new = change.is_new || !restored.is_empty();
        Ok(Change { notes, conflicts: merged.conflicts, is_new, ..change })
    }
}

impl Request {
    /// What a source is asked for, with this too. `earlier` has no version if the source is new.
    fn onto(&self, address: &Address, earlier: Upstream) -> Upstream {
        let (page_rev, page_folder) = address.page.clone().unzip();
        let mut skills =
            Vec::from_iter(self.skills.iter().map(|it| it.trim_end_matches('/').into()));
        if skills.is_empty() && self.plugins.is_empty() {
            skills.extend(page_folder.filter(|folder| !folder.is_empty()));
        }
        let was_whole = earlier.version > 0 && earlier.is_whole();
        let is_whole = was_whole || (skills.is_empty() && self.plugins.is_empty());
        let both = |old: &[String], new: &[String]| {
            let all: BTreeSet<_> = old.iter().chain(new).cloned().collect();
            if is_whole { Vec::new() } else { Vec::from_iter(all) }
        };
        Upstream {
            version: upstream::VERSION,
            repository: address.stored.clone(),
            rev: self.rev.clone().or(page_rev).or(earlier.rev.clone()),
            skills: both(&earlier.skills, &skills),
            plugins: both(&earlier.plugins, &self.plugins),
            ..earlier
        }
    }
}

impl Change {
    fn new(name: &str, came: Option<&Upstream>, now: &Upstream, mut files: Files) -> Self {
        let record = serde_json::to_string_pretty(now).expect("its keys are strings") + "\n";
        files.insert(upstream::FILE.into(), File { bytes: record.into(), executable: false });
        let commits = match (came.and_then(|came| came.commit.as_ref()), &now.commit) {
            (Some(old), Some(new)) if old != new => format!(", from {old:.12} to {new:.12}"),
            (_, Some(new)) => format!(", at {new:.12}"),
            (_, None) => String::new(),
        };
        Self {
            name: name.into(),
            commits: visible(&commits),
            is_new: came != Some(now),
            has_new_files: came.is_none_or(|came| came.files != now.files),
            notes: Vec::new(),
            conflicts: Vec::new(),
            files,
        }
    }
}

fn source_of(layer: &Layer) -> Option<(&str, &Upstream)> {
    Some((&layer.name, layer.upstream.as_ref()?))
}

/// A revision must not read as an option of git's, or as a pair of references.
fn valid_rev(rev: Option<&str>) -> Result<Option<&str>, Error> {
    match rev {
        Some(rev)
            if rev.is_empty()
                || rev.starts_with(['-', '+'])
                || rev.contains([':', '*', '^', '~', ' ']) =>
        {
            Err(Error::BadRevision(visible(rev)))
        }
        _ => Ok(rev),
    }
}

fn temporary_folder() -> Result<scratch::Folder, disk::Error> {
    let parent = std::env::temp_dir();
    scratch::Folder::new(&parent).map_err(|error| disk::Error::new("write in", &parent, error))
}

fn path_below(folder: &Path, file: &Path) -> String {
    let inside = file.strip_prefix(folder).unwrap_or(file);
    inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
