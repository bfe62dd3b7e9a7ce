//! How often each skill was suggested, and how often it was then loaded.

use std::collections::{BTreeMap, HashMap};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::record::Record;
use crate::audit::tool::{SUGGESTED, SYNC};

/// A later load is not put down to the suggestion.
const WINDOW: SignedDuration = SignedDuration::from_mins(30);

/// A machine's number, or nothing for a call to a host, which does not know the caller's machine.
type Place = Option<usize>;

/// The records may come in any order, so they are matched at the end.
#[derive(Default)]
pub struct Suggestions {
    /// By skill and person.
    events: BTreeMap<(String, String), Vec<Event>>,
    machines: HashMap<String, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    time: Timestamp,
    is_load: bool,
    place: Place,
}

impl Suggestions {
    pub fn add(&mut self, record: &Record) {
        if record.is_refusal() || record.tool == SYNC {
            return;
        }
        let Ok(time) = record.time.parse() else { return };
        let next = self.machines.len();
        let machine = *self.machines.entry(record.host().into()).or_insert(next);
        let place = if record.remote { None } else { Some(machine) };
        let event = Event { time, is_load: record.tool != SUGGESTED, place };
        // A laptop knows `ann`, and the issuer `Ann@example.com`.
        let person = record.user.split('@').next().unwrap_or_default().to_lowercase();
        for skill in record.skills() {
            let events = self.events.entry((skill.into(), person.clone())).or_default();
            // A script's calls would otherwise each take memory.
            let repeats = |last: &Event| {
                last.is_load && last.place == place && last.time.as_second() == time.as_second()
            };
            if !(event.is_load && events.last().is_some_and(repeats)) {
                events.push(event);
            }
        }
    }

    /// The skills that were suggested, the most often first.
    pub fn into_json(self) -> Value {
        let mut by_skill = BTreeMap::<String, (u64, u64)>::new();
        for ((skill, _), mut events) in self.events {
            events.sort();
            let (suggested, loaded) = by_skill.entry(skill).or_default();
            // Each machine's last suggestion that no load has followed yet.
            let mut open = BTreeMap::<Place, Timestamp>::new();
            for Event { time, is_load, place } in events {
                if !is_load {
                    *suggested += 1;
                    open.insert(place, time);
                    continue;
                }
                let latest = || open.iter().max_by_key(|(_, time)| **time).and_then(|it| *it.0);
                let since = open.remove(&place.or_else(latest));
                *loaded +=
                    u64::from(since.is_some_and(|since| time.duration_since(since) <= WINDOW));
            }
        }
        let mut rows = Vec::from_iter(by_skill);
        rows.retain(|(_, (suggested, _))| *suggested > 0);
        rows.sort_by_key(|(_, (suggested, _))| std::cmp::Reverse(*suggested));
        let row = |(skill, (suggested, loaded))| json!({"skill": skill, "suggested": suggested, "then_loaded": loaded});
        rows.into_iter().map(row).collect()
    }
}
