//! A part of the library by its names, as options and files give it.

use std::fmt;

use skillbake_catalog::teams::EVERYONE;

/// No agent's or team's name has it.
const BEFORE_TEAM: char = '+';

/// With neither an agent nor teams, it is the whole library.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Role {
    pub agent: Option<String>,
    pub teams: Vec<String>,
}

impl Role {
    pub fn is_whole(&self) -> bool {
        self.agent.is_none() && self.teams.is_empty()
    }

    /// One word, as in `+data+web` or `analyst+data`. That of an agent alone is its name.
    pub fn key(&self) -> String {
        let mut key = self.agent.clone().unwrap_or_default();
        for team in &self.teams {
            key.push(BEFORE_TEAM);
            key.push_str(team);
        }
        key
    }

    pub fn of_key(key: &str) -> Self {
        let mut names = key.split(BEFORE_TEAM).map(String::from);
        Self { agent: names.next().filter(|agent| !agent.is_empty()), teams: names.collect() }
    }

    /// Its teams but `everyone`, which adds nothing to another.
    pub fn own_teams(&self) -> impl Iterator<Item = &String> {
        self.teams.iter().filter(|team| *team != EVERYONE)
    }

    /// Whether the names show that it has all that `other` has.
    pub fn covers(&self, other: &Self) -> bool {
        if self.agent.is_some() {
            return self.agent == other.agent;
        }
        let has_its_teams = other.own_teams().all(|team| self.teams.contains(team));
        self.teams.is_empty() || (!other.teams.is_empty() && has_its_teams)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.teams.len() == 1 { "team" } else { "teams" };
        match (&self.agent, self.teams.join(" + ").as_str()) {
            (None, "") => f.write_str("whole library"),
            (None, teams) => write!(f, "{kind} {teams}"),
            (Some(agent), "") => write!(f, "agent {agent}"),
            (Some(agent), teams) => write!(f, "agent {agent} of {kind} {teams}"),
        }
    }
}
