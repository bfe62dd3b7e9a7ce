//! Counts this process's calls, for the HTTP host's metrics and charts.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use skillbake_catalog::teams::TeamSet;

use super::record::Record;
use crate::call::view::View;

/// The histogram's bounds, in microseconds.
pub const BOUNDS: [u64; 7] = [10, 100, 1000, 10_000, 100_000, 1_000_000, u64::MAX];
pub const MINUTES: i64 = 60;
/// Callers may be in any set of teams. Past so many tallies, a further set counts only in the total.
const MAX_TALLIES: usize = 512;

/// A view's agent and teams.
type Scope = (Option<usize>, TeamSet);

/// A tally for each scope, since a token sees only the calls made within its own.
#[derive(Default)]
pub struct Usage(Mutex<BTreeMap<Scope, Tally>>);

#[derive(Default)]
pub struct Tally {
    /// By entry and outcome.
    pub calls: BTreeMap<(Option<usize>, &'static str), u64>,
    /// How often each skill was served as a phase or by an agent.
    pub included: BTreeMap<usize, u64>,
    pub by_minute: BTreeMap<i64, u64>,
    pub by_duration: [u64; BOUNDS.len()],
    pub micros: u64,
}

impl Usage {
    pub(super) fn count(&self, view: View, record: &Record, included: &[usize]) {
        let Record { entry, micros, .. } = *record;
        let (outcome, second) = (record.outcome.name(), record.time.as_second());
        let mut tallies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scope = (view.agent, view.teams);
        if tallies.len() >= MAX_TALLIES
            && view.compiled().is_none()
            && !tallies.contains_key(&scope)
        {
            scope = Scope::default();
        }
        let tally = tallies.entry(scope).or_default();
        *tally.calls.entry((entry, outcome)).or_default() += 1;
        for skill in included {
            *tally.included.entry(*skill).or_default() += 1;
        }
        *tally.by_minute.entry(second / 60).or_default() += 1;
        if tally.by_minute.len() > MINUTES as usize {
            tally.by_minute.pop_first();
        }
        tally.by_duration[BOUNDS.partition_point(|bound| *bound < micros)] += 1;
        tally.micros += micros;
    }

    pub fn seen_by(&self, view: View) -> Tally {
        let mut sum = Tally::default();
        let tallies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let own = view.role();
        let is_within = |&(agent, teams): &Scope| own.covers(&View { agent, teams, ..view }.role());
        for (_, tally) in tallies.iter().filter(|(scope, _)| is_within(scope)) {
            for (key, count) in &tally.calls {
                *sum.calls.entry(*key).or_default() += count;
            }
            for (skill, count) in &tally.included {
                *sum.included.entry(*skill).or_default() += count;
            }
            for (minute, count) in &tally.by_minute {
                *sum.by_minute.entry(*minute).or_default() += count;
            }
            for (total, count) in sum.by_duration.iter_mut().zip(tally.by_duration) {
                *total += count;
            }
            sum.micros += tally.micros;
        }
        sum
    }
}
