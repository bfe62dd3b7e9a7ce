//! The fixed part of each execution prompt. The server adds the caller's task.

use std::fmt::Write;
use std::ops::Range;

use serde_json::json;
use skillbake_catalog::paging;
use skillbake_catalog::paging::Limit;
use skillbake_files::paths::SHARED;
use skillbake_text::{one_line, shorten, size};

use super::served::Served;
use crate::library::plugin::first_user_setting;
use crate::parse::Library;
use crate::parse::entry::{Entry, PhaseText};
use crate::syntax::{frontmatter, markdown};

/// The bytes that a list of files or dependencies may take.
const LIST_BUDGET: usize = 1200;

/// Room for the server's part of a reply.
pub const RESERVE: usize = 1000;

/// What a call without a phase returns.
pub fn overview(library: &Library, skill: &Entry, served: &Served<'_>, limit: Limit) -> String {
    heading(&skill.title) + &documentation(library, skill, served, limit)
}

pub fn heading(title: &str) -> String {
    format!("# Executing: {}\n\n## Skill Documentation\n\n", shorten(title, 200))
}

/// The body, and how to fetch what it refers to.
pub fn documentation(
    library: &Library,
    skill: &Entry,
    served: &Served<'_>,
    limit: Limit,
) -> String {
    let parts: Vec<_> = skill.overview().iter().map(|part| served.locate(part)).collect();
    let mut out = String::new();
    if let Some(first) = skill.phases().first() {
        out += "\n## Phases\n\n";
        for (number, phase) in skill.phases().iter().enumerate() {
            let _ = writeln!(out, "{}. {}", number + 1, phase.reference.name);
        }
        let _ = writeln!(
            out,
            "\nWork through them in order. To start, {}.",
            phase_call(skill, &first.reference.name)
        );
    }
    out += &attachments(library, skill);
    let room = Room { limit, taken: heading(&skill.title).len() + out.len() };
    first_page(skill, "SKILL.md", &served.text, &parts, room) + &out
}

/// A phase's prompt or, for one that names a skill, what follows that skill's.
pub fn phase(
    library: &Library,
    skill: &Entry,
    served: &Served<'_>,
    index: usize,
    limit: Limit,
) -> String {
    let phase = &skill.phases()[index];
    let position =
        format!("phase {} of {}, {}", index + 1, skill.phases().len(), phase.reference.name);
    let (heading, attachments) =
        (heading(&format!("{} ({position})", skill.title)), attachments(library, skill));
    let room = Room { limit, taken: heading.len() + attachments.len() };
    let text = match &phase.text {
        Some(PhaseText::Section(section, _)) => {
            Some(first_page(skill, "SKILL.md", &served.text, &[served.locate(section)], room))
        }
        Some(PhaseText::File(file)) => {
            let text = file.content.served_text().unwrap_or_default();
            let body = frontmatter::end(text)..text.len();
            Some(first_page(skill, &file.path, text, &[body], room))
        }
        None => None,
    };
    let has_gate = text
        .iter()
        .flat_map(|text| text.lines())
        .any(|line| line.starts_with(['#', '*']) && markdown::is_gate(line));
    let mut out = match text {
        Some(text) => heading + &text + &attachments,
        None if phase.reference.target.is_none() => {
            format!("{heading}The skill of this phase was withdrawn. Tell the user so.\n")
        }
        None => String::new(),
    };
    let _ = write!(out, "\n## What Comes Next\n\nThis is {position}, of `{}`. ", skill.name);
    if has_gate {
        out += "It is done only when every item of its Quality Gate holds. ";
    }
    match skill.phases().get(index + 1) {
        Some(next) => {
            out + &format!("When it is done, {}.\n", phase_call(skill, &next.reference.name))
        }
        None => out + "It is the last phase.\n",
    }
}

fn phase_call(skill: &Entry, phase: &str) -> String {
    match skill.user_only {
        true => {
            format!("ask the user for the prompt `{}` with the words `phase={phase}`", skill.name)
        }
        false => format!("call skill_load with {}", json!({"name": skill.name, "phase": phase})),
    }
}

/// A reply's limit, and how many bytes stand around the file's text in it.
#[derive(Clone, Copy)]
struct Room {
    limit: Limit,
    taken: usize,
}

/// The parts of a file. If they are too long, as much as lies on the file's page where they
/// start, so that `skill_read` of the next page goes on from exactly there.
fn first_page(skill: &Entry, path: &str, text: &str, parts: &[Range<usize>], room: Room) -> String {
    let joined = |limit: usize| {
        parts
            .iter()
            .map(|part| &text[part.start.min(limit)..part.end.min(limit)])
            .collect::<String>()
    };
    let whole = joined(text.len());
    let pages = room.limit.split(text);
    let page = pages.partition_point(|page| page.end <= parts.first().map_or(0, |part| part.start));
    // No tool reads on in a skill that is for the user alone.
    if room.limit.holds(&whole, room.taken + RESERVE) || page + 1 >= pages.len() || skill.user_only
    {
        return whole.trim_start_matches(['\n', '\r']).trim_end().to_owned() + "\n";
    }
    joined(pages[page].end).trim_start_matches('\n').to_owned()
        + &paging::continuation(&skill.name, path, page + 1, pages.len())
}

fn attachments(library: &Library, skill: &Entry) -> String {
    let mut out = String::new();
    if !crate::syntax::grants::commands_on_load(skill.text()).is_empty() {
        out += "\n## Commands Above\n\nThe skill expects each command that is marked with `!` to be replaced by its output. \
            None was run. If you need its output, you may run it yourself, as you would any command.\n";
    }
    if first_user_setting(skill.text()).is_some() {
        out += "\n## Settings Above\n\nEach `${user_config.…}` stands for a setting of the user's, and was not filled in. \
            If you need its value, ask the user. Do not guess it, or use the placeholder as the value.\n";
    }
    let is_own = |path: &str| {
        let path = skill.origin.join(path).relative;
        library
            .holder(skill.origin.layer, &path)
            .is_none_or(|(holder, _)| std::ptr::eq(holder, skill))
    };
    // A skill's tests are of no use for the task.
    let is_listed = |path: &str| is_own(path) && !path.starts_with("evals/");
    let files: Vec<_> = skill.files.iter().filter(|file| is_listed(&file.path)).collect();
    if !files.is_empty() {
        out += "\n## Bundled Files\n\n";
        out += &match skill.user_only {
            true => format!("They are the resources skill://{}/PATH.\n\n", skill.name),
            false => format!(
                "They are not on disk. To read one, call skill_read with {}.\n\n",
                json!({"name": skill.name, "path": "PATH"})
            ),
        };
        if files.iter().any(|file| file.is_shared(&skill.around)) {
            out += &format!(
                "`{SHARED}/` is the plugin's folder, which the skill may call `${{CLAUDE_PLUGIN_ROOT}}` or `../..`.\n\n"
            );
        }
        list(
            &mut out,
            files
                .iter()
                .map(|file| format!("{} ({})", file.path, size(file.content.bytes().len()))),
        );
    }
    let needed: Vec<_> = super::graph::dependencies(skill)
        .into_iter()
        .filter(|at| skill.dependencies.iter().any(|d| d.target == Some(*at)))
        .collect();
    if !needed.is_empty() && skill.is_skill() {
        out += "\n## Dependencies\n\nThis skill builds on these. To load one, call skill_load with {\"name\":\"NAME\"}.\n\n";
        list(&mut out, needed.iter().map(|at| mention(&library.entries[*at])));
    }
    out
}

/// A skill in a line.
pub fn mention(skill: &Entry) -> String {
    match skill.user_only {
        true => format!("{}: only the user can invoke it, as a prompt", skill.name),
        false => format!("{}: {}", skill.name, shorten(&one_line(&skill.description), 140)),
    }
}

fn list(out: &mut String, items: impl ExactSizeIterator<Item = String>) {
    let (start, count) = (out.len(), items.len());
    for (listed, item) in items.enumerate() {
        if out.len() - start > LIST_BUDGET {
            let _ = writeln!(
                out,
                "- and {} more, which skill_read lists when it is given no path",
                count - listed
            );
            return;
        }
        let _ = writeln!(out, "- {item}");
    }
}
