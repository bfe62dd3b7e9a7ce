//! The texts that a skill's template holds until its author fills it in: those that `new` writes,
//! and those of other tools.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

pub const WHEN: &str = "Say when this skill applies, and when it does not.";
pub const STEP: &str =
    "1. Give each step as an order, with the command or the example that it needs.";
pub const VERIFY: &str = "Say how to tell that the result is right.";

/// Whole lines of a body: ours, then those of Anthropic's template and of `npx skills init`.
const LINES: [&str; 6] = [
    WHEN,
    STEP,
    VERIFY,
    "# Insert instructions below",
    "Instructions for the agent to follow when this skill is activated.",
    "Describe when this skill should be used.",
];

/// A bare `TODO:` in a body is an author's own note. skill-creator's stand in brackets.
const BRACKETED_TODO: &str = "[TODO:";

/// How the descriptions of other templates start, in lower case.
const DESCRIPTIONS: [&str; 6] = [
    "replace with description of the skill",
    "a brief description of what this skill does",
    "brief description of what this skill does",
    "a clear description of what this skill does",
    "a description of what this skill does",
    "what this skill does and when to use it",
];

/// The description that `new` gives a skill whose name has these words.
pub fn description(words: &str) -> String {
    format!("The team's procedure for {words}. Use when a task concerns {words}.")
}

pub fn is_description(text: &str) -> bool {
    let subject = text.strip_suffix('.').and_then(|rest| rest.rsplit_once(" concerns "));
    let start = text.trim_start_matches(['[', '<', '{']);
    let starts_with =
        |known: &&str| start.get(..known.len()).is_some_and(|it| it.eq_ignore_ascii_case(known));
    subject.is_some_and(|(_, words)| text == description(words))
        || DESCRIPTIONS.iter().any(starts_with)
        || is_todo(text)
}

/// The lines of a body that are a template's.
pub fn lines(body: &str) -> impl Iterator<Item = Range<usize>> {
    static STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let starts = LINES.iter().chain([&BRACKETED_TODO]);
        AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(starts)
            .expect("they are few")
    });
    STARTS.find_iter(body).filter_map(move |found| {
        let start = found.start();
        if start > 0 && !body[..start].ends_with('\n') {
            return None;
        }
        let line = body[start..].split('\n').next()?;
        let is_whole = LINES.contains(&line.trim_end()) || line.starts_with(BRACKETED_TODO);
        is_whole.then_some(start..start + line.len())
    })
}

/// Whether a text opens with a mark that it is still to be written. "TODO lists" is a topic.
pub fn is_todo(text: &str) -> bool {
    let text = text.trim().trim_start_matches(['[', '<', '{']);
    let Some(rest) = text.strip_prefix("TODO").or(text.strip_prefix("TBD")) else { return false };
    rest.is_empty()
        || rest == "."
        || rest.starts_with([':', '：', ']', '>', '}'])
        || rest.starts_with(" - ")
}
