//! The part of the library that a caller may see. Every route to an entry goes through here.

use skillbake_tables::catalog::{Catalog, File, Scope, Skill};
use skillbake_tables::names;

#[derive(Clone, Copy)]
pub struct View {
    pub catalog: &'static Catalog,
    /// The agent that it is limited to, as an entry.
    pub agent: Option<usize>,
}

impl View {
    pub fn whole(catalog: &'static Catalog) -> Self {
        Self { catalog, agent: None }
    }

    pub fn of_agent(catalog: &'static Catalog, name: &str) -> Result<Self, String> {
        let whole = Self::whole(catalog);
        let agent = catalog.find(name).filter(|entry| catalog.agent(*entry).is_some()).ok_or_else(|| {
            let agents: Vec<_> = whole.agents().map(|entry| whole.name(entry)).collect();
            match agents.is_empty() {
                true => format!("there is no agent `{name}`: this library has none; name their folder as `agents` in skillbake.toml, and build again"),
                false => format!("there is no agent `{name}`; the agents are {}", agents.join(", ")),
            }
        })?;
        Ok(Self { catalog, agent: Some(agent) })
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

    /// The entry with this name, which may be written `plugin:name`.
    pub fn find(self, name: &str) -> Option<usize> {
        self.catalog.find(name.rsplit(':').next()?).filter(|entry| self.has(*entry))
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

    /// The words for a name that leads a model nowhere.
    pub fn unknown<'n>(
        self,
        kind: &str,
        name: &str,
        others: impl Iterator<Item = &'n str>,
    ) -> String {
        if self.find(name).is_some() {
            return format!("`{name}` is for the user to invoke, as a prompt; no tool reaches it");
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
