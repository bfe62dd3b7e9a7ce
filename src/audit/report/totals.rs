//! Adds records up, in memory that does not grow with their number.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::record::{Record, UNKNOWN};
use crate::audit::tool::{
    ARCHIVE, EXTRACT, INSTALLED, LOADED, SUGGESTED, SYNC, SYNC_REMOVED, UNINSTALLED,
};

/// Callers choose some keys, so past this many the rest share a row.
const MAX_KEYS: usize = 20_000;
const MAX_USES: usize = 200_000;
const OTHERS: &str = "(others)";

#[derive(Default)]
pub struct Tally {
    calls: u64,
    refusals: u64,
    /// How many took each duration, rounded up to two significant digits.
    durations: BTreeMap<u64, u64>,
}

/// One user's use of one version of a skill, from one version of a library.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    skill: String,
    user: String,
    version: Option<String>,
    digest: Option<String>,
    library: Option<String>,
    library_version: Option<String>,
    library_digest: Option<String>,
}

#[derive(Default)]
struct Times {
    calls: u64,
    syncs: u64,
    /// How often it came with another skill's download.
    as_dependency: u64,
    first: String,
    last: String,
}

#[derive(Default)]
pub struct Totals {
    pub all: Tally,
    /// In the order of [`GROUPS`].
    groups: [BTreeMap<String, Tally>; 6],
    pub rules: BTreeMap<String, u64>,
    uses: BTreeMap<Use, Times>,
}

const GROUPS: [&str; 6] = ["by_day", "by_skill", "by_user", "by_tool", "by_library", "by_host"];

const BY_SKILL: usize = 1;

impl Totals {
    pub fn add(&mut self, record: &Record) {
        let is_refusal = record.is_refusal();
        // A load that was denied also has the record of the hook's verdict.
        if [INSTALLED, UNINSTALLED, SUGGESTED, SYNC_REMOVED].contains(&record.tool.as_str())
            || (record.tool == LOADED && is_refusal)
        {
            return;
        }
        if !is_refusal {
            self.add_uses(record);
        }
        if record.tool == SYNC || record.continued {
            return;
        }
        let tool =
            if record.rule.as_deref() == Some("unknown-tool") { OTHERS } else { &record.tool };
        let library = [&record.library, &record.library_version, &record.library_digest];
        let library = Vec::from_iter(library.into_iter().flatten().map(String::as_str)).join(" ");
        let keys = [
            record.time.get(.."2030-06-30".len()),
            record.skill.as_deref(),
            Some(&record.user),
            Some(tool),
            Some(if library.is_empty() { UNKNOWN } else { &library }),
            Some(record.host()),
        ];
        let groups =
            self.groups.iter_mut().zip(keys).filter_map(|(group, key)| Some(slot(group, key?)));
        for tally in groups.chain([&mut self.all]) {
            tally.add(record);
        }
        if is_refusal {
            *slot(&mut self.rules, record.rule.as_deref().unwrap_or(OTHERS)) += 1;
        }
    }

    /// Each group's tallies, as JSON.
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let to_json = |group: &BTreeMap<String, Tally>| {
            Value::from_iter(group.iter().map(|(key, tally)| (key, tally.to_json())))
        };
        GROUPS.into_iter().zip(self.groups.iter().map(to_json))
    }

    /// A load of an older copy names only the library that it is from. Other records of that library
    /// give the version.
    pub fn settle_versions(&mut self) {
        let is_open = |it: &Use| it.digest.is_none() && it.library_digest.is_some();
        let open = Vec::from_iter(self.uses.extract_if(.., |it, _| is_open(it)));
        let known: HashMap<_, _> =
            self.uses.keys().map(|it| ((&it.skill, &it.library_digest), it)).collect();
        let settle = |(it, times): (Use, Times)| match known.get(&(&it.skill, &it.library_digest)) {
            Some(same) => (Use { user: it.user.clone(), ..Use::clone(same) }, times),
            None => (it, times),
        };
        for (key, more) in Vec::from_iter(open.into_iter().map(settle)) {
            let times = self.uses.entry(key).or_default();
            times.calls += more.calls;
            times.note(&more.first);
            times.note(&more.last);
        }
    }

    pub fn uses(&self) -> Value {
        let to_json = |(it, times): (&Use, &Times)| {
            json!({
                "skill": it.skill, "user": it.user, "version": it.version, "digest": it.digest,
                "library": it.library, "library_version": it.library_version, "library_digest": it.library_digest,
                "calls": times.calls, "syncs": times.syncs, "as_dependency": times.as_dependency,
                "first": times.first, "last": times.last,
            })
        };
        self.uses.iter().map(to_json).collect()
    }

    /// The skills that were called, loaded, read or downloaded from any version of this library.
    pub fn used_of<'t>(&'t self, library: &str) -> impl Iterator<Item = &'t str> {
        let uses = self.uses.iter().filter(move |(it, times)| {
            times.calls + times.as_dependency > 0
                && it.library.as_deref().is_none_or(|name| name == library)
        });
        uses.map(|(it, _)| it.skill.as_str())
    }

    fn add_uses(&mut self, record: &Record) {
        if let Some(skill) = &record.skill
            && !record.continued
        {
            // An earlier record has only `digest`, which for a read is the file's.
            let is_of_file =
                ["resources/read", "skill_read", "mcp"].contains(&record.tool.as_str());
            let digest = if record.skill_digest.is_some() || is_of_file {
                &record.skill_digest
            } else {
                &record.digest
            };
            let times = self.seen(record, skill, &record.skill_version, digest);
            *(if record.tool == SYNC { &mut times.syncs } else { &mut times.calls }) += 1;
        }
        for other in &record.includes {
            let times = self.seen(record, &other.skill, &other.version, &other.digest);
            if [ARCHIVE, EXTRACT].contains(&record.tool.as_str()) {
                times.as_dependency += 1;
            } else {
                times.calls += 1;
                slot(&mut self.groups[BY_SKILL], &other.skill).add(record);
            }
        }
    }

    /// The row for this version of a skill, with the record's time in it.
    fn seen(
        &mut self,
        record: &Record,
        skill: &str,
        version: &Option<String>,
        digest: &Option<String>,
    ) -> &mut Times {
        let mut key = Use {
            skill: skill.into(),
            user: record.user.clone(),
            version: version.clone(),
            digest: digest.clone(),
            library: record.library.clone(),
            library_version: record.library_version.clone(),
            library_digest: record.library_digest.clone(),
        };
        if record.copy_of.is_some() {
            (key.library_version, key.library_digest) = (None, record.copy_of.clone());
        }
        if self.uses.len() >= MAX_USES && !self.uses.contains_key(&key) {
            key = Use { skill: key.skill, user: OTHERS.into(), ..Use::default() };
        }
        let times = self.uses.entry(key).or_default();
        times.note(&record.time);
        times
    }
}

impl Times {
    fn note(&mut self, time: &str) {
        if self.first.is_empty() || time < self.first.as_str() {
            time.clone_into(&mut self.first);
        }
        if time > self.last.as_str() {
            time.clone_into(&mut self.last);
        }
    }
}

fn slot<'m, T: Default>(map: &'m mut BTreeMap<String, T>, key: &str) -> &'m mut T {
    let key = if map.len() < MAX_KEYS || map.contains_key(key) { key } else { OTHERS };
    map.entry(key.into()).or_default()
}

impl Tally {
    fn add(&mut self, record: &Record) {
        let scale = 10u64.pow(record.duration_us.max(10).ilog10() - 1);
        let duration = record.duration_us.div_ceil(scale).saturating_mul(scale);
        self.calls += 1;
        self.refusals += u64::from(record.is_refusal());
        *self.durations.entry(duration).or_default() += 1;
    }

    pub fn to_json(&self) -> Value {
        let percentile = |share: u64| {
            let mut below = 0;
            self.durations.iter().find_map(|(duration, count)| {
                below += count;
                (below * 100 >= self.calls * share).then_some(*duration)
            })
        };
        json!({"calls": self.calls, "refusals": self.refusals, "p50_us": percentile(50), "p95_us": percentile(95), "p99_us": percentile(99)})
    }
}
