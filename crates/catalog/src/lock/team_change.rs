//! Which teams gain or lose a skill between two locks.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use skillbake_text::some_of;

use super::content::Lock;

/// A sentence gives so many names, and counts the rest.
const NAMED: usize = 8;

/// One change, and the teams that it happens to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TeamChange {
    /// In order.
    pub teams: Vec<String>,
    /// `added`, `removed` or `changed`.
    pub change: &'static str,
    /// The skills and agents that each of them gains.
    pub gains: Vec<String>,
    /// Those that each of them loses.
    pub loses: Vec<String>,
}

impl Lock {
    /// How the teams differ from those of `old`. Teams that fare alike are told together.
    pub fn team_changes(&self, old: &Self) -> Vec<TeamChange> {
        let mut found: Vec<TeamChange> = Vec::new();
        for team in BTreeSet::from_iter(old.teams.keys().chain(self.teams.keys())) {
            let (had, has) = (old.members(team), self.members(team));
            let change = match (old.teams.contains_key(team), self.teams.contains_key(team)) {
                (false, _) => "added",
                (_, false) => "removed",
                _ if had == has => continue,
                _ => "changed",
            };
            let gains = Vec::from_iter(has.difference(&had).map(|name| (*name).to_owned()));
            let loses = Vec::from_iter(had.difference(&has).map(|name| (*name).to_owned()));
            let is_alike = |it: &&mut TeamChange| {
                it.change == change && it.gains == gains && it.loses == loses
            };
            match found.iter_mut().find(is_alike) {
                Some(alike) => alike.teams.push(team.clone()),
                None => found.push(TeamChange { teams: vec![team.clone()], change, gains, loses }),
            }
        }
        found
    }
}

impl TeamChange {
    /// The teams, in a few words.
    pub fn who(&self) -> String {
        let kind = if self.teams.len() == 1 { "team" } else { "teams" };
        format!("{kind} {}", some_of(&self.teams, NAMED))
    }

    /// What happens to each of them, a short phrase for each kind of change.
    pub fn what(&self) -> Vec<String> {
        let mut phrases = Vec::new();
        if self.change != "changed" {
            phrases.push(self.change.to_owned());
        }
        for (verb, names) in [("gained", &self.gains), ("lost", &self.loses)] {
            if !names.is_empty() {
                phrases.push(format!("{verb} {}", some_of(names, NAMED)));
            }
        }
        phrases
    }
}

impl fmt::Display for TeamChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.who(), self.what().join("; "))
    }
}
