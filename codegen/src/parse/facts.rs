//! Makes an entry, taking each fact from the first place that states it.

use std::sync::Arc;

use serde_json::Value;
use skillbake_text::{one_line, shorten};

use super::agent::Agent;
use super::claim::Claim;
use super::entry::{Entry, Kind, Phase, Reference};
use super::outside::Outside;
use super::phases;
use crate::discover::{Folder, Member};
use crate::library::content::{Content, Place};
use crate::library::{flag, name};
use crate::syntax::document::Document;
use crate::syntax::{markdown, yaml};

pub fn skill(folder: Folder, document: Document, outside: Outside<'_>) -> Entry {
    let content = &folder.main.content;
    let category = first(vec![
        outside.config.and_then(|(facts, _)| facts.category.clone()),
        document.frontmatter.text(content.text().unwrap_or_default(), "category"),
        outside.registry.and_then(|(entry, _)| entry.facts.category.clone()),
        category_by_path(&folder),
    ]);
    let mut phases = Vec::new();
    if phases::are_declared(&document) {
        for reference in references(content, &document, "phases") {
            let text = phases::text(&reference.name, &document, &folder.files);
            phases.push(Phase { reference, text });
        }
    }
    let kind = Kind::Skill { category: one_line(&category.unwrap_or_default()), phases };
    let dependencies = dependencies(content, &document, outside);
    entry(folder, document, outside, dependencies, kind)
}

pub fn agent(file: Folder, document: Document, outside: Outside<'_>) -> Entry {
    let content = &file.main.content;
    let mut skills = dependencies(content, &document, outside);
    for key in ["skills", "skillNames", "skill_names"] {
        skills.extend(references(content, &document, key));
    }
    let kind = Kind::Agent(Agent::of(&document.frontmatter, content.text().unwrap_or_default()));
    entry(file, document, outside, skills, kind)
}

fn entry(
    folder: Folder,
    document: Document,
    outside: Outside<'_>,
    dependencies: Vec<Reference>,
    kind: Kind,
) -> Entry {
    let Folder { origin, name: folder_name, main, mut files, around } = folder;
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|later, first| later.path == first.path);
    let text = main.content.text().unwrap_or_default();
    let Document { frontmatter, header, outline, .. } = &document;
    let config = outside.config.map(|(facts, _)| facts);
    let listed = outside.registry.map(|(entry, _)| &entry.facts);
    let from_header = |key| header.as_ref()?.value(key).map(str::to_owned);
    let lead = |name| outline.section(name).map_or("", |heading| &text[heading.lead.clone()]);

    let (name, declared) = match declared_name(&main.content, &document, outside) {
        Some((name, place)) => (name, Some(place)),
        None => (name::slug(&folder_name), None),
    };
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
    let listed_version = match listed.and_then(|facts| facts.version.as_ref()) {
        None | Some(Value::Null) => None,
        Some(Value::String(version)) => Some(version.clone()),
        Some(other) => Some(other.to_string()),
    };
    let user_only =
        frontmatter.flag("disable-model-invocation") == Some(true) || forbids_implicit_use(&files);

    Entry {
        is_untitled: title.is_none(),
        title: one_line(&title.unwrap_or_else(|| name.clone())),
        description: description.unwrap_or_default().trim().to_owned(),
        version: frontmatter.text(text, "version").or(listed_version),
        tier: frontmatter.text(text, "tier"),
        priority: frontmatter.text(text, "priority"),
        user_only,
        is_native: false,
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

/// The config's name for an entry, or else a valid one in its frontmatter, and where that stands.
fn declared_name(
    content: &Arc<Content>,
    document: &Document,
    outside: Outside<'_>,
) -> Option<(String, Place)> {
    if let Some((facts, file)) = outside.config
        && let Some(name) = &facts.name
    {
        return Some((name.get_ref().clone(), file.at(name.span())));
    }
    let text = content.text().unwrap_or_default();
    let written = document.frontmatter.top_text(text, "name")?;
    if !name::is_valid(&written) {
        return None;
    }
    Some((written, content.at(document.frontmatter.value_span(text, "name"))))
}

/// The nearest folder above a skill that says more than what kind of thing it holds.
fn category_by_path(folder: &Folder) -> Option<String> {
    let names_a_kind =
        |parent: &str| parent == "skills" || (folder.around.is_one_file && parent == "commands");
    let mut parents = folder.origin.relative.rsplit('/').skip(1);
    let parent = parents.find(|parent| !names_a_kind(parent))?;
    Some(parent.trim_start_matches('.').into())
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
