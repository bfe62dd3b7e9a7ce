//! The facts of a skill or an agent, each taken from the first place that states it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;
use skillbake_text::{one_line, shorten};

use super::agent::Agent;
use super::licence::Claim;
use super::outside::Outside;
use crate::discover::{Folder, Member};
use crate::library::content::{Content, Origin, Place};
use crate::library::flag;
use crate::library::plugin::{Plugin, Surroundings};
use crate::syntax::document::{Document, without};
use crate::syntax::{markdown, yaml};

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
    pub around: Surroundings,
    /// The name that it had before a clash was settled.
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
    pub fn skill(folder: Folder, document: Document, outside: Outside<'_>) -> Self {
        let content = &folder.main.content;
        // A command's folder says only that it is one.
        let mut parents = folder
            .origin
            .relative
            .rsplit('/')
            .skip(1)
            .filter(|parent| !folder.around.is_one_file || *parent != "commands");
        let category = first(vec![
            outside.config.and_then(|(facts, _)| facts.category.clone()),
            document.frontmatter.text(content.text().unwrap_or_default(), "category"),
            outside.registry.and_then(|(entry, _)| entry.facts.category.clone()),
            parents
                .find(|parent| *parent != "skills")
                .map(|parent| parent.trim_start_matches('.').into()),
        ]);
        let kind = Kind::Skill {
            category: one_line(&category.unwrap_or_default()),
            phases: phases(content, &document, &folder.files),
        };
        let dependencies = dependencies(content, &document, outside);
        Self::new(folder, document, outside, dependencies, kind)
    }

    pub fn agent(file: Folder, document: Document, outside: Outside<'_>) -> Self {
        let content = &file.main.content;
        let mut skills = dependencies(content, &document, outside);
        for key in ["skills", "skillNames", "skill_names"] {
            skills.extend(references(content, &document, key));
        }
        let kind =
            Kind::Agent(Agent::of(&document.frontmatter, content.text().unwrap_or_default()));
        Self::new(file, document, outside, skills, kind)
    }

    fn new(
        folder: Folder,
        document: Document,
        outside: Outside<'_>,
        dependencies: Vec<Reference>,
        kind: Kind,
    ) -> Self {
        let Folder { origin, name: folder_name, main, mut files, around } = folder;
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|later, first| later.path == first.path);
        let content = &main.content;
        let text = content.text().unwrap_or_default();
        let Document { frontmatter, header, outline, .. } = &document;
        let config = outside.config.map(|(facts, _)| facts);
        let listed = outside.registry.map(|(entry, _)| &entry.facts);
        let from_header = |key| header.as_ref()?.value(key).map(str::to_owned);
        let lead = |name| outline.section(name).map_or("", |heading| &text[heading.lead.clone()]);

        let from_config = outside.config.and_then(|(facts, file)| {
            facts.name.as_ref().map(|name| (name.get_ref().clone(), file.at(name.span())))
        });
        let from_frontmatter =
            frontmatter.top_text(text, "name").filter(|name| crate::library::name::is_valid(name));
        let declared = from_config.or_else(|| {
            Some((from_frontmatter?, content.at(frontmatter.value_span(text, "name"))))
        });
        let (name, declared) = declared.map_or_else(
            || (crate::library::name::slug(&folder_name), None),
            |(name, at)| (name, Some(at)),
        );

        let description = first(vec![
            config.and_then(|facts| facts.description.clone()),
            frontmatter.top_text(text, "description"),
            listed.and_then(|facts| facts.description.clone()),
            outline.expertise.clone(),
            from_header("WHAT"),
            // A command needs no frontmatter.
            if around.is_one_file { first_line(text, &document) } else { None },
        ]);
        let title = first(vec![
            outline.title().map(|heading| heading.text.clone()),
            listed.and_then(|facts| facts.name.clone()),
            frontmatter.top_text(text, "name"),
        ]);
        let tags = distinct([
            frontmatter.list("tags"),
            markdown::tags(lead("tags")),
            listed.and_then(|facts| facts.tags.clone()).unwrap_or_default(),
            config.map(|facts| facts.tags.clone()).unwrap_or_default(),
        ]);
        let capabilities = distinct([
            markdown::list_items(lead("capabilities")),
            listed.and_then(|facts| facts.capabilities.clone()).unwrap_or_default(),
        ]);
        let listed_version =
            listed.and_then(|facts| facts.version.as_ref()).filter(|version| !version.is_null());
        let listed_version =
            listed_version.map(|v| v.as_str().map_or_else(|| v.to_string(), str::to_owned));
        let user_only = frontmatter.flag("disable-model-invocation") == Some(true)
            || forbids_implicit_use(&files);

        Self {
            is_untitled: title.is_none(),
            title: one_line(&title.unwrap_or_else(|| name.clone())),
            description: description.unwrap_or_default().trim().to_owned(),
            version: frontmatter.text(text, "version").or(listed_version),
            tier: frontmatter.text(text, "tier"),
            priority: frontmatter.text(text, "priority"),
            user_only,
            model_only: frontmatter.flag("user-invocable") == Some(false),
            own_name: name.clone(),
            around,
            dependencies,
            aliases: config.map(|facts| facts.aliases.clone()).unwrap_or_default(),
            kind,
            copies: Vec::new(),
            name,
            declared,
            tags,
            capabilities,
            license: None,
            claim: Claim::of_table(outside),
            origin,
            folder_name,
            main,
            files,
            document,
        }
    }

    pub fn plugin(&self) -> Option<&Plugin> {
        Some(self.around.plugins.first()?)
    }

    /// Its own, or else the nearest one above it.
    pub fn licence_file(&self) -> Option<&Content> {
        let own = self.files.iter().find(|file| crate::library::licence::is_file(&file.path));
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
            crate::library::content::join(&self.origin.relative, &file.path)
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

/// Codex's way of saying that only the user may invoke a skill.
fn forbids_implicit_use(files: &[Member]) -> bool {
    let file = files.iter().find(|file| file.path == "agents/openai.yaml");
    let settings = file.and_then(|file| yaml::parse(file.content.text()?).ok());
    settings.is_some_and(|it| flag::of(&it["policy"]["allow_implicit_invocation"]) == Some(false))
}

/// The references in a frontmatter list.
fn references(content: &Arc<Content>, document: &Document, key: &str) -> Vec<Reference> {
    let text = content.text().unwrap_or_default();
    let names = distinct([document.frontmatter.list(key)]);
    let spans = document.frontmatter.item_spans(text, key, &names);
    let reference = |(name, span)| Reference { name, place: content.at(span), target: None };
    names.into_iter().zip(spans).map(reference).collect()
}

fn dependencies(
    content: &Arc<Content>,
    document: &Document,
    outside: Outside<'_>,
) -> Vec<Reference> {
    let mut all = references(content, document, "depends-on");
    let mut add =
        |name: &String, place| all.push(Reference { name: name.clone(), place, target: None });
    if let Some((entry, file)) = outside.registry
        && let Some(path) = entry.facts.dependency.as_ref().filter(|path| !path.is_empty())
    {
        add(path, file.at(entry.dependency_span.clone()));
    }
    if let Some((facts, file)) = outside.config {
        for name in &facts.depends_on {
            add(name.get_ref(), file.at(name.span()));
        }
    }
    all
}

/// Under `metadata`, or as a count, the key is some other tool's.
pub fn declares_phases(document: &Document) -> bool {
    let phases = document.frontmatter.fields.get("phases");
    phases.is_some_and(|value| value.is_array() || value.is_string())
}

fn phases(content: &Arc<Content>, document: &Document, files: &[Member]) -> Vec<Phase> {
    if !declares_phases(document) {
        return Vec::new();
    }
    let phase = |reference: Reference| {
        let name = &reference.name;
        let file =
            files.iter().find(|file| file.path.eq_ignore_ascii_case(&format!("phases/{name}.md")));
        let section = || {
            document
                .outline
                .section(name)
                .or_else(|| document.outline.section(&format!("{name} phase")))
        };
        let text = match file {
            Some(file) => Some(PhaseText::File(file.clone())),
            None => section().map(|heading| {
                // A Quality Gate that follows a phase at its level is that phase's.
                let next = document
                    .outline
                    .headings
                    .iter()
                    .find(|next| next.section.start == heading.section.end);
                let gate = next
                    .filter(|next| next.level == heading.level && markdown::is_gate(&next.text));
                PhaseText::Section(
                    heading.section.start..gate.unwrap_or(heading).section.end,
                    heading.lead.start,
                )
            }),
        };
        Phase { reference, text }
    };
    references(content, document, "phases").into_iter().map(phase).collect()
}

fn first_line(text: &str, document: &Document) -> Option<String> {
    let lines = document.body_text(text).flat_map(str::lines);
    let line =
        lines.map(|line| line.trim_start_matches(['#', ' '])).find(|line| !line.is_empty())?;
    Some(shorten(line, 200).into())
}

/// The first candidate that says something.
fn first(candidates: Vec<Option<String>>) -> Option<String> {
    candidates.into_iter().flatten().find(|text| !text.trim().is_empty())
}

/// The items of all lists in order, each once whatever its case.
fn distinct<const N: usize>(lists: [Vec<String>; N]) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let items = lists.iter().flatten().map(|item| one_line(item));
    items.filter(|item| !item.is_empty() && seen.insert(item.to_lowercase())).collect()
}
