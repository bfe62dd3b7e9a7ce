//! A skill or an agent, and what it refers to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value;

use super::agent::Agent;
use super::claim::Claim;
use crate::discover::Member;
use crate::library::content::{Content, Origin, Place, join};
use crate::library::licence;
use crate::library::plugin::{Plugin, Surroundings};
use crate::syntax::document::{Document, without};

/// What a server can be asked for by name.
pub struct Entry {
    pub name: String,
    /// Where the name was declared, unless it was derived from the folder's.
    pub declared: Option<Place>,
    pub origin: Origin,
    pub folder_name: String,
    /// `SKILL.md`, or the agent's file.
    pub main: Member,
    pub files: Vec<Member>,
    /// The identical copies that it stands for.
    pub copies: Vec<Entry>,
    pub document: Document,
    pub title: String,
    /// Whether it states no title, and so has its name for one.
    pub is_untitled: bool,
    pub description: String,
    pub tags: Vec<String>,
    pub capabilities: Vec<String>,
    pub version: Option<String>,
    pub tier: Option<String>,
    pub priority: Option<String>,
    pub license: Option<String>,
    /// What the config says its licence is.
    pub claim: Option<Claim>,
    /// `disable-model-invocation`
    pub user_only: bool,
    /// `user-invocable: false`
    pub model_only: bool,
    /// Whether clients get it from a plugin, beside the server. Only `publish` sets this.
    pub is_native: bool,
    pub around: Surroundings,
    /// The name that it chose, which differs from `name` if another has that too.
    pub own_name: String,
    /// For an agent, the skills that it is bound to.
    pub dependencies: Vec<Reference>,
    /// What the config says that its references mean.
    pub aliases: BTreeMap<String, String>,
    pub kind: Kind,
}

pub enum Kind {
    Skill { category: String, phases: Vec<Phase> },
    Agent(Agent),
}

/// A mention of a skill, by name or by folder.
pub struct Reference {
    pub name: String,
    pub place: Place,
    /// Its index among the library's skills, once it is found.
    pub target: Option<usize>,
}

pub struct Phase {
    /// Its name, which leads to a skill only if the phase has no text.
    pub reference: Reference,
    pub text: Option<PhaseText>,
}

pub enum PhaseText {
    File(Member),
    /// A section of the main file, and where its heading ends.
    Section(Range<usize>, usize),
}

impl Entry {
    /// Itself, then the copies that it stands for.
    pub fn with_copies(&self) -> impl Iterator<Item = &Entry> {
        std::iter::once(self).chain(&self.copies)
    }

    pub fn plugin(&self) -> Option<&Plugin> {
        Some(self.around.plugins.first()?)
    }

    /// Its own, or else the nearest one above it.
    pub fn licence_file(&self) -> Option<&Content> {
        let own = self.files.iter().find(|file| licence::is_file(&file.path));
        own.map(|file| &*file.content).or(self.around.licence_file.as_deref())
    }

    pub fn is_skill(&self) -> bool {
        matches!(self.kind, Kind::Skill { .. })
    }

    /// A skill's category, if it has one.
    pub fn category(&self) -> &str {
        match &self.kind {
            Kind::Skill { category, .. } => category,
            Kind::Agent(_) => "",
        }
    }

    pub fn phases(&self) -> &[Phase] {
        match &self.kind {
            Kind::Skill { phases, .. } => phases,
            Kind::Agent(_) => &[],
        }
    }

    /// The text of the main file.
    pub fn text(&self) -> &str {
        self.main.content.text().unwrap_or_default()
    }

    /// The main file, then the others.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        std::iter::once(&self.main).chain(&self.files)
    }

    /// The file with this path inside it.
    pub fn member(&self, path: &str) -> Option<&Member> {
        match self.files.binary_search_by(|file| file.path.as_str().cmp(path)) {
            Ok(at) => Some(&self.files[at]),
            Err(_) if self.main.path == path => Some(&self.main),
            Err(_) => None,
        }
    }

    /// Where one of its files lies in a copy of its layer that has no links.
    pub fn path_in_layer(&self, file: &Member) -> String {
        if file.is_shared(&self.around) {
            file.content.origin.relative.clone()
        } else if !self.is_skill() || self.around.is_one_file {
            self.origin.relative.clone()
        } else {
            join(&self.origin.relative, &file.path)
        }
    }

    /// The ranges of the text that a call without a phase returns.
    pub fn overview(&self) -> Vec<Range<usize>> {
        let sections = self.phases().iter().filter_map(|phase| match &phase.text {
            Some(PhaseText::Section(section, _)) => Some(section.clone()),
            _ => None,
        });
        without(&self.document.body, &sections.collect::<Vec<_>>())
    }

    /// Each text that is served in a form other than the one in the file.
    pub fn served_facts(&self) -> impl Iterator<Item = &str> {
        let mut facts = vec![&self.folder_name, &self.title, &self.description];
        facts.extend(self.tags.iter().chain(&self.capabilities).chain(&self.version));
        let mut values: Vec<_> = self.document.frontmatter.fields.values().collect();
        facts.extend(self.document.frontmatter.fields.keys());
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => facts.push(text),
                Value::Array(items) => values.extend(items),
                Value::Object(fields) => {
                    facts.extend(fields.keys());
                    values.extend(fields.values());
                }
                _ => {}
            }
        }
        facts.into_iter().map(String::as_str).chain([self.category()])
    }

    /// Its dependencies, and the phases that are other skills.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let phases = self.phases().iter().filter(|phase| phase.text.is_none());
        self.dependencies.iter().chain(phases.map(|phase| &phase.reference))
    }

    /// The place of a frontmatter key's value.
    pub fn at_key(&self, key: &str) -> Place {
        if self.document.frontmatter.exists() {
            return self.main.content.at(self.document.frontmatter.value_span(self.text(), key));
        }
        self.at_top()
    }

    /// The place for what concerns the whole skill: its title, or else its first line.
    pub fn at_top(&self) -> Place {
        let start = self.document.outline.title().map_or(0, |title| title.section.start);
        self.main.content.at(self.main.content.line(start).1)
    }
}

/// Some entries and all that they need, however indirectly, in order.
pub fn closure(entries: &[Entry], starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut found = BTreeSet::from_iter(starts);
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(at) = pending.pop() {
        let needed = entries[at].references().filter_map(|reference| reference.target);
        pending.extend(needed.filter(|needed| found.insert(*needed)));
    }
    found.into_iter().collect()
}
