//! `update`. One source's fault stops no other.

use skillbake_text::visible;

use super::address::{Address, Place};
use super::change::Change;
use super::error::Error;
use super::fetch::{self, Fetched};
use super::files::Files;
use super::library::Sources;
use super::marketplace::Marketplace;
use super::take::{self, CHOICE, Taken};
use super::{choose, edits, offer};
use crate::check::Outcome;
use crate::commands::diff::Diff;
use crate::discover::Flaw;
use crate::library::content::{below, file_name};
use crate::library::lfs::Pointer;
use crate::library::upstream::{PUBLISHED, Upstream};
use crate::parse::Library;

#[derive(Default)]
pub struct Updates {
    pub changes: Vec<Change>,
    /// Each source that stays as it is, with the reason.
    pub faults: Vec<(String, Error)>,
}

impl Sources {
    /// The newest of one source, or of all.
    pub fn update(&self, name: Option<&str>) -> Result<Updates, Error> {
        let chosen = match name {
            Some(name) => vec![self.find(name)?],
            None => self.all().collect(),
        };
        let mut updates = Updates::default();
        for (name, came) in chosen {
            match self.newest(name, came) {
                Ok(change) => updates.changes.push(change),
                Err(error) => updates.faults.push((name.into(), error)),
            }
        }
        Ok(updates)
    }

    /// Puts in place those changes that can be, if any, and makes faults of the others.
    pub fn apply_updates(&self, updates: &mut Updates) -> Result<Option<(Diff, Outcome)>, Error> {
        while !updates.changes.is_empty() {
            let error = match self.apply(&updates.changes) {
                Ok(applied) => return Ok(Some(applied)),
                Err(error) => error,
            };
            let is_at_fault = |change: &Change| error.source_name() == Some(&change.name);
            let Some(at) = updates.changes.iter().position(is_at_fault) else { return Err(error) };
            updates.faults.push((updates.changes.remove(at).name, error));
        }
        Ok(None)
    }

    fn newest(&self, name: &str, came: &Upstream) -> Result<Change, Error> {
        let (address, mut asked) = self.locate(came)?;
        let local = edits::on_disk(&self.store.folder(name))?;
        if asked == *came
            && !self.needs_reading(came, &local)
            && is_at(&address, came.rev.as_deref(), came.commit.as_deref())?
        {
            return Ok(Change::new(name, Some(came), came, local));
        }
        let mut fetched = fetch::fetch(&address, asked.rev.as_deref(), name, Some(&local))?;
        let mut offered = offer::outline(&mut fetched, &asked)?;
        let mut gone = take_out_gone(&offered, &mut asked, came);
        refuse_broken(&offered, &gone, came)?;
        let notes = why_gone(&fetched, &offered, &gone);
        // A record that asks for nothing would ask for everything.
        let mut is_all_gone = !came.is_whole() && asked.is_whole();
        if !gone.is_empty() && !is_all_gone {
            offered = offer::outline(&mut fetched, &asked)?;
        }
        if came.is_whole() && is_bare(&offered) {
            (is_all_gone, gone) = (true, vec!["any skill".into()]);
        }
        let mut taken = if is_all_gone {
            let (commit, files, executable) = (fetched.commit.clone(), Vec::new(), Vec::new());
            let record = Upstream { commit, files, executable, choice: None, ..came.clone() };
            Taken { record, files: Files::new(), notes: Vec::new() }
        } else {
            take::pick(&mut fetched, offered, asked)?
        };
        taken.notes.splice(..0, notes);
        drop(fetched);
        let mut change = take::merge(self, name, taken, local);
        change.gone = gone.iter().map(|name| visible(name)).collect();
        // Only the record is left, unless the user put files there.
        if is_all_gone && change.files.len() == 1 {
            change.files.clear();
            change.is_new = true;
            change
                .notes
                .push("nothing that you asked for is left, so the source is removed".into());
        }
        Ok(change)
    }

    /// Where a source is now, and what to ask for there. A marketplace may have moved its plugin.
    fn locate(&self, came: &Upstream) -> Result<(Address, Upstream), Error> {
        let library = &self.store.library;
        if let (Some(listed), Some(plugin)) = (&came.listed, came.plugins.first()) {
            let address = Address::stored(&listed.marketplace, library)?;
            if !is_at(&address, listed.rev.as_deref(), listed.commit.as_deref())? {
                let marketplace = Marketplace::fetch(&address, listed.rev.clone(), library)?;
                return marketplace.locate(plugin, came.clone());
            }
        }
        Ok((Address::stored(&came.repository, library)?, came.clone()))
    }

    /// Whether the commit that a source has could give other files than its folder holds.
    fn needs_reading(&self, came: &Upstream, local: &Files) -> bool {
        let has_lost_a_file = came.paths().any(|path| !local.contains_key(path));
        came.choice != Some(CHOICE)
            || (self.force && has_lost_a_file)
            || local.values().any(|file| Pointer::read(&file.bytes).is_some())
    }
}

/// Whether a revision still means a commit.
fn is_at(address: &Address, rev: Option<&str>, commit: Option<&str>) -> Result<bool, Error> {
    let (Place::Repository(url), Some(commit)) = (&address.place, commit) else {
        return Ok(false);
    };
    let rev = rev.unwrap_or("HEAD");
    Ok(match address.refs(url)?.commit(rev) {
        Some(newest) => newest == commit,
        None => commit.starts_with(&rev.to_ascii_lowercase()),
    })
}

/// Takes the skills and plugins that the source no longer has out of a request, and returns them.
fn take_out_gone(offered: &Library, asked: &mut Upstream, came: &Upstream) -> Vec<String> {
    let is_gone = |skills: &[String], plugins: &[String]| {
        let one =
            Upstream { skills: skills.into(), plugins: plugins.into(), ..Upstream::default() };
        choose::entries(offered, &one).is_err()
    };
    // An unpublished copy does not stand in for a skill that was deleted.
    let is_only_a_copy = |name: &String| {
        let has_come = |at: &usize| {
            came.digest_of(&offered.entries[*at].main.content.origin.relative).is_some()
        };
        offered.passed_over.granted.contains(name)
            && !choose::named(offered, name).iter().any(has_come)
    };
    let mut gone = Vec::from_iter(asked.skills.extract_if(.., |name| {
        name != PUBLISHED && (is_gone(std::slice::from_ref(name), &[]) || is_only_a_copy(name))
    }));
    gone.extend(asked.plugins.extract_if(.., |name| is_gone(&[], std::slice::from_ref(name))));
    gone
}

/// A skill that cannot be read is not gone, and may be mended tomorrow.
fn refuse_broken(offered: &Library, gone: &[String], came: &Upstream) -> Result<(), Error> {
    for (folder, _) in &offered.broken {
        let path = &folder.origin.relative;
        let is_meant = |word: &String| {
            below(path, word).is_some()
                || file_name(word) == file_name(path)
                || folder.around.plugins.iter().any(|plugin| plugin.name == *word)
        };
        let main = &folder.main.content;
        // One that came broken, inside another skill's folder, is no loss.
        let is_newly_broken = came.digest_of(&main.origin.relative).is_some() && !came.has(main);
        if is_newly_broken || gone.iter().any(is_meant) {
            return Err(Error::Broken(path.clone()));
        }
    }
    Ok(())
}

/// Whether a source has no skill, and no fault that could hide one.
fn is_bare(offered: &Library) -> bool {
    offered.entries.is_empty()
        && offered.broken.is_empty()
        && offered.passed_over.skills.is_empty()
        && offered.flaws.iter().all(|(_, flaw)| *flaw == Flaw::NoSkills)
}

/// Notes on what may only seem to be gone.
fn why_gone(fetched: &Fetched<'_>, offered: &Library, gone: &[String]) -> Vec<String> {
    let Some(first) = gone.first() else { return Vec::new() };
    let moved = offered.passed_over.remote.iter().filter(|plugin| gone.contains(&plugin.name));
    let moved = moved.map(|plugin| {
        format!("`{}` has moved to another repository; `add --plugin` follows it", plugin.name)
    });
    moved.chain(offer::submodules(fetched, first)).collect()
}
