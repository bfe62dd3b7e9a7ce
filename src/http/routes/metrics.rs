//! The counts of this process's calls, for Prometheus and for the page's charts.

use std::collections::BTreeMap;
use std::fmt::Write;

use axum::response::Response;
use serde_json::{Value, json};

use crate::audit::usage::{BOUNDS, MINUTES};
use crate::http::headers::{JSON, typed};
use crate::http::host::{State, Who};

pub async fn prometheus(host: State, caller: Who) -> Response {
    let (view, catalog, tally) =
        (caller.view, host.server.catalog, host.server.recorder.usage().seen_by(caller.view));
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

pub async fn chart(host: State, caller: Who) -> Response {
    let tally = host.server.recorder.usage().seen_by(caller.view);
    let (mut skills, mut outcomes) = (BTreeMap::<_, u64>::new(), BTreeMap::<_, u64>::new());
    for ((entry, outcome), count) in tally.calls {
        *outcomes.entry(outcome).or_default() += count;
        if let Some(entry) = entry {
            *skills.entry(caller.view.name(entry)).or_default() += count;
        }
    }
    for (entry, count) in tally.included {
        *skills.entry(caller.view.name(entry)).or_default() += count;
    }
    let scope = if caller.view.role() == host.anyone.view.role() {
        None
    } else {
        Some(caller.view.role().to_string())
    };
    let now = jiff::Timestamp::now().as_second() / 60;
    let minutes = Value::from_iter(
        (now + 1 - MINUTES..=now).map(|minute| tally.by_minute.get(&minute).copied().unwrap_or(0)),
    );
    typed(
        JSON,
        json!({"skills": skills, "outcomes": outcomes, "minutes": minutes, "scope": scope})
            .to_string(),
    )
}
