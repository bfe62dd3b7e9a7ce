//! Sums an audit log up, as metrics and as a page, in memory that does not grow with its length.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use skillbake_tables::catalog::Catalog;
use skillbake_tables::decode;
use skillbake_tables::text::visible;

use super::verify::{Error, Expected, Verified, verify};

/// Callers choose some keys, so past this many the rest share a row.
const MAX_KEYS: usize = 20_000;
const OTHERS: &str = "(others)";
const PAGE_TITLE: &str = "# Compliance report: ";

pub struct Report {
    pub metrics: Value,
    pub page: String,
    pub chain: Verified,
}

#[derive(Deserialize)]
struct Record {
    time: String,
    user: String,
    tool: String,
    skill: Option<String>,
    duration_us: u64,
    outcome: String,
    rule: Option<String>,
}

#[derive(Default)]
struct Tally {
    calls: u64,
    refusals: u64,
    /// How many took each duration, rounded up to two significant digits.
    durations: BTreeMap<u64, u64>,
}

#[derive(Default)]
struct Totals {
    all: Tally,
    /// By day, skill, user and tool.
    groups: [BTreeMap<String, Tally>; 4],
    rules: BTreeMap<String, u64>,
}

pub fn report(catalog: &Catalog, dir: &Path, expected: &Expected<'_>) -> Result<Report, Error> {
    let mut totals = Totals::default();
    let chain = verify(dir, expected, |line| {
        if let Ok(record) = serde_json::from_slice(line) {
            totals.add(&record);
        }
    })?;
    let [days, skills, users, tools] = &totals.groups;
    let was_served =
        |name: &&str| skills.get(*name).is_some_and(|tally| tally.calls > tally.refusals);
    let unused: Vec<_> = catalog
        .skills()
        .iter()
        .map(|skill| catalog.str(skill.name))
        .filter(|name| !was_served(name))
        .collect();
    let group = |group: &BTreeMap<String, Tally>| {
        Value::from_iter(group.iter().map(|(key, tally)| (key, tally.to_json())))
    };
    let metrics = json!({
        "version": 1,
        "library": {"name": catalog.str(catalog.root().name), "digest": catalog.str(catalog.root().digest)},
        "chain": {"records": chain.records, "intact": chain.fault.is_none(), "fault": chain.fault, "head": chain.head.hash},
        "total": totals.all.to_json(),
        "by_day": group(days),
        "by_skill": group(skills),
        "by_user": group(users),
        "by_tool": group(tools),
        "refusals_by_rule": totals.rules,
        "unused_skills": unused,
    });
    Ok(Report { page: page(&metrics), metrics, chain })
}

impl Totals {
    fn add(&mut self, record: &Record) {
        let is_refusal = ["refused", "denied"].contains(&record.outcome.as_str());
        let tool =
            if record.rule.as_deref() == Some("unknown-tool") { OTHERS } else { &record.tool };
        let keys = [record.time.get(..10), record.skill.as_deref(), Some(&record.user), Some(tool)];
        let groups =
            self.groups.iter_mut().zip(keys).filter_map(|(group, key)| Some(slot(group, key?)));
        let scale = 10u64.pow(record.duration_us.max(10).ilog10() - 1);
        for tally in groups.chain([&mut self.all]) {
            tally.calls += 1;
            tally.refusals += u64::from(is_refusal);
            *tally
                .durations
                .entry(record.duration_us.div_ceil(scale).saturating_mul(scale))
                .or_default() += 1;
        }
        if is_refusal {
            *slot(&mut self.rules, record.rule.as_deref().unwrap_or(OTHERS)) += 1;
        }
    }
}

fn slot<'m, T: Default>(map: &'m mut BTreeMap<String, T>, key: &str) -> &'m mut T {
    let key = if map.len() < MAX_KEYS || map.contains_key(key) { key } else { OTHERS };
    map.entry(key.into()).or_default()
}

impl Tally {
    fn to_json(&self) -> Value {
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

fn page(metrics: &Value) -> String {
    let text = |value: &Value| plain(value.as_str().unwrap_or_default());
    let entries = |key: &str| metrics[key].as_object().into_iter().flatten();
    let mut out = format!(
        "{PAGE_TITLE}{}\n\nLibrary: {}\n\n",
        text(&metrics["library"]["name"]),
        text(&metrics["library"]["digest"])
    );
    let chain = &metrics["chain"];
    let _ = match chain["fault"].is_null() {
        true => writeln!(
            out,
            "The chain of {} records is intact. Its head is `{}`.",
            chain["records"],
            text(&chain["head"])
        ),
        false => writeln!(
            out,
            "**The chain is broken**, so these figures may be wrong: {}.",
            text(&chain["fault"])
        ),
    };
    let mut table = |title: &str, key: &str, rows: Vec<(&str, &Value)>| {
        let _ = write!(
            out,
            "\n## {title}\n\n| {key} | Calls | Refused or denied | p50 µs | p95 µs | p99 µs |\n|---|--:|--:|--:|--:|--:|\n"
        );
        for (name, tally) in rows {
            let figures = ["calls", "refusals", "p50_us", "p95_us", "p99_us"]
                .map(|key| tally[key].as_u64().unwrap_or(0).to_string());
            let _ = writeln!(out, "| {} | {} |", plain(name), figures.join(" | "));
        }
    };
    table("In all", "", vec![("All", &metrics["total"])]);
    for (title, key, group) in [
        ("By day (UTC)", "Day", "by_day"),
        ("By skill", "Skill", "by_skill"),
        ("By user", "User", "by_user"),
        ("By tool", "Tool", "by_tool"),
    ] {
        table(title, key, entries(group).map(|(name, tally)| (name.as_str(), tally)).collect());
    }
    out += "\n## Refusals by rule\n\n| Rule | Count |\n|---|--:|\n";
    out.extend(
        entries("refusals_by_rule").map(|(rule, count)| format!("| {} | {count} |\n", plain(rule))),
    );
    out += "\n## Skills never used\n\n";
    let unused: String = metrics["unused_skills"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|name| format!("- {}\n", text(name)))
        .collect();
    out + if unused.is_empty() { "None.\n" } else { &unused }
}

/// A caller's text, with nothing left in it that Markdown or HTML would act on.
fn plain(text: &str) -> String {
    let is_markup = |c: char| "\\`*[]()<>&|!~@$#".contains(c);
    let escaped: String = visible(text)
        .chars()
        .map(|c| if is_markup(c) { format!("&#{};", c as u32) } else { c.into() })
        .collect();
    // An underscore inside a word is inert, and the tools' names have them.
    let escaped = format!(" {escaped}")
        .replace(" _", " &#95;")
        .replace("://", "&#58;//")
        .replace("www.", "www&#46;");
    escaped[1..].into()
}

/// Whether a file is the page of an earlier report.
pub fn is_page(file: &[u8]) -> bool {
    decode::text(file).is_some_and(|(text, _)| text.starts_with(PAGE_TITLE))
}

/// Whether a file is the metrics of an earlier report.
pub fn is_metrics(file: &[u8]) -> bool {
    let metrics: Value = serde_json::from_slice(&decode::readable(file)).unwrap_or_default();
    ["library", "by_tool"].iter().all(|key| metrics.get(key).is_some())
}
