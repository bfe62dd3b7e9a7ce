//! Confirms the value that a secret has when none is set, as in `process.env.API_KEY || "VALUE"`.

use std::ops::Range;

use super::named;
use super::verdict::Verdict;
use crate::bytes::count;
use crate::value::key_name::Secrecy;
use crate::value::literal::{Literal, skip};
use crate::value::{key_name, literal, words};

/// How far before its default a name is looked for.
const REACH: usize = 160;
/// In a schema, a type and a description may stand between a name and its `default`.
const SCHEMA_LINES: usize = 5;

/// `keyword` is an operator, a word such as `default`, or a call that reads the environment.
pub(crate) fn confirm(text: &[u8], keyword: Range<usize>) -> Verdict {
    let is_word = text[keyword.end - 1].is_ascii_alphabetic();
    let Some(at) = value_start(text, &keyword, is_word) else { return Verdict::Clean };
    let Some(Literal { range, is_quoted }) = literal::literal(text, at) else {
        return Verdict::Clean;
    };
    let value = &text[range.clone()];
    if !(is_quoted || (is_word && words::is_random(value))) || !named::is_password(value) {
        return Verdict::Clean;
    }
    let before = &text[keyword.start.saturating_sub(REACH)..at];
    let in_name = |&byte: &u8| words::is_name_byte(byte) || byte == b'-';
    for name in subject(before, is_word).split(|byte| !in_name(byte)) {
        if let Some(secrecy @ (Secrecy::Password | Secrecy::Key)) = key_name::classify(name)
            && named::fits(secrecy, value)
        {
            return Verdict::Secret(range, named::confidence(name, secrecy, value));
        }
    }
    Verdict::Clean
}

fn value_start(text: &[u8], keyword: &Range<usize>, is_word: bool) -> Option<usize> {
    let written = &text[keyword.clone()];
    if is_word {
        // `default_value`, `defaults to`, `default is`.
        let end = keyword.end + count(text[keyword.end..].iter().take(8), words::is_name_byte);
        let link =
            [" to ", " is "].into_iter().find(|link| text[end..].starts_with(link.as_bytes()));
        let closed = link.map_or(skip(text, end, b"\"'*"), |link| end + link.len());
        return Some(skip(text, closed, b" \t=:(*"));
    }
    if written.ends_with(b"\"") || written.ends_with(b"'") {
        return Some(keyword.end - 1);
    }
    if words::among(written, "getenv( environ.get(") {
        let comma = text[keyword.end..].iter().take(64).position(|byte| b",)".contains(byte))?;
        return Some(skip(text, keyword.end + comma, b", "));
    }
    // A closure's parameters may come first.
    Some(skip(text, keyword.end, b" \t|_"))
}

/// The line that names what has the default: its own, or in a schema the one that opens its block.
fn subject(before: &[u8], is_word: bool) -> &[u8] {
    let indent = |line: &[u8]| count(line, |byte| b" \t".contains(&byte));
    let mut lines = before.rsplit(|&byte| byte == b'\n');
    let own = lines.next().unwrap_or_default();
    let key = own.trim_ascii_start().strip_prefix(b"\"").unwrap_or(own.trim_ascii_start());
    if !is_word || !key.get(..7).is_some_and(|key| key.eq_ignore_ascii_case(b"default")) {
        return own;
    }
    lines.take(SCHEMA_LINES).find(|line| indent(line) < indent(own)).unwrap_or(own)
}
