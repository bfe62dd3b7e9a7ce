//! The versions of libraries that the logs name, and how each stands to the newest.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap, HashSet};

use skillbake_catalog::{Catalog, teams};

use super::record::Record;
use crate::call::role::Role;

pub struct Releases<'c> {
    /// The library of the server that makes the report, which is taken to be the current one.
    catalog: &'c Catalog,
    /// What [`teams::part_digest`] gives for each plugin that it would be published as.
    parts: HashSet<String>,
    by_digest: HashMap<String, Release>,
    /// The highest version of each library.
    newest: HashMap<String, Vec<u64>>,
}

#[derive(Default)]
pub struct Release {
    pub version: Option<String>,
    pub is_unapproved: bool,
    /// The skills that are withdrawn now, each with the teams that a record shows to have got it.
    withdrawn: BTreeSet<(String, Vec<String>)>,
    part: Option<String>,
}

/// The worst is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Current,
    Ahead,
    /// The records do not say, or it is the newest that they have of another library.
    Unknown,
    Behind,
}

impl<'c> Releases<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        let root = catalog.root();
        let scopes = catalog.teams().iter().map(|team| &team.scope).chain([&root.scope]);
        let parts = scopes.map(|scope| {
            let members = catalog.indexes(scope.members).map(|at| &catalog.entries()[at]);
            teams::part_digest(catalog.str(root.policy), members.map(|it| catalog.str(it.digest)))
        });
        Self { catalog, parts: parts.collect(), by_digest: HashMap::new(), newest: HashMap::new() }
    }

    pub fn add(&mut self, record: &Record) {
        let (Some(library), Some(digest)) = (&record.library, &record.library_digest) else {
            return;
        };
        let release = self.by_digest.entry(digest.clone()).or_default();
        if release.version.is_none() {
            release.version.clone_from(&record.library_version);
            release.part.clone_from(&record.library_part);
            let newest = self.newest.entry(library.clone()).or_default();
            *newest = numbers(release.version.as_deref()).max(newest.clone());
        }
        release.is_unapproved |= record.library_status.is_some();
        for skill in self.withdrawn_in(record) {
            let holder = self.by_digest.entry(record.copy_of.as_ref().unwrap_or(digest).clone());
            holder.or_default().withdrawn.insert((skill.into(), record.teams.clone()));
        }
    }

    /// A record's skills that are withdrawn now.
    pub fn withdrawn_in<'r>(&self, record: &'r Record) -> Vec<&'r str> {
        let catalog = self.catalog;
        if !record.library.as_ref().is_some_and(|name| self.is_own(name)) {
            return Vec::new();
        }
        record
            .skills()
            .filter(|skill| catalog.withdrawals().iter().any(|it| catalog.str(it.name) == *skill))
            .collect()
    }

    /// The withdrawn skills that a release is known to give to someone in these teams, or in none.
    pub fn withdrawn_for(&self, digest: Option<&str>, teams: &[String]) -> Vec<&str> {
        let own = Role { agent: None, teams: teams.into() };
        let known = digest.and_then(|it| self.get(it)).into_iter().flat_map(|it| &it.withdrawn);
        let is_theirs =
            |(_, seen): &&(_, Vec<_>)| own.covers(&Role { agent: None, teams: seen.clone() });
        known.filter(is_theirs).map(|(skill, _)| skill.as_str()).collect()
    }

    /// Every skill that the current release withdraws from a library.
    pub fn all_withdrawn(&self, library: &str) -> Vec<&str> {
        let all = if self.is_own(library) { self.catalog.withdrawals() } else { &[] };
        all.iter().map(|it| self.catalog.str(it.name)).collect()
    }

    pub fn get(&self, digest: &str) -> Option<&Release> {
        self.by_digest.get(digest)
    }

    pub fn standing(&self, library: &str, digest: &str) -> Standing {
        let (catalog, release) = (self.catalog, self.get(digest));
        let version = numbers(release.and_then(|it| it.version.as_deref()));
        if !self.is_own(library) {
            let is_older = self.newest.get(library).is_some_and(|newest| version < *newest);
            return if is_older { Standing::Behind } else { Standing::Unknown };
        }
        let part = release.and_then(|it| it.part.as_ref());
        if digest == catalog.str(catalog.root().digest)
            || part.is_some_and(|it| self.parts.contains(it))
        {
            return Standing::Current;
        }
        match version.cmp(&numbers(Some(catalog.str(catalog.root().version)))) {
            Ordering::Greater => Standing::Ahead,
            Ordering::Equal | Ordering::Less => Standing::Behind,
        }
    }

    fn is_own(&self, library: &str) -> bool {
        library == self.catalog.str(self.catalog.root().name)
    }
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Current => "current",
            Self::Ahead => "ahead",
            Self::Unknown => "unknown",
            Self::Behind => "behind",
        }
    }
}

/// The first three numbers of a version such as `v1.10.2-rc1` or `2030-06-30`.
fn numbers(version: Option<&str>) -> Vec<u64> {
    let release = version.unwrap_or_default().split(|c: char| !c.is_ascii_digit());
    release.filter_map(|digits| digits.parse().ok()).take(3).collect()
}
