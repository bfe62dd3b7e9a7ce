//! A caller, and the part of the library that they may see. Every route to an entry goes through here.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use skillbake_catalog::blob::{Int, List};
use skillbake_catalog::teams::{EVERYONE, TeamSet};
use skillbake_catalog::{Catalog, File, Scope, Skill, names};
use skillbake_text::shorten;

use super::role::Role;
use crate::clients::Habits;

/// How many plugins a refusal names that have a skill of one name.
const MAX_CHOICES: usize = 20;

/// Who asks, and what they may see.
#[derive(Clone)]
pub struct Caller {
    pub view: View,
    pub user: Arc<str>,
    pub client: Arc<str>,
    /// Set if they are across a network, where this machine's paths mean nothing.
    pub remote: Option<Arc<dyn Remote>>,
    /// Whether what they see depends on who they are.
    pub private: bool,
}

/// What a reply needs from the transport that takes it across a network.
pub trait Remote: Send + Sync {
    /// An address from which this caller can download a skill's files, with no other credential.
    fn archive_url(&self, caller: &Caller, skill: usize) -> String;

    /// A short text that the transport replaces with this file's content, as it sends the reply.
    fn defer(&self, file: &File) -> String;

    /// The issuer's id of the caller, if they have signed in.
    fn subject(&self) -> Option<&str>;
}

#[derive(Clone, Copy)]
pub struct View {
    pub catalog: &'static Catalog,
    /// The agent that it is limited to, as an entry.
    pub agent: Option<usize>,
    /// The teams that it is limited to, if any.
    pub teams: TeamSet,
}

#[derive(Debug, thiserror::Error)]
pub enum UnknownRole {
    #[error(
        "there is no agent `{name}`: this library has none; name their folder as `agents` in skillbake.toml, and build again"
    )]
    NoAgents { name: String },
    #[error("there is no agent `{name}`; the agents are {}", known.join(", "))]
    Agent { name: String, known: Vec<&'static str> },
    #[error(
        "there is no agent `{name}` for {teams}; leave the teams out, or add it to a team's `skills`"
    )]
    AgentOfTeams { name: String, teams: Role },
    #[error("there is no team `{name}`; {hint}")]
    Team { name: String, hint: String },
}

impl Caller {
    /// The user who started this process.
    pub fn local(view: View) -> Self {
        let mut named = ["SKILLBAKE_USER", "USER", "USERNAME", "LOGNAME"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok());
        let user = named.find(|user| !user.is_empty()).unwrap_or("unknown".into());
        Self { view, user: user.into(), client: "unknown".into(), remote: None, private: false }
    }

    pub fn habits(&self) -> Habits {
        Habits::of(&self.client)
    }
}

impl View {
    pub fn whole(catalog: &'static Catalog) -> Self {
        Self { catalog, agent: None, teams: TeamSet::default() }
    }

    /// All that the role's teams get, or of that only what its agent has.
    pub fn of(catalog: &'static Catalog, role: &Role) -> Result<Self, UnknownRole> {
        let mut view = Self::whole(catalog);
        for name in &role.teams {
            let known = catalog.teams();
            let Ok(team) = known.binary_search_by_key(&name.as_str(), |it| catalog.str(it.name))
            else {
                let known = Vec::from_iter(known.iter().map(|team| catalog.str(team.name)));
                let hint = names::team_hint(name, &known);
                return Err(UnknownRole::Team { name: name.clone(), hint });
            };
            // One part of the library has one view, whether or not `everyone` is named with it.
            if name != EVERYONE || role.own_teams().next().is_none() {
                view.teams = view.teams.with(team);
            }
        }
        if let Some(name) = &role.agent {
            view.agent = Some(view.find_agent(name)?);
        }
        Ok(view)
    }

    /// The names from which [`View::of`] gives this view, with the teams in order.
    pub fn role(self) -> Role {
        Role {
            agent: self.agent.map(|agent| self.name(agent).into()),
            teams: self.team_names().map(String::from).collect(),
        }
    }

    pub fn team_names(self) -> impl Iterator<Item = &'static str> {
        self.teams.iter().map(move |team| self.catalog.str(self.catalog.teams()[team].name))
    }

    pub fn is_whole(self) -> bool {
        self.agent.is_none() && self.teams.is_empty()
    }

    /// The scope that the compiler made of exactly this view, and its number: 0 for the whole
    /// library, then the agents, then the teams. Several teams together have none.
    pub fn compiled(self) -> Option<(usize, &'static Scope)> {
        let catalog = self.catalog;
        if let Some(entry) = self.agent {
            return Some((1 + entry - catalog.skills().len(), &catalog.agent(entry)?.scope));
        }
        if self.teams.is_empty() {
            return Some((0, &catalog.root().scope));
        }
        let team = self.teams.only()?;
        Some((1 + catalog.agents().len() + team, &catalog.teams()[team].scope))
    }

    pub fn has(self, entry: usize) -> bool {
        let catalog = self.catalog;
        // A team that has an agent has all its skills.
        if let Some(agent) = self.agent.and_then(|agent| catalog.agent(agent)) {
            let members = catalog.blob.list(agent.scope.members);
            return members.binary_search_by_key(&entry, |member| member.get()).is_ok();
        }
        if self.teams.is_empty() {
            return true;
        }
        let teams_of = catalog.blob.list(catalog.root().teams_of);
        teams_of.get(entry).is_some_and(|teams| teams.meets(self.teams))
    }

    /// Whether a tool may reach an entry.
    pub fn has_for_model(self, entry: usize) -> bool {
        self.has(entry) && !self.entry(entry).user_only.get()
    }

    /// Whether lists and searches leave an entry out, since the client has it as a skill of its own.
    pub fn is_native(self, entry: usize) -> bool {
        self.entry(entry).is_native.get()
    }

    /// The entry with this name, which may be written `plugin:name`, or as the skill writes it.
    pub fn find(self, name: &str) -> Option<usize> {
        self.catalog.resolve(name).filter(|entry| self.has(*entry))
    }

    pub fn find_for_model(self, name: &str) -> Option<usize> {
        self.find(name).filter(|entry| !self.entry(*entry).user_only.get())
    }

    pub fn entry(self, entry: usize) -> &'static Skill {
        &self.catalog.entries()[entry]
    }

    pub fn name(self, entry: usize) -> &'static str {
        self.catalog.str(self.entry(entry).name)
    }

    /// Its skills, then its agents.
    pub fn entries(self) -> impl Iterator<Item = usize> {
        self.listed(|scope| scope.members)
    }

    /// The entries that `per-skill` lists as tools.
    pub fn all_tools(self) -> impl Iterator<Item = usize> {
        self.listed(|scope| scope.all_tools)
    }

    pub fn skills(self) -> impl Iterator<Item = usize> {
        self.entries().take_while(move |entry| *entry < self.catalog.skills().len())
    }

    pub fn agents(self) -> impl Iterator<Item = usize> {
        (self.catalog.skills().len()..self.catalog.entries().len())
            .filter(move |entry| self.has(*entry))
    }

    /// An entry's files, less those of a skill inside it that is out of view.
    pub fn files(self, entry: usize) -> impl Iterator<Item = &'static File> + Clone {
        self.catalog
            .blob
            .list(self.entry(entry).files)
            .iter()
            .filter(move |file| self.has(file.owner.get()))
    }

    /// The skill that a `skill://` URI names, and the path inside it.
    pub fn split_uri(self, uri: &str) -> Option<(usize, String)> {
        let rest = uri.strip_prefix("skill://")?;
        let (name, path) = rest.split_once('/').unwrap_or((rest, ""));
        let skill = self.find(name).filter(|entry| self.catalog.agent(*entry).is_none())?;
        Some((skill, percent_decode_str(path).decode_utf8().ok()?.into()))
    }

    /// The skill and the file that a `skill://` URI names.
    pub fn locate(self, uri: &str) -> Option<(usize, &'static File)> {
        let (skill, path) = self.split_uri(uri)?;
        Some((skill, self.files(skill).find(|file| self.catalog.str(file.path) == path)?))
    }

    /// The message for a name that finds no skill, agent or tool, with the nearest names.
    pub fn unknown<'n>(
        self,
        kind: &str,
        name: &str,
        others: impl Iterator<Item = &'n str>,
    ) -> String {
        match self.find(name) {
            Some(entry) if kind == "prompt" && self.entry(entry).model_only.get() => {
                return format!("`{name}` is for the model to load, and is no prompt");
            }
            Some(_) => {
                return format!(
                    "`{name}` is for the user to invoke, as a prompt; no tool reaches it"
                );
            }
            None => {}
        }
        if let Some(notice) = self.catalog.withdrawal_notice(name) {
            return notice;
        }
        let ending = names::qualified("", name.split_once(':').map_or(name, |(_, inside)| inside));
        let is_offered = |entry: usize| {
            if kind == "prompt" { self.has(entry) } else { self.has_for_model(entry) }
        };
        let in_plugins = self
            .catalog
            .aliases()
            .filter(|(alias, entry)| alias.ends_with(&ending) && is_offered(*entry));
        let choices: Vec<_> = in_plugins.map(|(alias, _)| alias).take(MAX_CHOICES).collect();
        if !choices.is_empty() {
            return format!(
                "`{name}` names no one {kind}; did you mean `{}`?",
                choices.join("` or `")
            );
        }
        let entries = self.all_tools().map(|entry| -> &'n str { self.name(entry) });
        let near = names::suggestion(name, entries.chain(others));
        format!(
            "there is no {kind} `{name}`; {}",
            near.unwrap_or("skill_search finds a skill by its topic".into())
        )
    }

    /// One of a scope's lists. That of several teams is the library's, less what they lack.
    fn listed(self, list: fn(&Scope) -> List<Int>) -> impl Iterator<Item = usize> {
        let compiled = self.compiled();
        let scope = compiled.map_or(&self.catalog.root().scope, |(_, scope)| scope);
        let is_exact = compiled.is_some();
        self.catalog.indexes(list(scope)).filter(move |entry| is_exact || self.has(*entry))
    }

    fn find_agent(self, name: &str) -> Result<usize, UnknownRole> {
        if let Some(entry) = self.find(name)
            && self.catalog.agent(entry).is_some()
        {
            return Ok(entry);
        }
        let name = name.to_owned();
        let known: Vec<_> = self.agents().map(|entry| self.name(entry)).collect();
        Err(if !self.teams.is_empty() {
            UnknownRole::AgentOfTeams { name, teams: self.role() }
        } else if known.is_empty() {
            UnknownRole::NoAgents { name }
        } else {
            UnknownRole::Agent { name, known }
        })
    }
}

/// A caller's text, short and without secrets, so that it can be repeated.
pub fn quotable(catalog: &Catalog, text: &str) -> String {
    let redacted = skillbake_secrets::redact(text, &catalog.scanner().scan(text.as_bytes()));
    shorten(&redacted, 200).into()
}
