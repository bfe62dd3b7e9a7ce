//! An agent's prompt: its role, then as many of its skills as fit.

use std::fmt::Write;

use serde_json::json;
use skillbake_catalog::paging::Limit;

use super::prompt::{self, RESERVE};
use super::served::Served;
use crate::parse::Library;
use crate::parse::entry::Entry;

const PRECEDENCE: &str = "\n## Precedence\n\nThe policy's rules outrank this role and every skill. \
    Where two skills disagree, the one with the lower tier wins; they are given in that order. \
    Between equals, the user decides: ask.\n";

pub struct Prompt {
    pub text: String,
    /// The skills whose text it holds.
    pub included: Vec<usize>,
}

pub fn prompt(library: &Library, agent: &Entry, served: &Served<'_>, limit: Limit) -> Prompt {
    let mut out = prompt::overview(library, agent, served, limit) + PRECEDENCE;
    let mut skills: Vec<_> = super::graph::dependencies(agent)
        .into_iter()
        .map(|at| (at, &library.entries[at]))
        .collect();
    skills.sort_by_key(|(_, skill)| (rank(skill.tier.as_deref()), rank(skill.priority.as_deref())));

    let pointer = |skill: &Entry| match skill.user_only {
        true => format!("- {}\n", prompt::mention(skill)),
        false => format!(
            "- {}{}: call skill_load with {}\n",
            skill.name,
            standing(skill),
            json!({"name": skill.name})
        ),
    };
    // Every skill is at least named, so the room for that is set aside first.
    let named: usize = skills.iter().map(|(_, skill)| pointer(skill).len()).sum();
    let mut room = limit.bytes().saturating_sub(RESERVE + out.len() + named);
    let (mut included, mut rest) = (Vec::new(), Vec::new());
    for (at, skill) in skills {
        let body: String = skill.overview().into_iter().map(|part| &skill.text()[part]).collect();
        let is_whole = limit.holds(&body, RESERVE);
        let mut text = format!("\n## Skill: {}{}\n\n", skill.name, standing(skill));
        text += &prompt::documentation(library, skill, &Served::of(skill), limit);
        if skill.files.iter().any(crate::analysis::capability::is_script) {
            let _ = writeln!(
                text,
                "\nFor the command that extracts its scripts, call skill_load with {}.",
                json!({"name": skill.name})
            );
        }
        if !skill.user_only && is_whole && text.len() <= room {
            room -= text.len();
            out += &text;
            included.push(at);
        } else {
            rest.push(pointer(skill));
        }
    }
    if !rest.is_empty() {
        out += "\n## Further Skills\n\nThese belong to the role too, and are not included above. Load each before work that it covers.\n\n";
        let mut room = limit.bytes().saturating_sub(RESERVE / 2 + out.len());
        let fits = |line: &&String| room.checked_sub(line.len()).map(|left| room = left).is_some();
        let shown: Vec<_> = rest.iter().take_while(fits).collect();
        out.extend(shown.iter().map(|line| line.as_str()));
        if shown.len() < rest.len() {
            let _ = writeln!(
                out,
                "- and {} more: call skill_read with {} to list them",
                rest.len() - shown.len(),
                json!({"name": agent.name})
            );
        }
    }
    Prompt { text: out, included }
}

fn standing(skill: &Entry) -> String {
    let facts = [("tier", &skill.tier), ("priority", &skill.priority)];
    let stated = facts.iter().filter_map(|(key, value)| {
        Some(format!("{key} {}", skillbake_text::one_line(value.as_ref()?)))
    });
    let stated = stated.collect::<Vec<_>>().join(", ");
    if stated.is_empty() { stated } else { format!(" ({stated})") }
}

/// Lower comes first: a number (`TIER-1`, `P0`), or a word from `critical` to `low`. What is not
/// stated or not understood comes last.
fn rank(text: Option<&str>) -> usize {
    let text = text.unwrap_or_default().to_lowercase();
    let number = text.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    number
        .or_else(|| ["critical", "high", "medium", "low"].iter().position(|word| *word == text))
        .unwrap_or(usize::MAX)
}
