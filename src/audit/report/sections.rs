//! What a report's page says, apart from how it is written. All its text may be a caller's.

use serde_json::Value;
use skillbake_text::{counted, prefix, some_of};

use super::record::UNKNOWN;

/// The characters of a digest that tell versions apart. The metrics have all of it.
const SHORT_DIGEST: usize = "sha256:".len() + 12;
/// The sentences on more logs than this would hide the tables. The metrics have all.
const MAX_CHAINS: usize = 3;
const MAX_NAMED: usize = 2;

pub struct Page {
    pub library: String,
    /// A sentence for each log, and whether it is bad news.
    pub chains: Vec<(String, bool)>,
    pub tables: Vec<Table>,
    /// Whose skills `unused` are, as a sentence.
    pub about_unused: String,
    pub unused: Vec<String>,
}

pub struct Table {
    pub title: &'static str,
    /// The headings of the columns of words, and of the columns of numbers after them.
    pub labels: Vec<&'static str>,
    pub figures: Vec<&'static str>,
    pub rows: Vec<(Vec<String>, Vec<u64>)>,
    /// How the first figure is drawn.
    pub chart: Chart,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Chart {
    None,
    OverDays,
    Largest,
}

pub fn of(metrics: &Value) -> Page {
    let items = |key: &str| metrics[key].as_array().into_iter().flatten();
    let entries = |key: &str| metrics[key].as_object().into_iter().flatten();
    let tallies = |title, label, rows: Vec<(&str, &Value)>, chart| Table {
        title,
        labels: vec![label],
        figures: vec!["Calls", "Refused or denied", "p50 µs", "p95 µs", "p99 µs"],
        rows: Vec::from_iter(rows.into_iter().map(|(name, tally)| {
            (
                vec![name.into()],
                numbers(tally, &["calls", "refusals", "p50_us", "p95_us", "p99_us"]),
            )
        })),
        chart,
    };
    let mut tables = vec![
        Table {
            title: "People and machines",
            labels: vec!["User", "Machine", "Library", "Last seen (UTC)", "Status"],
            figures: Vec::new(),
            rows: items("machines").map(row_of_machine).collect(),
            chart: Chart::None,
        },
        Table {
            title: "Behind, withdrawn or unapproved",
            labels: vec!["User", "Machine", "Last seen (UTC)", "What is wrong"],
            figures: Vec::new(),
            rows: items("machines").filter_map(row_of_trouble).collect(),
            chart: Chart::None,
        },
        Table {
            title: "Suggested, and then loaded",
            labels: vec!["Skill"],
            figures: vec!["Suggested", "Then loaded"],
            rows: items("suggestions")
                .map(|it| {
                    (vec![text(&it["skill"]).into()], numbers(it, &["suggested", "then_loaded"]))
                })
                .collect(),
            chart: Chart::None,
        },
        tallies("In all", "", vec![("All", &metrics["total"])], Chart::None),
    ];
    for (title, label, key, chart) in [
        ("By day (UTC)", "Day", "by_day", Chart::OverDays),
        ("By library", "Name, version and digest", "by_library", Chart::None),
        ("By host", "Host", "by_host", Chart::None),
        ("By skill", "Skill", "by_skill", Chart::Largest),
        ("By user", "User", "by_user", Chart::Largest),
        ("By tool", "Tool", "by_tool", Chart::None),
    ] {
        let rows = entries(key).map(|(name, tally)| (name.as_str(), tally)).collect();
        tables.push(tallies(title, label, rows, chart));
    }
    tables.push(Table {
        title: "Who used which version",
        labels: vec!["Skill", "User", "Version", "Library", "First", "Last"],
        figures: vec!["Calls", "Syncs", "As a dependency"],
        rows: items("uses").map(row_of_use).collect(),
        chart: Chart::None,
    });
    let refusals = entries("refusals_by_rule");
    tables.push(Table {
        title: "Refusals by rule",
        labels: vec!["Rule"],
        figures: vec!["Count"],
        rows: refusals
            .map(|(rule, count)| (vec![rule.clone()], Vec::from_iter(count.as_u64())))
            .collect(),
        chart: Chart::Largest,
    });
    let library = &metrics["library"];
    let name = text(&library["name"]);
    Page {
        chains: sentences_on_chains(&Vec::from_iter(items("chains"))),
        tables,
        about_unused: format!(
            "These skills are in {name} {}, which made this report.",
            versioned(&library["version"], &library["digest"])
        ),
        unused: items("unused_skills").map(|name| text(name).into()).collect(),
        library: name.into(),
    }
}

fn sentences_on_chains(chains: &[&Value]) -> Vec<(String, bool)> {
    let (intact, broken): (Vec<&Value>, Vec<&Value>) =
        chains.iter().partition(|it| it["intact"] == true);
    let mut sentences =
        Vec::from_iter(broken.iter().take(MAX_CHAINS).map(|it| sentence_on_chain(it)));
    if broken.len() > MAX_CHAINS {
        let more = broken.len() - MAX_CHAINS;
        sentences.push((format!("The metrics list {}.", counted(more, "more break")), true));
    }
    if intact.len() > MAX_CHAINS {
        sentences.push((
            format!("{} chains are intact. The metrics have their heads.", intact.len()),
            false,
        ));
    } else {
        sentences.extend(intact.into_iter().map(sentence_on_chain));
    }
    sentences
}

fn sentence_on_chain(chain: &Value) -> (String, bool) {
    let (folder, records) =
        (text(&chain["folder"]), counted(numbers(chain, &["records"])[0] as usize, "record"));
    match chain["fault"].as_str() {
        Some(fault) => (
            format!("The chain is broken in {folder}, so these figures may be wrong: {fault}."),
            true,
        ),
        None => {
            let head = text(&chain["head"]);
            (format!("The chain of {records} is intact in {folder}. Its head is {head}."), false)
        }
    }
}

fn row_of_machine(it: &Value) -> (Vec<String>, Vec<u64>) {
    let mut status = text(&it["status"]).to_owned();
    if it["copies"] == "behind" && status != "behind" {
        status += ", but its synced skills are behind";
    }
    let user = text(&it["user"]).into();
    (vec![user, machine(it), library(it), minute(&it["last_seen"]), status], Vec::new())
}

fn row_of_trouble(it: &Value) -> Option<(Vec<String>, Vec<u64>)> {
    let mut troubles = Vec::new();
    if it["status"] == "behind" {
        troubles.push(format!("Behind, with {}.", library(it)));
    } else if it["copies"] == "behind" {
        troubles.push("Its synced skills are behind.".into());
    }
    let folders = Vec::from_iter(it["folders_behind"].as_array().into_iter().flatten().map(text));
    if !folders.is_empty() {
        troubles.push(format!("Sync {} again.", some_of(folders, MAX_NAMED)));
    }
    if it["edited"] == true {
        troubles.push("Has edited copies, which `sync` has kept.".into());
    }
    let withdrawn = Vec::from_iter(it["withdrawn"].as_array().into_iter().flatten().map(text));
    if !withdrawn.is_empty() {
        troubles.push(format!("Still has the withdrawn {}.", withdrawn.join(", ")));
    }
    let maybe = Vec::from_iter(it["maybe_withdrawn"].as_array().into_iter().flatten().map(text));
    if !maybe.is_empty() {
        troubles.push(format!("May have the withdrawn {}.", some_of(maybe, MAX_NAMED)));
    }
    if it["unapproved"] == true {
        troubles.push("Has skills that its lock file did not approve.".into());
    }
    if troubles.is_empty() {
        return None;
    }
    let user = text(&it["user"]).into();
    Some((vec![user, machine(it), minute(&it["last_seen"]), troubles.join(" ")], Vec::new()))
}

fn row_of_use(it: &Value) -> (Vec<String>, Vec<u64>) {
    let [skill, user] = ["skill", "user"].map(|key| text(&it[key]).to_owned());
    let version = versioned(&it["version"], &it["digest"]);
    (
        vec![skill, user, version, library(it), minute(&it["first"]), minute(&it["last"])],
        numbers(it, &["calls", "syncs", "as_dependency"]),
    )
}

fn machine(row: &Value) -> String {
    let host = text(&row["host"]);
    if row["remote"] == true { format!("through the host on {host}") } else { host.into() }
}

fn library(row: &Value) -> String {
    match row["library"].as_str() {
        None | Some(UNKNOWN) => UNKNOWN.into(),
        Some(name) => {
            format!("{name} {}", versioned(&row["library_version"], &row["library_digest"]))
        }
    }
}

fn minute(time: &Value) -> String {
    prefix(text(time), "2030-06-30T12:00".len()).replace('T', " ")
}

fn versioned(version: &Value, digest: &Value) -> String {
    let digest = digest.as_str().map_or(UNKNOWN, |it| prefix(it, SHORT_DIGEST));
    format!("{} {digest}", text(version)).trim().into()
}

fn numbers(object: &Value, keys: &[&str]) -> Vec<u64> {
    keys.iter().map(|key| object[key].as_u64().unwrap_or(0)).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
