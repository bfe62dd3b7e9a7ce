//! Counts this process's calls, for Prometheus and for the page's charts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};

use axum::response::Response;
use serde_json::{Value, json};

use super::{JSON, State, Who, typed};
use crate::route::View;

/// The histogram's bounds, in microseconds.
const BOUNDS: [u64; 7] = [10, 100, 1000, 10_000, 100_000, 1_000_000, u64::MAX];
const MINUTES: i64 = 60;

/// A tally for each scope, since a token sees only the calls made within its own.
#[derive(Default)]
pub struct Usage(Mutex<BTreeMap<usize, Tally>>);

#[derive(Default)]
struct Tally {
    /// By entry and outcome.
    calls: BTreeMap<(Option<usize>, &'static str), u64>,
    by_minute: BTreeMap<i64, u64>,
    by_duration: [u64; BOUNDS.len()],
    micros: u64,
}

impl Usage {
    pub fn count(
        &self,
        view: View,
        entry: Option<usize>,
        outcome: &'static str,
        second: i64,
        micros: u64,
    ) {
        let mut tallies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let tally = tallies.entry(view.number()).or_default();
        *tally.calls.entry((entry, outcome)).or_default() += 1;
        *tally.by_minute.entry(second / 60).or_default() += 1;
        if tally.by_minute.len() > MINUTES as usize {
            tally.by_minute.pop_first();
        }
        tally.by_duration[BOUNDS.partition_point(|bound| *bound < micros)] += 1;
        tally.micros += micros;
    }

    fn seen_by(&self, view: View) -> Tally {
        let mut sum = Tally::default();
        let tallies = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for (_, tally) in
            tallies.iter().filter(|(scope, _)| view.agent.is_none() || **scope == view.number())
        {
            tally
                .calls
                .iter()
                .for_each(|(key, count)| *sum.calls.entry(*key).or_default() += count);
            tally
                .by_minute
                .iter()
                .for_each(|(key, count)| *sum.by_minute.entry(*key).or_default() += count);
            sum.by_duration
                .iter_mut()
                .zip(tally.by_duration)
                .for_each(|(sum, count)| *sum += count);
            sum.micros += tally.micros;
        }
        sum
    }
}

pub(super) async fn prometheus(host: State, caller: Who) -> Response {
    let (view, catalog, tally) =
        (caller.view, host.server.catalog, host.usage.seen_by(caller.view));
    let mut out = String::new();
    let head = |name: &str, kind: &str, help: &str| {
        format!("# HELP skillbake_{name} {help}\n# TYPE skillbake_{name} {kind}\n")
    };
    let label =
        |span| catalog.str(span).replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    let root = catalog.root();
    out += &head("library_info", "gauge", "The library that is served.");
    let _ = writeln!(
        out,
        "skillbake_library_info{{name=\"{}\",version=\"{}\",digest=\"{}\"}} 1",
        label(root.name),
        label(root.version),
        label(root.digest)
    );
    out += &head(
        "calls_total",
        "counter",
        "Calls, resource reads and prompts, by the skill that they concern.",
    );
    for ((entry, outcome), count) in &tally.calls {
        let _ = writeln!(
            out,
            "skillbake_calls_total{{skill=\"{}\",outcome=\"{outcome}\"}} {count}",
            entry.map_or("", |entry| view.name(entry))
        );
    }
    out +=
        &head("call_duration_seconds", "histogram", "The time from a call's lookup to its record.");
    let mut below = 0;
    for (bound, count) in BOUNDS.into_iter().zip(tally.by_duration) {
        below += count;
        let bound =
            if bound == u64::MAX { "+Inf".into() } else { (bound as f64 / 1e6).to_string() };
        let _ = writeln!(out, "skillbake_call_duration_seconds_bucket{{le=\"{bound}\"}} {below}");
    }
    let _ = writeln!(
        out,
        "skillbake_call_duration_seconds_sum {}\nskillbake_call_duration_seconds_count {below}",
        tally.micros as f64 / 1e6
    );
    typed("text/plain; version=0.0.4", out)
}

pub(super) async fn chart(host: State, caller: Who) -> Response {
    let tally = host.usage.seen_by(caller.view);
    let (mut skills, mut outcomes) = (BTreeMap::<_, u64>::new(), BTreeMap::<_, u64>::new());
    for ((entry, outcome), count) in tally.calls {
        *outcomes.entry(outcome).or_default() += count;
        entry
            .into_iter()
            .for_each(|entry| *skills.entry(caller.view.name(entry)).or_default() += count);
    }
    let now = jiff::Timestamp::now().as_second() / 60;
    let minutes = Value::from_iter(
        (now + 1 - MINUTES..=now).map(|minute| tally.by_minute.get(&minute).copied().unwrap_or(0)),
    );
    typed(JSON, json!({"skills": skills, "outcomes": outcomes, "minutes": minutes}).to_string())
}
