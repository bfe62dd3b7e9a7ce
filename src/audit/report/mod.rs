//! Sums audit logs up: as metrics, and as a page in Markdown and in HTML.

mod record;

mod blocked;
mod releases;
mod sections;
mod suggestions;
mod totals;

mod html;
mod machines;
mod markdown;

use std::collections::HashSet;
use std::path::Path;

use blocked::Attempts;
use machines::Machines;
use releases::Releases;
use serde_json::{Value, json};
use skillbake_catalog::Catalog;
use skillbake_text::decode;
use suggestions::Suggestions;
use totals::Totals;

use super::logs;
use super::tool::LOADED;
use super::verify::{Error, Expected, Verified};

pub struct Report {
    pub files: [Output; 3],
    pub chains: Vec<Verified>,
}

/// One of a report's files.
pub struct Output {
    pub path: &'static str,
    pub text: String,
    /// Whether some content is an earlier version of this file, and so may be overwritten.
    pub is_earlier: fn(&[u8]) -> bool,
}

/// `catalog` says which skills nobody used, which are withdrawn, and which library is the current one.
pub fn report(
    catalog: &Catalog,
    paths: &[&Path],
    expected: &Expected<'_>,
) -> Result<Report, Error> {
    let (mut totals, mut machines) = (Totals::default(), Machines::default());
    let (mut releases, mut suggestions) = (Releases::new(catalog), Suggestions::default());
    let mut attempts = Attempts::default();
    let chains = logs::read(paths, expected, |line| {
        let Ok(record) = serde_json::from_slice(line) else { return };
        machines.add(&record, &releases);
        releases.add(&record);
        if record.tool == LOADED && !releases.withdrawn_in(&record).is_empty() {
            attempts.add(record);
        } else {
            totals.add(&record);
            suggestions.add(&record);
        }
    })?;
    for record in attempts.into_loads() {
        totals.add(&record);
        suggestions.add(&record);
    }
    totals.settle_versions();
    let mut metrics = metrics(catalog, &totals, &chains);
    metrics["machines"] = machines.to_json(&releases);
    metrics["suggestions"] = suggestions.into_json();
    let page = sections::of(&metrics);
    let files = [
        Output {
            path: "metrics/execution-metrics.json",
            text: format!("{metrics:#}\n"),
            is_earlier: is_metrics,
        },
        Output {
            path: "reports/compliance-report.md",
            text: markdown::render(&page),
            is_earlier: |file| starts_with(file, markdown::START),
        },
        Output {
            path: "reports/compliance-report.html",
            text: html::render(&page),
            is_earlier: |file| starts_with(file, html::START),
        },
    ];
    Ok(Report { files, chains })
}

fn metrics(catalog: &Catalog, totals: &Totals, chains: &[Verified]) -> Value {
    let [name, version, digest] =
        [catalog.root().name, catalog.root().version, catalog.root().digest]
            .map(|it| catalog.str(it));
    let used: HashSet<_> = totals.used_of(name).collect();
    let skills = catalog.skills().iter().map(|skill| catalog.str(skill.name));
    let fault = chains.iter().find_map(|chain| chain.fault.as_ref());
    let each = chains.iter().map(|chain| {
        json!({"folder": chain.place, "records": chain.records, "intact": chain.fault.is_none(), "fault": chain.fault, "head": chain.head.hash})
    });
    let mut metrics = json!({
        "version": 1,
        "library": {"name": name, "version": version, "digest": digest},
        "chain": {
            "records": chains.iter().map(|chain| chain.records).sum::<u64>(),
            "intact": fault.is_none(),
            "fault": fault,
            "head": if let [only] = chains { Some(&only.head.hash) } else { None },
        },
        "chains": Value::from_iter(each),
        "total": totals.all.to_json(),
    });
    for (key, group) in totals.groups() {
        metrics[key] = group;
    }
    metrics["uses"] = totals.uses();
    metrics["refusals_by_rule"] = json!(totals.rules);
    metrics["unused_skills"] = skills.filter(|skill| !used.contains(skill)).collect();
    metrics
}

fn starts_with(file: &[u8], start: &str) -> bool {
    decode::text(file).is_some_and(|(text, _)| text.starts_with(start))
}

fn is_metrics(file: &[u8]) -> bool {
    #[derive(serde::Deserialize)]
    struct Keys {
        #[serde(rename = "library")]
        _library: serde::de::IgnoredAny,
        #[serde(rename = "by_tool")]
        _by_tool: serde::de::IgnoredAny,
    }

    let json = decode::readable(file);
    json.trim_ascii_start().starts_with(b"{") && serde_json::from_slice::<Keys>(&json).is_ok()
}
