//! Works out the mechanical repairs of each skill, as edits that leave every other byte alone.

use std::ops::Range;
use std::path::PathBuf;

use skillbake_text::decode;

use super::header::{self, Values};
use crate::check::Outcome;
use crate::check::mask::Mask;
use crate::config::retired;
use crate::library::calendar::BadEpoch;
use crate::library::content::{Content, Origin};
use crate::library::rule::Rule;
use crate::library::selection::Selection;
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::render::served::flow;
use crate::syntax::document::Document;
use crate::syntax::header::Header;
use crate::syntax::markdown;

/// The repair of one file.
#[derive(Clone)]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// Its path, fit to be printed.
    pub shown: String,
    /// The bytes that were read.
    pub before: Vec<u8>,
    /// The bytes to write.
    pub after: Vec<u8>,
    /// A unified diff, without secrets.
    pub diff: String,
    /// What was done, such as `header`.
    pub done: Vec<&'static str>,
    /// The header's keys whose value the skill does not give.
    pub gaps: Vec<&'static str>,
}

/// A replacement in a file's text, as the parsers see it.
type Edit = (Range<usize>, String);

/// The repairs of every skill that is the author's to edit.
pub fn fixes(outcome: &Outcome) -> Result<Vec<Change>, BadEpoch> {
    let library = &outcome.library;
    let mask = Mask::of_library(library, &Selection::default());
    let config = library.setup.config_file.as_ref();
    let mut changes = Vec::from_iter(config.and_then(|file| fix_config(file, &mask)));
    let mut seen = std::collections::HashSet::new();
    for skill in &library.entries {
        // Copies are repaired alike, so that they stay one skill.
        let files = skill.with_copies().map(|skill| &skill.main.content.origin);
        let own: Vec<_> =
            files.filter(|file| !is_vendored(library, file) && seen.insert(&file.disk)).collect();
        if own.is_empty() {
            continue;
        }
        if let Some(change) = fix(library, skill, &mask)? {
            changes.extend(own.iter().map(|file| {
                let shown = mask.printable(&file.shown);
                Change {
                    path: file.disk.clone(),
                    diff: format!("--- {shown}\n+++ {shown}\n{}", change.diff),
                    shown,
                    ..change.clone()
                }
            }));
        }
    }
    Ok(changes)
}

/// Whether a file is in a `[[layer]]`, which a link from the author's own layer may lead into.
fn is_vendored(library: &Library, file: &Origin) -> bool {
    let layers = &library.setup.layers;
    let holders = layers.iter().filter(|layer| file.disk.starts_with(&layer.root.disk));
    layers[file.layer].vendored
        || holders
            .max_by_key(|layer| layer.root.disk.as_os_str().len())
            .is_some_and(|layer| layer.vendored)
}

fn fix(library: &Library, skill: &Entry, mask: &Mask<'_>) -> Result<Option<Change>, BadEpoch> {
    let (text, content, frontmatter) =
        (skill.text(), &skill.main.content, &skill.document.frontmatter);
    let layer = &library.setup.layers[skill.origin.layer];
    let applies =
        |id| Rule::named(id).is_some_and(|rule| library.setup.config.applies(rule, layer.profile));
    let (mut done, mut gaps, mut edits) = (Vec::new(), Vec::new(), Vec::<Edit>::new());
    let mut add = |what, new: Vec<Edit>, edits: &mut Vec<Edit>| {
        if !new.is_empty() {
            done.push(what);
        }
        edits.extend(new);
    };

    if frontmatter.exists()
        && !frontmatter.fields.contains_key("name")
        && skill.name == skill.folder_name
        && !skill.around.is_one_file
        && applies("skill-spec")
    {
        let name = if skill.name.starts_with(|c: char| c.is_ascii_digit()) {
            flow(&skill.name.as_str().into())
        } else {
            skill.name.clone()
        };
        add("name", key_line(skill, "name", &name), &mut edits);
    }
    let certain = frontmatter.repairs.iter().filter(|repair| repair.certain);
    add(
        "frontmatter",
        certain.map(|repair| (repair.range.clone(), repair.replacement.clone())).collect(),
        &mut edits,
    );

    // A header's WHAT would stand in for a missing description, which only the author can give.
    if applies("headers-required") && !skill.description.is_empty() {
        let mut values = Values::of(skill);
        for (_, value) in &mut values.0 {
            *value = value.as_deref().map(|value| mask.redact(value));
        }
        let new = match &skill.document.header {
            Some(header) => complete(text, header, &values),
            None => {
                gaps = values.fill_gaps()?;
                let at = frontmatter.range.end;
                let before = if at == 0 {
                    ""
                } else if text[..at].ends_with('\n') {
                    "\n"
                } else {
                    "\n\n"
                };
                let after = if text[at..].starts_with('\n') { "" } else { "\n" };
                vec![(at..at, format!("{before}{}{after}", values.render()))]
            }
        };
        add("header", new, &mut edits);
    }
    if applies("tags-required") && skill.tags.is_empty() && mask.redact(&skill.name) == skill.name {
        let tags = header::tags(&skill.name, skill.category());
        let gap = if text.ends_with("\n\n") {
            ""
        } else if text.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        let section = format!("{gap}{}", header::tags_section(&tags));
        // An open code fence, or a section of that name with something else in it, would swallow it.
        let new = match has_tags(&format!("{text}{section}")) {
            true => vec![(text.len()..text.len(), section)],
            false if frontmatter.fields.contains_key("tags") => Vec::new(),
            false => key_line(skill, "tags", &flow(&tags.into())),
        };
        add("tags", new, &mut edits);
    }

    edits.sort_by_key(|(range, _)| (range.start, range.end));
    if edits.is_empty() {
        return Ok(None);
    }
    let Some((stored, encoding)) = decode::text(content.bytes()) else { return Ok(None) };
    let mended = apply(&stored, &edits);
    let unified = decode::unify_newlines(&mended);
    if Document::parse(&unified).is_err() {
        return Ok(None);
    }
    let shown = mask.printable(&content.origin.shown);
    let diff = diff(text, &unified, mask);
    let (before, after) = (content.bytes().to_vec(), encoding.encode(&mended));
    Ok(Some(Change { path: content.origin.disk.clone(), shown, before, after, diff, done, gaps }))
}

fn fix_config(file: &Content, mask: &Mask<'_>) -> Option<Change> {
    let text = file.text()?;
    let mended = retired::removed_from(text)?;
    let shown = mask.printable(&file.origin.shown);
    Some(Change {
        path: file.origin.disk.clone(),
        before: file.bytes().to_vec(),
        after: decode::stored_like(file.bytes(), &mended),
        diff: format!("--- {shown}\n+++ {shown}\n{}", diff(text, &mended, mask)),
        shown,
        done: vec!["settings that have no effect (`edition`, `lock-outdated`)"],
        gaps: Vec::new(),
    })
}

fn diff(old: &str, new: &str, mask: &Mask<'_>) -> String {
    let [old, new] = [old, new].map(|text| {
        let redacted = mask.redact(text);
        Vec::from_iter(redacted.split('\n').map(skillbake_text::visible)).join("\n")
    });
    similar::TextDiff::from_lines(&old, &new).unified_diff().to_string()
}

/// A new first line of the frontmatter, unless that is not a block of keys at the margin.
fn key_line(skill: &Entry, key: &str, value: &str) -> Vec<Edit> {
    let yaml = &skill.document.frontmatter.yaml;
    let is_block = skill.text()[yaml.clone()].starts_with(|c: char| c.is_alphabetic() || c == '#');
    Vec::from_iter(is_block.then(|| (yaml.start..yaml.start, format!("{key}: {value}\n"))))
}

/// Adds to a header the absent fields whose value is known, each after the field before it.
fn complete(text: &str, header: &Header, values: &Values) -> Vec<Edit> {
    let mut anchor = header.marker.clone();
    let mut edits = Vec::new();
    for (key, value) in &values.0 {
        match (header.field(key), value) {
            (Some(field), _)
                if text[field.span.clone()].ends_with(&field.value) && !field.value.is_empty() =>
            {
                anchor = field.span.clone()
            }
            // On its last line, the header's comment closes.
            (None, Some(value)) if anchor.end + 1 < header.range.end => {
                let line_start = text[..anchor.end].rfind('\n').map_or(0, |at| at + 1);
                let margin: String =
                    text[line_start..].chars().take_while(|c| matches!(c, ' ' | '*')).collect();
                let lines: String = header::line(key, value)
                    .lines()
                    .map(|line| format!("\n{margin}{line}"))
                    .collect();
                edits.push((anchor.end..anchor.end, lines));
            }
            _ => {}
        }
    }
    edits
}

fn has_tags(text: &str) -> bool {
    let section = Document::parse(text)
        .ok()
        .and_then(|document| Some(document.outline.section("tags")?.lead.clone()));
    section.is_some_and(|lead| !markdown::tags(&text[lead]).is_empty())
}

/// Makes sorted edits, whose offsets count each line ending as one byte, in the text as stored.
/// New lines end as its first does.
fn apply(stored: &str, edits: &[Edit]) -> String {
    let newline = decode::newline_of(stored);
    let pairs: Vec<_> =
        stored.match_indices("\r\n").enumerate().map(|(before, (at, _))| at - before).collect();
    let locate = |offset: usize| offset + pairs.partition_point(|at| *at < offset);
    let (mut mended, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        mended += &stored[copied..locate(range.start).max(copied)];
        mended += &replacement.replace('\n', newline);
        copied = locate(range.end).max(copied);
    }
    mended + &stored[copied..]
}
