//! `skill_search`: ranked search, literal search of the files, and the categories.

use std::collections::BTreeMap;
use std::fmt::Write;

use aho_corasick::AhoCorasick;
use serde_json::{Map, Value};
use skillbake_catalog::schema::Spec;
use skillbake_search::gist;
use skillbake_text::{one_line, shorten};

use super::ranking::rank;
use super::read;
use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::call::view::View;

/// The characters that an overview may take.
const OVERVIEW: usize = 6000;
/// The characters that a hit's description may take.
const HIT: usize = 240;
/// Twice what the ranking reads.
const MAX_QUERY_BYTES: usize = 32 << 10;

pub struct Search;

/// Drops the end of a very long query, which would cost much to scan and to record.
pub fn cut_query(arguments: &mut Map<String, Value>) {
    if let Some(Value::String(query)) = arguments.get_mut("query") {
        query.truncate(query.floor_char_boundary(MAX_QUERY_BYTES));
    }
}

impl Tool for Search {
    fn spec(&self) -> Spec<'_> {
        skillbake_catalog::tools::SEARCH
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        let (view, catalog) = (call.caller.view, call.caller.view.catalog);
        let (tag, category, limit) =
            (call.text("tag"), call.text("category"), call.integer("limit").unwrap_or(5));
        let fold = |text: &str| text.trim().to_lowercase().replace([' ', '_'], "-");
        let (wanted_tag, wanted_category) = (tag.map(fold), category.map(fold));
        let is_wanted = |skill: usize| {
            let entry = view.entry(skill);
            is_offered(view, skill)
                && wanted_category
                    .as_ref()
                    .is_none_or(|wanted| fold(catalog.str(entry.category)) == *wanted)
                && wanted_tag.as_ref().is_none_or(|wanted| {
                    catalog
                        .blob
                        .list(entry.tags)
                        .iter()
                        .any(|tag| fold(catalog.str(*tag)) == *wanted)
                })
        };
        let described =
            |skill: usize| (skill, gist(catalog.str(view.entry(skill).description), HIT));
        let mut opening = "";
        let mut closing =
            "Call skill_load with the name that fits. If none does, go on without one.".to_owned();
        let hits: Vec<_> = match call.text("query") {
            Some(query) if call.get("in_files").is_some_and(|flag| *flag == true) => {
                closing = "Call skill_read with the name and the path.".into();
                in_files(view, query, limit, is_wanted)?
            }
            Some(query) => {
                let ranking = rank(view, query);
                let best = ranking.best(limit, is_wanted);
                if !best.first().is_some_and(|skill| ranking.is_close(*skill)) {
                    opening = "No close match. ";
                    closing = "Load one only if its description plainly fits the task. Otherwise \
                        search with other words, or go on without a skill."
                        .into();
                }
                best.into_iter().map(described).collect()
            }
            None if tag.is_none() && category.is_none() => return Ok(Reply::text(overview(view))),
            None => {
                let all: Vec<_> = view.skills().filter(|skill| is_wanted(*skill)).collect();
                if all.len() > limit {
                    closing = format!(
                        "{} more match; raise `limit`, or give a `query`. {closing}",
                        all.len() - limit
                    );
                }
                all.into_iter().take(limit).map(described).collect()
            }
        };
        if hits.is_empty() {
            let loosen = if tag.or(category).is_some() {
                "Leave `tag` and `category` out, try other words"
            } else {
                "Try other words or `in_files`"
            };
            return Ok(Reply::text(format!(
                "{opening}No skill matches. {loosen}, or search with no arguments for the categories."
            )));
        }
        let lines: String =
            hits.iter().map(|(skill, line)| format!("- {}: {line}\n", view.name(*skill))).collect();
        let doubt = if opening.is_empty() { "" } else { "The nearest skills are doubtful:\n" };
        Ok(Reply::text(format!("{opening}{doubt}{lines}\n{closing}")))
    }
}

fn is_offered(view: View, skill: usize) -> bool {
    view.has_for_model(skill) && !view.is_native(skill)
}

/// For each skill, the file that holds every word most often, and its line with most of them.
fn in_files(
    view: View,
    query: &str,
    limit: usize,
    is_wanted: impl Fn(usize) -> bool,
) -> Result<Vec<(usize, String)>, Refusal> {
    let mut words: Vec<_> = query.split_whitespace().take(1000).collect();
    words.sort_by_key(|word| word.to_ascii_lowercase());
    words.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    let too_long =
        || Refusal::new("Invalid `query`: `in_files` takes up to 32 words and 1,000 bytes.");
    if words.len() > 32 || query.len() > 1000 {
        return Err(too_long());
    }
    let matcher = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(&words)
        .map_err(|_| too_long())?;
    let tally = |text: &[u8]| {
        let found = matcher.find_overlapping_iter(text);
        let (seen, count) = found.fold((0u32, 0usize), |(seen, count), found| {
            (seen | 1 << found.pattern().as_usize(), count + 1)
        });
        (seen.count_ones() as usize, count)
    };
    let catalog = view.catalog;
    let best_file = |skill: usize| {
        let own =
            read::files(view, skill).filter(|file| file.is_text.get() && file.owner.get() == skill);
        let counted = own
            .map(|file| (tally(catalog.blob.bytes(file.served)), file))
            .filter(|((distinct, _), _)| *distinct == words.len());
        counted
            .map(|((_, count), file)| (std::cmp::Reverse(count), skill, file))
            .min_by_key(|(count, ..)| *count)
    };
    let mut hits: Vec<_> =
        view.skills().filter(|skill| is_wanted(*skill)).filter_map(best_file).collect();
    hits.sort_by_key(|(count, ..)| *count);
    let lines = hits.into_iter().take(limit).filter_map(|(_, skill, file)| {
        let (line, number) = catalog
            .str(file.served)
            .lines()
            .zip(1..)
            .min_by_key(|(line, _)| std::cmp::Reverse(tally(line.as_bytes()).0))?;
        let from = line.floor_char_boundary(matcher.find(line)?.start().saturating_sub(60));
        Some((
            skill,
            format!(
                "{}:{number}: {}",
                catalog.str(file.path),
                one_line(&shorten(&line[from..], 160))
            ),
        ))
    });
    Ok(lines.collect())
}

/// The categories with their sizes, and with their skills' names if all of those fit.
fn overview(view: View) -> String {
    let mut categories: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for skill in view.skills().filter(|skill| is_offered(view, *skill)) {
        categories
            .entry(view.catalog.str(view.entry(skill).category))
            .or_default()
            .push(view.name(skill));
    }
    let names_fit =
        categories.values().flatten().map(|name| name.len() + 2).sum::<usize>() < OVERVIEW / 2;
    let mut out = "Categories:\n".to_owned();
    for (listed, (category, skills)) in categories.iter().enumerate() {
        if out.len() > OVERVIEW {
            let _ = writeln!(out, "and {} more", categories.len() - listed);
            break;
        }
        let names = if names_fit { format!(": {}", skills.join(", ")) } else { String::new() };
        let _ = writeln!(
            out,
            "{} ({}){names}",
            if category.is_empty() { "no category" } else { category },
            skills.len()
        );
    }
    let agents: Vec<_> = view
        .agents()
        .filter(|agent| view.has_for_model(*agent))
        .map(|agent| view.name(agent))
        .collect();
    if !agents.is_empty() {
        let _ = writeln!(
            out,
            "\nAgents, which skill_load also loads: {}",
            shorten(&agents.join(", "), OVERVIEW)
        );
    }
    out + "\nSearch with a `query`, a `category` or a `tag`."
}
