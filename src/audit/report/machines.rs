//! What each person has on each machine, as far as their latest records show.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::record::{Record, UNKNOWN};
use super::releases::{Releases, Standing};
use crate::audit::tool::{
    EDITED, EDITED_COPY, EXPORT, HOOK, LOADED, SYNC, SYNC_REMOVED, UNINSTALLED,
};

/// Nothing records the end of a host's copy or of a plugin. One is taken to be gone once it has been
/// silent for so long beside others that were not.
const GONE_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Default)]
pub struct Machines {
    of_people: BTreeMap<Key, Machine>,
    /// The last call to each host, by library and host. Its callers have whatever it has.
    hosts: BTreeMap<String, BTreeMap<String, Sighting>>,
}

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
    /// The last record of its executable, and of each plugin by its team.
    programs: BTreeMap<Option<Vec<String>>, Sighting>,
    /// Whether the executable serves skills, and does not only copy them.
    serves: bool,
    folders: BTreeMap<String, Folder>,
    /// The last load of a copy. It has a digest unless it was from the hook's own library.
    loaded_copy: Sighting,
}

#[derive(Default)]
struct Folder {
    last: Sighting,
    path: Option<String>,
    /// When each library, by its digest, last wrote here.
    last_by: BTreeMap<Option<String>, Sighting>,
    /// Each skill that is withdrawn now, with the library that last copied it here.
    withdrawn: BTreeMap<String, Sighting>,
}

/// A record, as far as it tells of a library.
#[derive(Clone, Default)]
struct Sighting {
    time: String,
    digest: Option<String>,
    teams: Vec<String>,
    tool: String,
    left_an_edit: bool,
}

impl Machines {
    pub fn add(&mut self, record: &Record, releases: &Releases<'_>) {
        let (host, digest) = (record.host().to_owned(), &record.library_digest);
        let library = record.library.clone().unwrap_or(UNKNOWN.into());
        if record.remote {
            let hosts = self.hosts.entry(library.clone()).or_default();
            hosts.entry(host.clone()).or_default().update(record, digest);
        }
        let key = Key { user: record.user.clone(), host, is_remote: record.remote, library };
        let machine = self.of_people.entry(key).or_default();
        let plugin = record.library_part.as_ref().map(|_| record.teams.clone());
        machine.programs.entry(plugin).or_default().update(record, digest);
        machine.serves |=
            ![SYNC, SYNC_REMOVED, HOOK, LOADED, EXPORT].contains(&record.tool.as_str());
        if record.tool == SYNC || record.tool == SYNC_REMOVED {
            let id = record.folder.as_ref().unwrap_or(&record.arguments);
            let folder = machine.folders.entry(id.clone()).or_default();
            folder.last.update(record, if record.tool == SYNC { digest } else { &None });
            folder.last_by.entry(digest.clone()).or_default().update(record, digest);
            folder.path = folder.path.take().or_else(|| record.dir());
            for skill in releases.withdrawn_in(record) {
                folder.withdrawn.entry(skill.into()).or_default().update(record, digest);
            }
        }
        // An edit says nothing of a copy's version.
        let is_only_edited =
            record.copy_of.as_deref() == Some(EDITED) && releases.withdrawn_in(record).is_empty();
        if record.tool == LOADED && !is_only_edited {
            machine.loaded_copy.update(record, &record.copy_of);
        }
    }

    pub fn to_json(&self, releases: &Releases<'_>) -> Value {
        self.of_people.iter().map(|(key, machine)| self.row(key, machine, releases)).collect()
    }

    fn row(&self, key: &Key, machine: &Machine, releases: &Releases<'_>) -> Value {
        let standing = |it: &Sighting| {
            it.digest.as_ref().map_or(Standing::Unknown, |it| releases.standing(&key.library, it))
        };
        let is_behind = |it: &Sighting| standing(it) == Standing::Behind;
        let last = machine.programs.values().max_by_key(|it| &it.time).expect("a record made it");
        let mut programs = Vec::new();
        for (plugin, seen) in &machine.programs {
            if key.is_remote {
                programs.push((
                    Sighting { teams: seen.teams.clone(), ..self.host_of(key).clone() },
                    true,
                ));
            } else if plugin.is_none() || !seen.is_long_before(last) {
                let is_removal = [SYNC_REMOVED, UNINSTALLED].contains(&seen.tool.as_str());
                let serves = plugin.is_some() || (machine.serves && !is_removal);
                programs.push((seen.clone(), serves));
            }
        }
        let folders =
            Vec::from_iter(machine.folders.values().filter(|it| it.last.digest.is_some()));
        let mut copies = Vec::from_iter(folders.iter().map(|folder| &folder.last));
        let mut offering = Vec::from_iter(programs.iter().filter(|it| it.1).map(|it| &it.0));
        if machine.loaded_copy.digest.is_some()
            && machine.folders.values().all(|it| it.last.time < machine.loaded_copy.time)
        {
            copies.push(&machine.loaded_copy);
            // The machine's own records of `sync` say more exactly what it has.
            if machine.folders.is_empty() {
                offering.push(&machine.loaded_copy);
            }
        }

        let mut withdrawn = BTreeSet::new();
        offering.retain(|it| is_behind(it));
        for seen in &offering {
            withdrawn.extend(releases.withdrawn_for(seen.digest.as_deref(), &seen.teams));
        }
        for folder in folders.iter().filter(|it| is_behind(&it.last)) {
            withdrawn.extend(folder.withdrawn_still_here());
        }
        // No record need show all that an old program offers.
        let mut unknown =
            if offering.is_empty() { Vec::new() } else { releases.all_withdrawn(&key.library) };
        unknown.retain(|skill| !withdrawn.contains(skill));
        let release = |it: &Sighting| releases.get(it.digest.as_ref()?);
        let mut all = programs.iter().map(|it| &it.0).chain(copies.iter().copied());
        let worst = programs
            .iter()
            .map(|it| &it.0)
            .max_by_key(|it| (standing(it), &it.time))
            .unwrap_or(last);
        json!({
            "user": key.user,
            "host": key.host,
            "remote": key.is_remote,
            "library": key.library,
            "library_version": release(worst).and_then(|it| it.version.as_ref()),
            "library_digest": worst.digest,
            "last_seen": last.time,
            "status": standing(worst).name(),
            "copies": copies.iter().map(|it| standing(it)).max().map(Standing::name),
            "folders_behind": Vec::from_iter(folders.iter().filter(|it| is_behind(&it.last)).filter_map(|it| it.path.as_ref())),
            // `sync` records last what it left as it was.
            "edited": folders.iter().any(|folder| folder.last.left_an_edit),
            "withdrawn": withdrawn,
            "maybe_withdrawn": unknown,
            "unapproved": all.any(|it| release(it).is_some_and(|it| it.is_unapproved)),
        })
    }

    /// The host that a person called, or the one that has taken its place.
    fn host_of(&self, key: &Key) -> &Sighting {
        let hosts = &self.hosts[&key.library];
        let own = &hosts[&key.host];
        hosts
            .values()
            .max_by_key(|it| &it.time)
            .filter(|latest| own.is_long_before(latest))
            .unwrap_or(own)
    }
}

impl Folder {
    /// The withdrawn skills that no other library's `sync` has come after.
    fn withdrawn_still_here(&self) -> impl Iterator<Item = &str> {
        let is_here = |copied: &Sighting| {
            self.last_by.values().all(|it| it.digest == copied.digest || it.time < copied.time)
        };
        self.withdrawn.iter().filter(move |(_, copied)| is_here(copied)).map(|it| it.0.as_str())
    }
}

impl Sighting {
    fn update(&mut self, record: &Record, digest: &Option<String>) {
        if record.time >= self.time {
            self.time.clone_from(&record.time);
            self.digest.clone_from(digest);
            // The policy's hook is the same for every team.
            if !(record.teams.is_empty() && [HOOK, LOADED].contains(&record.tool.as_str())) {
                self.teams.clone_from(&record.teams);
            }
            self.tool.clone_from(&record.tool);
            self.left_an_edit = record.rule.as_deref() == Some(EDITED_COPY);
        }
    }

    fn is_long_before(&self, other: &Self) -> bool {
        match [self, other].map(|it| it.time.parse::<Timestamp>()) {
            [Ok(own), Ok(other)] => other.duration_since(own) > GONE_AFTER,
            _ => false,
        }
    }
}
