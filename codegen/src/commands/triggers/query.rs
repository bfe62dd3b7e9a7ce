//! `search`: what search and the prompt hook make of one query, and why.

use std::collections::BTreeSet;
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
    #[error("there is no team `{name}`; {hint}")]
    UnknownTeam { name: String, hint: String },
    #[error("the agent `{0}` is in none of these teams; leave --team out")]
    AgentOutsideTeams(String),
}

/// The first `limit` hits, and what the hook would do. `agent` and `teams` limit both to their skills.
pub fn search(
    checked: &CheckedLibrary,
    query: &str,
    agent: Option<&str>,
    teams: &[String],
    limit: usize,
) -> Result<String, Error> {
    let library = &checked.library;
    // The library may have failed the check for a secret, or for text that a terminal acts on.
    let mask = Mask::of_library(library, &Selection::default());
    let engine = Engine::of(checked)?;
    let of_teams = members(library, teams, &mask)?;
    let scope = match agent {
        None => of_teams,
        Some(name) => match engine.catalog.resolve(name) {
            Some(entry) if !library.entries[entry].is_skill() => {
                if of_teams.is_some_and(|members| !members.contains(&entry)) {
                    return Err(Error::AgentOutsideTeams(mask.printable(name)));
                }
                Some(library.closure(entry))
            }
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

/// The entries of these teams in order, unless none is named.
fn members(
    library: &Library,
    teams: &[String],
    mask: &Mask<'_>,
) -> Result<Option<Vec<usize>>, Error> {
    let mut members = BTreeSet::<usize>::new();
    for name in teams {
        let Some(team) = library.teams.iter().find(|team| team.name == *name) else {
            let known = Vec::from_iter(library.teams.iter().map(|team| team.name.as_str()));
            let hint = mask.printable(&skillbake_catalog::names::team_hint(name, &known));
            return Err(Error::UnknownTeam { name: mask.printable(name), hint });
        };
        members.extend(&team.members);
    }
    Ok(if teams.is_empty() { None } else { Some(Vec::from_iter(members)) })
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
