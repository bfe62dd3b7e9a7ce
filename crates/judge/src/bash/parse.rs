//! Parses bash, within bounds that keep the parser's stack and time small.
//!
//! The parser recurses without a limit of its own. How deeply a text nests cannot be told without
//! parsing it, so everything that could open a level is counted, wherever it stands.

use std::borrow::Cow;

use rable::Node;

use crate::args::is_one_of;
use crate::reader::{Reader, TOO_INVOLVED};

pub const INVALID: &str = "it is not valid shell syntax";

const MAX_LENGTH: usize = 64 << 10;
/// The parser reads a substitution again at each level around it.
const MAX_SUBSTITUTIONS: usize = 64;
/// Keywords, brackets, backticks and `!`. One takes up to 34 KiB of stack in a debug build, and a
/// sixth of that in a release. The server judges on a stack of 8 MiB.
const MAX_OPENERS: usize = 200;
/// Operators and line ends. Each may add a level to the tree, though a much cheaper one.
const MAX_JOINTS: usize = 2000;
/// In the steps of [`brace_steps`], each of which takes about a nanosecond.
const MAX_BRACE_STEPS: u64 = 100_000_000;
const BRACE_STEPS_PER_COST: u64 = 1024;
/// The bytes that backticks may make the parser read, by [`backtick_bytes`].
const MAX_BACKTICK_BYTES: u64 = 4 << 20;
const BACKTICK_BYTES_PER_COST: u64 = 64;
const BYTE_COST: usize = 2;

const KEYWORDS: &str = "if elif while until for select case time coproc function";

/// Stands, with a number after it, where a here-document's body was.
const MARK: char = '\u{e000}';

pub fn parse(reader: &mut Reader<'_>, text: &str) -> Result<Vec<Node>, &'static str> {
    if text.len() > MAX_LENGTH || !reader.spend(text.len() * BYTE_COST) || !is_within_bounds(text) {
        return Err(TOO_INVOLVED);
    }
    let braces = brace_steps(text) / BRACE_STEPS_PER_COST;
    let backticks = backtick_bytes(text) / BACKTICK_BYTES_PER_COST;
    if !reader.spend((braces + backticks) as usize) {
        return Err(TOO_INVOLVED);
    }
    match std::panic::catch_unwind(|| rable::parse(text, true)) {
        Ok(Ok(nodes)) => Ok(nodes),
        Ok(Err(_)) | Err(_) => Err(INVALID),
    }
}

fn is_within_bounds(text: &str) -> bool {
    let text = text.replace("\\\n", "");
    let count = |text: &str, marks: &str| {
        text.bytes().filter(|byte| marks.as_bytes().contains(byte)).count()
    };
    let substitutions: usize =
        ["$(", "<(", ">("].iter().map(|mark| text.matches(mark).count()).sum();
    let words = text.split(|c: char| !c.is_ascii_alphabetic());
    let keywords = words.filter(|word| word.len() > 1 && is_one_of(word, KEYWORDS)).count();
    let after = |mark| text.split_once(mark).map_or("", |(_, rest)| rest);
    let arithmetic = after("((").rsplit_once("))").map_or("", |(inner, _)| inner);
    let test = after("[[").rsplit_once("]]").map_or(after("[["), |(inner, _)| inner);
    // In arithmetic and in a test, an operator opens a level too.
    let operators = count(arithmetic, "+-*/%<>=?,~^&|") + count(test, "&|") / 2;
    let backticks = count(&text, "`");
    substitutions + backticks / 2 <= MAX_SUBSTITUTIONS
        && keywords + operators + backticks + count(&text, "({[!") <= MAX_OPENERS
        && count(&text, ";&|\n") <= MAX_JOINTS
        && brace_steps(&text) <= MAX_BRACE_STEPS
        && backtick_bytes(&text) <= MAX_BACKTICK_BYTES
}

/// The parser tries what follows a backtick as a command, and goes back if that fails. Where a
/// bracket or a quote keeps the next backtick from closing it, that doubles the work.
fn backtick_bytes(text: &str) -> u64 {
    let unescaped = text.replace("\\\\", "").replace("\\`", "");
    let may_nest = |gap: &&str| gap.contains(['{', '(', '[', '"', '\'', '<', '#']);
    let doublings = unescaped.split('`').skip(1).filter(may_nest).count();
    (text.len() as u64) << doublings.min(32)
}

/// The most that the search for brace expansions can cost. From each `{` of a word, the parser holds
/// every later byte against every quote, escape and expansion of that word.
fn brace_steps(text: &str) -> u64 {
    let marks = text.bytes().filter(|byte| b"\\$'\"`(".contains(byte)).count();
    let may_expand =
        |at: &usize| !text[..*at].ends_with('$') && !text[at + 1..].starts_with([' ', '\n']);
    let braces = text.match_indices('{').map(|(at, _)| at).filter(may_expand);
    braces.map(|at| (text.len() - at) as u64).sum::<u64>() * marks as u64
}

/// The bodies of quoted here-documents, which the parser is not shown.
#[derive(Default)]
pub struct Bodies<'t>(Vec<Body<'t>>);

struct Body<'t> {
    delimiter: &'t str,
    text: &'t str,
    is_found: bool,
}

/// Agents write whole files through here-documents, and the brackets in one open nothing. So a
/// text that is past the bounds gets a mark in place of each body.
///
/// That is a guess, since `<<` may itself stand in quotes. It holds only if the parser then finds
/// every mark in such a here-document.
pub fn set_bodies_aside(text: &str) -> (Cow<'_, str>, Bodies<'_>) {
    let mut bodies = Vec::new();
    if (text.len() <= MAX_LENGTH && is_within_bounds(text)) || text.contains(MARK) {
        return (text.into(), Bodies(bodies));
    }
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((line, after)) = rest.split_once('\n')
        && kept.len() <= MAX_LENGTH
    {
        kept.extend([line, "\n"]);
        rest = after;
        if let Some(delimiter) = quoted_delimiter(line) {
            let lines = rest.split_inclusive('\n');
            let inner = lines.take_while(|line| !line.trim_start().starts_with(delimiter));
            let (body, after) = rest.split_at(inner.map(str::len).sum());
            kept += &format!("{MARK}{}\n", bodies.len());
            bodies.push(Body { delimiter, text: body, is_found: false });
            rest = after;
        }
    }
    ((kept + rest).into(), Bodies(bodies))
}

fn quoted_delimiter(line: &str) -> Option<&str> {
    let word = line.split_once("<<")?.1.trim_start_matches(['-', ' ']);
    let quote = word.chars().next().filter(|first| matches!(first, '\'' | '"'))?;
    Some(word[1..].split_once(quote)?.0)
}

impl Bodies<'_> {
    pub fn mark_found(&mut self, content: &str, delimiter: &str) {
        if let Some((number, _)) = split_mark(content)
            && let Some(body) = self.0.get_mut(number)
        {
            body.is_found = body.delimiter == delimiter;
        }
    }

    pub fn were_all_found(&self) -> bool {
        self.0.iter().all(|body| body.is_found)
    }

    /// A here-document's content, with its body back in place.
    pub fn whole(&self, content: &str) -> String {
        match split_mark(content) {
            Some((number, rest)) if number < self.0.len() => [self.0[number].text, rest].concat(),
            _ => content.into(),
        }
    }
}

fn split_mark(content: &str) -> Option<(usize, &str)> {
    let (number, rest) = content.strip_prefix(MARK)?.split_once('\n')?;
    Some((number.parse().ok()?, rest))
}
