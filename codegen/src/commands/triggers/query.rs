//! `search`: what search and the prompt hook make of one query, and why.

use std::fmt::Write;

use skillbake_search::gist;
use skillbake_search::ranking::is_slash_command;

use super::engine::{self, Engine};
use super::explain::Answer;
use crate::check::CheckedLibrary;
use crate::check::mask::Mask;
use crate::library::selection::Selection;
use crate::parse::Library;

/// The characters of a description that are shown.
const GIST: usize = 160;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("there is no agent `{name}`; {hint}")]
    UnknownAgent { name: String, hint: String },
}

/// The first `limit` hits, and what the hook would do. `agent` limits both to its skills.
pub fn search(
    checked: &CheckedLibrary,
    query: &str,
    agent: Option<&str>,
    limit: usize,
) -> Result<String, Error> {
    let library = &checked.library;
    // The library may have failed the check for a secret, or for text that a terminal acts on.
    let mask = Mask::of_library(library, &Selection::default());
    let engine = Engine::of(checked)?;
    let scope = match agent {
        None => None,
        Some(name) => match engine.catalog.resolve(name) {
            Some(entry) if !library.entries[entry].is_skill() => Some(library.closure(entry)),
            _ => {
                let hint = mask.printable(&agents(library, name));
                return Err(Error::UnknownAgent { name: mask.printable(name), hint });
            }
        },
    };
    let answer = engine.ask(query, scope.as_deref())?;
    let mut text = String::new();
    for (skill, place) in answer.hits.iter().take(limit).zip(1..) {
        let about = gist(&mask.printable(&library.entries[*skill].description), GIST);
        let _ = writeln!(text, "{place}. {}: {about}", mask.printable(answer.name(*skill)));
        let _ = writeln!(text, "   {}", mask.printable(&answer.why(*skill)));
    }
    if !answer.hits.is_empty() {
        text.push('\n');
    }
    let _ = writeln!(text, "search: {}", mask.printable(&of_search(&answer)));
    let _ = writeln!(text, "hook: {}", mask.printable(&of_hook(&answer)));
    Ok(text)
}

fn agents(library: &Library, asked: &str) -> String {
    let names = library.agents().iter().map(|agent| agent.name.as_str());
    let near = skillbake_catalog::names::suggestion(asked, names);
    match library.agents().first() {
        None => "this library has none".into(),
        Some(first) => near.unwrap_or(format!("name one such as `{}`", first.name)),
    }
}

fn of_search(answer: &Answer<'_>) -> String {
    match answer.hits.first() {
        Some(best) if answer.ranking.is_close(*best) => {
            format!("`{}` is a close match", answer.name(*best))
        }
        _ => "says `No close match`".into(),
    }
}

fn of_hook(answer: &Answer<'_>) -> String {
    if is_slash_command(answer.query) {
        return "silent, since the prompt is a slash command".into();
    }
    let Some(&best) = answer.suggested.first().or(answer.hits.first()) else {
        return "silent, since no skill matches".into();
    };
    let reason = format!("`{}` has {}", answer.name(best), answer.confidence(best));
    if !answer.suggested.is_empty() {
        return format!("names {}, since {reason}", answer.suggested_names());
    }
    let unknown = answer.unknown_words();
    if unknown.is_empty() {
        return format!("silent, since {reason}");
    }
    format!("silent, since {reason}; no skill has the words {}", unknown.join(", "))
}
