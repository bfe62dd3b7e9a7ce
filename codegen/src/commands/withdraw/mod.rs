//! `withdraw`: takes a skill out of service, or back into it, in the config and the lock file.

mod edit;
mod error;
mod relock;

use std::collections::HashSet;
use std::path::Path;

pub use error::Error;
use skillbake_catalog::lock::Lock;
use skillbake_catalog::names;
use skillbake_files::disk;
use skillbake_secrets::{Scanner, redact};
use skillbake_text::{decode, visible};
use toml_edit::DocumentMut;

use crate::config::{self, Withdrawal};
use crate::gate;
use crate::library::name::slug;
use crate::library::selection::Selection;
use crate::lock::{self, Approval};
use crate::parse::Library;

pub struct Done {
    /// The skill's own name, whichever of its names was given.
    pub name: String,
    /// The skills and agents that named it, and now go without it.
    pub dependants: Vec<String>,
    pub lock: LockState,
}

/// How the lock file stands afterwards.
pub enum LockState {
    Absent,
    Matches,
    /// Something is not approved, and takes a review.
    Differs,
}

/// The library need not pass the gate, since a fault is a common reason.
pub fn withdraw(selection: &Selection, given: &str, reason: &str) -> Result<Done, Error> {
    let _guard = lock_config(selection)?;
    let before = gate::read_unchecked(selection)?;
    if let Some(fault) = Withdrawal::fault_of_reason(reason) {
        return Err(Error::Reason(fault));
    }
    if !Scanner::new(&before.secret_table).scan(reason.as_bytes()).is_empty() {
        return Err(Error::Secret);
    }
    let approved = approved(&before);
    let served = served(&before, given);
    let name = match (before.withdrawn.named(given), served) {
        (Some(name), _) => name.to_owned(),
        (None, Some(at)) => before.entries[at].name.clone(),
        (None, None) => unserved(&before, approved.as_ref(), given)?,
    };
    let mut config = config_of(&before);
    edit::set_reason(&mut config, &name, reason);
    let mut dependants = Vec::new();
    if let Some(at) = served {
        let locked = approved.as_ref().and_then(|lock| lock.skills.get(&name));
        edit::describe(&mut config, &before, at, locked.map(|entry| entry.digest.as_str()));
        let needing = before
            .entries
            .iter()
            .filter(|entry| entry.references().any(|reference| reference.target == Some(at)));
        dependants.extend(needing.map(|entry| entry.name.clone()));
    } else if before.is_broken(&name) {
        let broken =
            before.broken.iter().filter(|(folder, _)| folder.likely_names().any(|it| it == name));
        edit::set_folders(&mut config, &before, &name, broken.map(|(folder, _)| &folder.origin));
    }
    let lock = save(selection, &before, &config, &name)?;
    Ok(Done { name, dependants, lock })
}

/// It also takes a skill that is served, for a withdrawal that was reverted in git: the synced
/// folders that have seen it still wait for word of its end.
pub fn undo(selection: &Selection, given: &str) -> Result<Done, Error> {
    let _guard = lock_config(selection)?;
    let before = gate::read_unchecked(selection)?;
    let served = served(&before, given).map(|at| before.entries[at].name.as_str());
    let name = before.withdrawn.named(given).or(served).ok_or_else(|| unknown(&before, given))?;
    let mut config = config_of(&before);
    let times = before.setup.config.restored.get(name).copied().unwrap_or(0);
    edit::restore(&mut config, name, times.saturating_add(1));
    let lock = save(selection, &before, &config, name)?;
    Ok(Done { name: name.into(), dependants: Vec::new(), lock })
}

/// A folder that does not exist is left for the reading of the library to report.
fn lock_config(selection: &Selection) -> Result<Option<disk::Guard>, disk::Error> {
    let folder = selection.dirs.first().filter(|folder| folder.is_dir());
    folder.map(|folder| disk::lock(&folder.join(config::FILE))).transpose()
}

fn served(library: &Library, given: &str) -> Option<usize> {
    let by_alias = library.index.aliases().get(given).copied();
    let found = library.index.named(given).or(by_alias);
    found.filter(|at| library.entries[*at].is_skill() && library.withdrawn.named(given).is_none())
}

/// The name of a skill that is broken, turned off or just deleted. Copies of it may still be about.
fn unserved(library: &Library, approved: Option<&Lock>, given: &str) -> Result<String, Error> {
    let name = slug(given);
    if library.agents().iter().any(|agent| agent.name == name) {
        return Err(Error::Agent(name));
    }
    let was_locked = approved.is_some_and(|lock| lock.skills.contains_key(&name));
    if was_locked || library.is_broken(&name) || library.is_disabled(&name) {
        return Ok(name);
    }
    Err(unknown(library, given))
}

fn unknown(library: &Library, given: &str) -> Error {
    let withdrawn = library.withdrawals().map(|(name, _)| name);
    let near = names::suggestion(given, library.skill_names().chain(withdrawn));
    let secrets = Scanner::new(&library.secret_table).scan(given.as_bytes());
    Error::Unknown {
        name: visible(&redact(given, &secrets)),
        hint: near.unwrap_or("give its name as skillbake.lock has it".into()),
    }
}

fn config_of(library: &Library) -> DocumentMut {
    let text = library.setup.config_file.as_ref().and_then(|file| file.text());
    text.unwrap_or_default().parse().expect("the config was read")
}

fn approved(library: &Library) -> Option<Lock> {
    Lock::read(library.setup.lock_file.as_ref()?.bytes()).ok()
}

fn save(
    selection: &Selection,
    before: &Library,
    config: &DocumentMut,
    name: &str,
) -> Result<LockState, Error> {
    let folder = &before.setup.layers[0].root.disk;
    write_like_old(&folder.join(config::FILE), &config.to_string())?;
    if before.setup.lock_file.is_none() {
        return Ok(LockState::Absent);
    }
    let after = gate::read_unchecked(selection)?;
    let now = lock::of(&after);
    let Some(new) = next_lock(before, &now, name) else { return Ok(LockState::Differs) };
    write_like_old(&folder.join(config::LOCK_FILE), &new.to_text())?;
    let matches = Approval::of(&after, &now, &new).mismatches.is_empty();
    Ok(if matches { LockState::Matches } else { LockState::Differs })
}

/// Nothing, if the lock file cannot take the edit without approving more.
fn next_lock(before: &Library, now: &Lock, name: &str) -> Option<Lock> {
    let (mut approved, was) = (approved(before)?, lock::of(before));
    if Approval::of(before, &was, &approved).mismatches.is_empty() {
        approved = was.clone();
    } else if approved.is_earlier_format() || !approved.is_consistent() {
        return None;
    }
    let known: HashSet<_> = approved.skills.keys().cloned().collect();
    let mut new = relock::carry_over(approved, &was, now, name);
    // A skill that comes back may have changed meanwhile, as by an `update`.
    let withdrawal = before.setup.config.withdrawn.get(name);
    let digest = withdrawal.and_then(|withdrawal| withdrawal.approved.as_ref());
    new.skills.retain(|skill, entry| known.contains(skill) || digest == Some(&entry.digest));
    Some(new.finish())
}

fn write_like_old(path: &Path, text: &str) -> Result<(), disk::Error> {
    let old = disk::read_if_there(path)?.unwrap_or_default();
    disk::rewrite(path, &decode::stored_like(&old, text), disk::Mode::Plain)
}
