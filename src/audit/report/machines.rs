//! What each person has on each machine, as far as their latest records show.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::record::{Record, UNKNOWN};
use super::releases::{Releases, Standing};
use crate::audit::tool::{SYNC, SYNC_REMOVED};

#[derive(Default)]
pub struct Machines(BTreeMap<Key, Machine>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    user: String,
    host: String,
    /// Whether `host` is one that the person calls, and not their own.
    is_remote: bool,
    library: String,
}

#[derive(Default)]
struct Machine {
    server: Sighting,
    /// The last `sync` of each folder, by the record's arguments.
    synced: BTreeMap<String, Sighting>,
    /// The last load of a copy that was not from the hook's own library.
    loaded_copy: Sighting,
}

/// A library's digest, and when it was seen.
#[derive(Default)]
struct Sighting {
    time: String,
    digest: Option<String>,
}

impl Machines {
    pub fn add(&mut self, record: &Record) {
        let key = Key {
            user: record.user.clone(),
            host: record.host().into(),
            is_remote: record.remote,
            library: record.library.clone().unwrap_or(UNKNOWN.into()),
        };
        let machine = self.0.entry(key).or_default();
        machine.server.update(record, &record.library_digest);
        if record.tool == SYNC || record.tool == SYNC_REMOVED {
            let digest = if record.tool == SYNC { &record.library_digest } else { &None };
            machine.synced.entry(record.arguments.clone()).or_default().update(record, digest);
        }
        if record.copy_of.is_some() {
            machine.loaded_copy.update(record, &record.copy_of);
        }
    }

    pub fn to_json(&self, releases: &Releases<'_>) -> Value {
        let row = |(key, machine): (&Key, &Machine)| {
            let standing = |digest: &str| releases.standing(&key.library, digest);
            let server = machine.server.digest.as_deref();
            let copies = machine.copies();
            let (mut withdrawn, mut is_unapproved) = (BTreeSet::new(), false);
            for digest in copies.iter().copied().chain(server) {
                let Some(release) = releases.get(digest) else { continue };
                is_unapproved |= release.is_unapproved;
                if standing(digest) == Standing::Behind {
                    withdrawn.extend(&release.withdrawn);
                }
            }
            json!({
                "user": key.user,
                "host": key.host,
                "remote": key.is_remote,
                "library": key.library,
                "library_version": server.and_then(|it| releases.get(it)?.version.as_ref()),
                "library_digest": server,
                "last_seen": machine.server.time,
                "status": server.map_or(Standing::Unknown, standing).name(),
                "copies": copies.iter().map(|it| standing(it)).max().map(Standing::name),
                "withdrawn": withdrawn,
                "unapproved": is_unapproved,
            })
        };
        self.0.iter().map(row).collect()
    }
}

impl Machine {
    /// The libraries that its synced skills are from.
    fn copies(&self) -> Vec<&str> {
        let mut sightings = Vec::from_iter(self.synced.values());
        if sightings.iter().all(|sync| sync.time < self.loaded_copy.time) {
            sightings.push(&self.loaded_copy);
        }
        sightings.into_iter().filter_map(|it| it.digest.as_deref()).collect()
    }
}

impl Sighting {
    fn update(&mut self, record: &Record, digest: &Option<String>) {
        if record.time >= self.time {
            self.time.clone_from(&record.time);
            self.digest.clone_from(digest);
        }
    }
}
