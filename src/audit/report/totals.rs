//! Adds records up, in memory that does not grow with their number.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::audit::tool::{SUGGESTED, SYNC};

/// Callers choose some keys, so past this many the rest share a row.
const MAX_KEYS: usize = 20_000;
const MAX_USES: usize = 200_000;
const OTHERS: &str = "(others)";
/// For what a record of an earlier skillbake does not say.
pub const UNKNOWN: &str = "(not recorded)";

#[derive(Deserialize)]
pub struct Record {
    time: String,
    user: String,
    tool: String,
    skill: Option<String>,
    digest: Option<String>,
    duration_us: u64,
    outcome: String,
    rule: Option<String>,
    skill_version: Option<String>,
    skill_digest: Option<String>,
    library: Option<String>,
    library_version: Option<String>,
    library_digest: Option<String>,
    host: Option<String>,
}

#[derive(Default)]
pub struct Tally {
    calls: u64,
    refusals: u64,
    /// How many took each duration, rounded up to two significant digits.
    durations: BTreeMap<u64, u64>,
}

/// One user's use of one version of a skill, from one version of a library.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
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

pub const GROUPS: [&str; 6] = ["by_day", "by_skill", "by_user", "by_tool", "by_library", "by_host"];

impl Totals {
    pub fn add(&mut self, record: Record) {
        let is_refusal = ["refused", "denied"].contains(&record.outcome.as_str());
        if record.tool == SUGGESTED && !is_refusal {
            return;
        }
        if record.tool == SYNC && !is_refusal {
            return self.add_use(record);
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
            Some(record.host.as_deref().unwrap_or(UNKNOWN)),
        ];
        let groups =
            self.groups.iter_mut().zip(keys).filter_map(|(group, key)| Some(slot(group, key?)));
        let scale = 10u64.pow(record.duration_us.max(10).ilog10() - 1);
        let duration = record.duration_us.div_ceil(scale).saturating_mul(scale);
        for tally in groups.chain([&mut self.all]) {
            tally.calls += 1;
            tally.refusals += u64::from(is_refusal);
            *tally.durations.entry(duration).or_default() += 1;
        }
        if is_refusal {
            *slot(&mut self.rules, record.rule.as_deref().unwrap_or(OTHERS)) += 1;
        } else {
            self.add_use(record);
        }
    }

    /// Each group's tallies, as JSON.
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let to_json = |group: &BTreeMap<String, Tally>| {
            Value::from_iter(group.iter().map(|(key, tally)| (key, tally.to_json())))
        };
        GROUPS.into_iter().zip(self.groups.iter().map(to_json))
    }

    pub fn uses(&self) -> Value {
        let to_json = |(it, times): (&Use, &Times)| {
            json!({
                "skill": it.skill, "user": it.user, "version": it.version, "digest": it.digest,
                "library": it.library, "library_version": it.library_version, "library_digest": it.library_digest,
                "calls": times.calls, "syncs": times.syncs, "first": times.first, "last": times.last,
            })
        };
        self.uses.iter().map(to_json).collect()
    }

    /// The skills that were called, read or extracted from any version of this library.
    pub fn used_of<'t>(&'t self, library: &str) -> impl Iterator<Item = &'t str> {
        let uses = self.uses.iter().filter(move |(it, times)| {
            times.calls > 0 && it.library.as_deref().is_none_or(|name| name == library)
        });
        uses.map(|(it, _)| it.skill.as_str())
    }

    fn add_use(&mut self, record: Record) {
        let Some(skill) = record.skill else { return };
        // An earlier record has only `digest`, which for a read is the file's.
        let is_of_file = ["resources/read", "skill_read", "mcp"].contains(&record.tool.as_str());
        let mut key = Use {
            skill,
            user: record.user,
            version: record.skill_version,
            digest: if is_of_file {
                record.skill_digest
            } else {
                record.skill_digest.or(record.digest)
            },
            library: record.library,
            library_version: record.library_version,
            library_digest: record.library_digest,
        };
        if self.uses.len() >= MAX_USES && !self.uses.contains_key(&key) {
            key = Use { skill: key.skill, user: OTHERS.into(), ..Use::default() };
        }
        let times = self.uses.entry(key).or_default();
        *(if record.tool == SYNC { &mut times.syncs } else { &mut times.calls }) += 1;
        if times.first.is_empty() || record.time < times.first {
            times.first.clone_from(&record.time);
        }
        if record.time > times.last {
            times.last = record.time;
        }
    }
}

fn slot<'m, T: Default>(map: &'m mut BTreeMap<String, T>, key: &str) -> &'m mut T {
    let key = if map.len() < MAX_KEYS || map.contains_key(key) { key } else { OTHERS };
    map.entry(key.into()).or_default()
}

impl Tally {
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
