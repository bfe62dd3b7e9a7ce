//! Finds the placeholders in a skill that Claude Code would fill with its arguments.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use skillbake_catalog::placeholders;
use skillbake_catalog::placeholders::Takes;

use crate::parse::entry::Entry;

const ALL: &str = "$ARGUMENTS";
/// One of these, shortly before `$1`, makes it a sum of money.
const MONEY_WORDS: [&str; 12] = [
    "cost", "price", "fee", "pay", "paid", "charge", "spend", "budget", "worth", "under", "over",
    "only",
];
const MONEY_ENDINGS: [&str; 9] =
    ["/", "%", "+", " per ", " each", " a month", " a year", " million", " billion"];

/// A skill's prompt, with its placeholders marked.
pub fn marked(skill: &Entry, prompt: String) -> String {
    if !prompt.contains('$') {
        return prompt;
    }
    let names: Vec<_> = skill.document.frontmatter.list("arguments");
    let names: Vec<_> = names.iter().flat_map(|names| names.split_whitespace()).collect();
    let positions = positions(skill, names.len());
    if names.is_empty() && positions == 0 && !prompt.contains(ALL) {
        return prompt;
    }
    let code = code_ranges(&prompt);
    let is_code = |at: usize| {
        code.get(code.partition_point(|range| range.end <= at))
            .is_some_and(|range| range.contains(&at))
    };
    let (mut out, mut copied) = (String::new(), 0);
    for (at, _) in prompt.match_indices('$') {
        let found = match placeholder(&prompt[at..], &names) {
            Some((Takes::Word(place), 2))
                if place >= positions || is_code(at) || is_money(&prompt, at) =>
            {
                None
            }
            found => found,
        };
        let Some((takes, length)) = found else { continue };
        let written = &prompt[at..at + length];
        match prompt[copied..at].strip_suffix('\\') {
            Some(before) => out.extend([before, written]),
            None => {
                out += &prompt[copied..at];
                placeholders::mark(&mut out, takes, written);
            }
        }
        copied = at + length;
    }
    out + &prompt[copied..]
}

/// How many of `$0`, `$1` and so on are placeholders, as far as the skill shows.
fn positions(skill: &Entry, named: usize) -> usize {
    let text = skill.text();
    let hint = skill.document.frontmatter.top_text(text, "argument-hint");
    let hint = hint.or_else(|| {
        skill.document.frontmatter.fields.get("argument-hint").map(ToString::to_string)
    });
    let is_used = |place: usize| {
        let written = format!("${place}");
        memchr::memmem::find_iter(text.as_bytes(), &written)
            .any(|at| placeholder(&text[at..], &[]).is_some() && !is_money(text, at))
    };
    let takes_arguments =
        hint.is_some() || named > 0 || skill.around.is_one_file || text.contains(ALL);
    if !(takes_arguments || (is_used(0) && is_used(1))) {
        return 0;
    }
    // Some authors count from one.
    let mut count = 1 + hint.map_or(0, |hint| hint.matches(['[', '<']).count()).max(named).max(1);
    while count < 10 && is_used(count) {
        count += 1;
    }
    count
}

/// What the text at a dollar sign takes, and how long the placeholder is.
fn placeholder(text: &str, names: &[&str]) -> Option<(Takes, usize)> {
    let end =
        text[1..].find(|c: char| !c.is_alphanumeric() && c != '_').map_or(text.len(), |at| at + 1);
    let (name, rest) = (&text[1..end], &text[end..]);
    if &text[..end] == ALL {
        let index = rest
            .strip_prefix('[')
            .and_then(|inner| inner[..inner.floor_char_boundary(4)].split_once(']'));
        return Some(
            match index.and_then(|(digits, _)| Some((digits.parse().ok()?, digits.len()))) {
                Some((place, digits)) => (Takes::Word(place), end + digits + 2),
                None => (Takes::All, end),
            },
        );
    }
    if let [digit @ b'0'..=b'9'] = name.as_bytes() {
        return Some((Takes::Word(usize::from(digit - b'0')), end));
    }
    Some((Takes::Named(names.iter().position(|known| *known == name)?), end))
}

/// Whether the `$` and the digit at this place are a price.
fn is_money(text: &str, at: usize) -> bool {
    let (before, after) =
        (&text[text.floor_char_boundary(at.saturating_sub(80))..at], &text[at + 2..]);
    let line = before.rsplit('\n').next().unwrap_or(before);
    let goes_on = after
        .strip_prefix(['.', ',', '-', '–'])
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == '$'));
    let is_about_money =
        |word: &str| MONEY_WORDS.iter().any(|money| word.to_lowercase().starts_with(money));
    goes_on
        || MONEY_ENDINGS.iter().any(|ending| after.starts_with(ending))
        || line.ends_with(['-', '+', '~', '>'])
        || line.trim_end().ends_with('|')
        || line.split_whitespace().rev().take(2).any(is_about_money)
}

fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let is_code =
        |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    Parser::new(text)
        .into_offset_iter()
        .filter(|(event, _)| is_code(event))
        .map(|(_, span)| span)
        .collect()
}
