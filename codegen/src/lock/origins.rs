//! Tells the changes of origin by source, where they are a source's and not one skill's.

use std::collections::BTreeMap;

use skillbake_catalog::lock::{Difference, Lock, Provenance};

/// An entry's name, with its old origin and its new one.
pub type Moved<'l> = (&'l str, [Option<&'l Provenance>; 2]);

#[derive(Default)]
pub struct OriginChanges<'l> {
    pub of_entries: Vec<Moved<'l>>,
    /// The old place and the new one, with the entries that went along.
    pub of_sources: BTreeMap<[Revision<'l>; 2], Vec<&'l str>>,
}

/// A repository at a commit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision<'l> {
    pub repository: &'l str,
    pub commit: Option<&'l str>,
}

impl<'l> OriginChanges<'l> {
    pub fn of(moves: impl IntoIterator<Item = Moved<'l>>) -> Self {
        let mut changes = Self::default();
        for (name, origins) in moves {
            match origins {
                [Some(old), Some(new)]
                    if new.is_step_from(old) || new.repository != old.repository =>
                {
                    let revisions = [old, new].map(|origin| Revision {
                        repository: &origin.repository,
                        commit: origin.commit.as_deref(),
                    });
                    changes.of_sources.entry(revisions).or_default().push(name);
                }
                _ => changes.of_entries.push((name, origins)),
            }
        }
        changes
    }
}

impl std::fmt::Display for Revision<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.commit {
            Some(commit) => write!(f, "{} at {commit}", self.repository),
            None => f.write_str(self.repository),
        }
    }
}

/// Whether an entry lies elsewhere only because its source has a new address, and so a new name.
pub fn follows_from_new_repository(difference: &Difference<'_>, locks: [&Lock; 2]) -> bool {
    let Difference::Moved { name, .. } = difference else { return false };
    let [Some(old), Some(new)] = locks.map(|lock| lock.entry(name)?.origin.as_ref()) else {
        return false;
    };
    old.repository != new.repository && old.path == new.path
}
