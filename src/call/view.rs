//! A caller, and the part of the library that they may see. Every route to an entry goes through here.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use skillbake_catalog::{Catalog, File, Scope, Skill, names};
use skillbake_text::shorten;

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
}

#[derive(Clone, Copy)]
pub struct View {
    pub catalog: &'static Catalog,
    /// The agent that it is limited to, as an entry.
    pub agent: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum UnknownAgent {
    #[error(
        "there is no agent `{name}`: this library has none; name their folder as `agents` in skillbake.toml, and build again"
    )]
    NoneAtAll { name: String },
    #[error("there is no agent `{name}`; the agents are {}", known.join(", "))]
    NotAmong { name: String, known: Vec<&'static str> },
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
        Self { catalog, agent: None }
    }

    pub fn of_agent(catalog: &'static Catalog, name: &str) -> Result<Self, UnknownAgent> {
        let whole = Self::whole(catalog);
        if let Some(entry) = whole.find(name)
            && catalog.agent(entry).is_some()
        {
            return Ok(Self { catalog, agent: Some(entry) });
        }
        let known: Vec<_> = whole.agents().map(|entry| whole.name(entry)).collect();
        if known.is_empty() {
            return Err(UnknownAgent::NoneAtAll { name: name.into() });
        }
        Err(UnknownAgent::NotAmong { name: name.into(), known })
    }

    /// 0 for the whole library, and from 1 for the agents.
    pub fn number(self) -> usize {
        self.agent.map_or(0, |entry| entry + 1 - self.catalog.skills().len())
    }

    pub fn scope(self) -> &'static Scope {
        self.agent
            .and_then(|entry| self.catalog.agent(entry))
            .map_or(&self.catalog.root().scope, |agent| &agent.scope)
    }

    pub fn has(self, entry: usize) -> bool {
        let members = self.catalog.blob.list(self.scope().members);
        self.agent.is_none() || members.binary_search_by_key(&entry, |member| member.get()).is_ok()
    }

    /// Whether a tool may reach an entry.
    pub fn has_for_model(self, entry: usize) -> bool {
        self.has(entry) && !self.entry(entry).user_only.get()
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
        self.catalog.indexes(self.scope().members)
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
        let entries = self
            .catalog
            .indexes(self.scope().all_tools)
            .map(|entry| -> &'n str { self.name(entry) });
        let near = names::suggestion(name, entries.chain(others));
        format!(
            "there is no {kind} `{name}`; {}",
            near.unwrap_or("skill_search finds a skill by its topic".into())
        )
    }
}

/// A caller's text, short and without secrets, so that it can be repeated.
pub fn quotable(catalog: &Catalog, text: &str) -> String {
    let redacted = skillbake_secrets::redact(text, &catalog.scanner().scan(text.as_bytes()));
    shorten(&redacted, 200).into()
}
