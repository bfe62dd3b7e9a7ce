//! `${CLAUDE_SKILL_DIR}` in a copy of a skill. Only Claude Code puts the skill's folder in its
//! place, and a shell reads it as nothing. A copy may be moved, so it gets no absolute path.

use std::borrow::Cow;
use std::collections::HashSet;

const VARIABLES: [&str; 2] = ["${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR"];
/// Stands where a relative path would be taken for one in the user's project.
const PLACEHOLDER: &str = "<skill-folder>";

const AFTER_REWRITE: &str = "\n\nThe paths of this skill's own files start at the folder that holds \
    this SKILL.md, which is also written `<skill-folder>`. In a command, use that folder's full path.\n";
/// It stays true when Claude Code fills it in.
const EXPLANATION: &str = "\n\n`${CLAUDE_SKILL_DIR}` is the folder that holds this SKILL.md. The \
    shell has no variable for it, so in a command, use that folder's full path.\n";

/// What is done about the variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    /// Paths start at the skill's folder.
    Rewrite,
    /// It stays for Claude Code, and a sentence tells any other client's model what it means.
    Explain,
}

/// Whether a text has the variable.
pub fn is_in(text: &str) -> bool {
    split_at_variable(text).is_some()
}

/// Changes the Markdown among one skill's files, which are given with their paths in its folder.
pub fn adapt(remedy: Remedy, mut files: Vec<(&str, &mut Cow<'_, [u8]>)>) {
    let tops = files.iter().filter_map(|&(path, _)| path.split('/').next());
    let own_names: HashSet<_> = tops.chain([".."]).collect();
    let mut is_used = false;
    for (_, bytes) in files.iter_mut().filter(|(path, _)| path.to_lowercase().ends_with(".md")) {
        let Ok(text) = str::from_utf8(bytes) else { continue };
        // There, a relative path would grant or hook a script of the user's project.
        let (frontmatter, body) = text.split_at(frontmatter_end(text));
        if is_in(body) {
            is_used = true;
            if remedy == Remedy::Rewrite {
                let new = frontmatter.to_owned() + &rewritten(body, &own_names);
                **bytes = new.into_bytes().into();
            }
        }
    }
    if is_used && let Some((_, main)) = files.iter_mut().find(|(path, _)| *path == "SKILL.md") {
        let note = if remedy == Remedy::Rewrite { AFTER_REWRITE } else { EXPLANATION };
        main.to_mut().extend_from_slice(note.as_bytes());
    }
}

/// `own_names` are those in the skill's folder.
fn rewritten(mut text: &str, own_names: &HashSet<&str>) -> String {
    let mut new = String::new();
    while let Some((before, after)) = split_at_variable(text) {
        let path = after.strip_prefix('/').unwrap_or_default();
        let (name, rest) = path.split_at(path.find(ends_name).unwrap_or(path.len()));
        let is_own = own_names.contains(name) || own_names.contains(name.trim_end_matches('.'));
        new += before;
        text = after;
        if !is_own {
            new += PLACEHOLDER;
        } else if rest.starts_with('/') {
            text = path;
        } else {
            // A shell would look for a bare name on its PATH.
            new.push('.');
        }
    }
    new + text
}

fn ends_name(c: char) -> bool {
    !c.is_alphanumeric() && !"_-.".contains(c)
}

/// What stands before and after the first use. `${CLAUDE_SKILL_DIR:-.}` needs no client, and is none.
fn split_at_variable(text: &str) -> Option<(&str, &str)> {
    text.match_indices('$').find_map(|(at, _)| {
        let [braced, bare] = VARIABLES.map(|variable| text[at..].strip_prefix(variable));
        let goes_on =
            |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        Some((&text[..at], braced.or(bare.filter(|rest| !goes_on(rest)))?))
    })
}

fn frontmatter_end(text: &str) -> usize {
    let mut end = 0;
    for (number, line) in text.split_inclusive('\n').enumerate() {
        end += line.len();
        let is_fence = line.trim_start_matches('\u{feff}').trim_end() == "---";
        match (number, is_fence) {
            (0, false) => break,
            (1.., true) => return end,
            _ => {}
        }
    }
    0
}
