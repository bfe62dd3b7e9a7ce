//! Finds a value that follows a secret's name without an assignment, as in `ENV API_KEY VALUE`,
//! `PASSWORD 'VALUE'`, `("API_KEY", "VALUE")` and `API key: VALUE`.

use std::ops::Range;

use super::{named, tabular};
use crate::bytes::count;
use crate::finding::Confidence;
use crate::value::key_name::Secrecy;
use crate::value::literal::{Literal, skip};
use crate::value::{key_name, literal, words};

const BLANK: &[u8] = b" \t";
/// Settings and options whose names run a word into `pass`.
const PASSWORD_NAMES: &str = "requirepass masterauth storepass keypass srcstorepass deststorepass";
/// A function with one of these in its name is given something other than the secret that it names.
const READERS: &str = "get fetch read load find resolve delete remove revoke create generate \
    by for hash verify validate check compare decode parse";

/// `keyword` lies somewhere in a name, to which no secret is assigned.
pub(crate) fn each_value(
    text: &[u8],
    keyword: Range<usize>,
    found: &mut dyn FnMut(Range<usize>, Confidence),
) {
    let name = named::name_around(text, keyword);
    let closed = skip(text, name.end, b"\\\"'`]*");
    let at = skip(text, closed, BLANK);
    let ends_cell = match text[at..] {
        [b'|', b'|', ..] => false,
        [b'|', ..] => true,
        // A row needs no bar at its end.
        [b'\r' | b'\n', ..] => text[..name.start].ends_with(b"| "),
        _ => false,
    };
    if ends_cell {
        if let Some(secrecy) = secrecy(text, &name) {
            tabular::each_value(text, at, secrecy, &mut |range| {
                found(range.clone(), named::confidence(&text[name.clone()], secrecy, &text[range]));
            });
        }
        return;
    }
    let Some((start, needs_quotes)) = value_start(text, &name, closed, at) else { return };
    let Some(Literal { range, is_quoted }) = literal::literal(text, start) else { return };
    let value = &text[range.clone()];
    // Without quotes, a word that someone decorated is too often only the next word.
    let is_marked = is_quoted || (!needs_quotes && words::is_random(value));
    if is_marked
        && let Some(secrecy) = secrecy(text, &name)
        && named::fits(secrecy, value)
        && !named::is_shared_link(text, name.clone(), value)
    {
        found(range, named::confidence(&text[name], secrecy, value));
    }
}

/// Where a value could start, and whether only a quoted one would be no code there. The name's
/// own quotes end at `closed`, and the blanks after them at `at`.
fn value_start(
    text: &[u8],
    name: &Range<usize>,
    closed: usize,
    at: usize,
) -> Option<(usize, bool)> {
    if let Some(start) = after_value_key(text, at) {
        return Some((start, false));
    }
    if let Some(start) = named::skip_operator(text, name.end, false) {
        return Some((without_sql_prefix(text, start), false));
    }
    match text[at..] {
        [b',', ..] if closed > name.end => Some((skip(text, at + 1, BLANK), true)),
        [b'(', ..] if at == name.end => {
            let reads = words::split(&text[name.clone()]).any(|word| words::among(word, READERS));
            if reads { None } else { Some((at + 1, true)) }
        }
        _ if text[at..].starts_with(b"</td><td>") => Some((at + "</td><td>".len(), false)),
        _ if at > closed => Some((without_sql_prefix(text, at), false)),
        _ => None,
    }
}

/// For `name: API_KEY` and `key="API_KEY"`, where the `value` beside it starts.
fn after_value_key(text: &[u8], at: usize) -> Option<usize> {
    let key = skip(text, at, b", \t\r\n\"'");
    if !text[key..].first_chunk::<5>()?.eq_ignore_ascii_case(b"value") {
        return None;
    }
    named::skip_operator(text, key + "value".len(), false)
}

/// SQL marks a string as `N'…'` or `E'…'`.
fn without_sql_prefix(text: &[u8], at: usize) -> usize {
    at + usize::from(matches!(text[at..], [b'N' | b'E', b'\'', ..]))
}

/// What a name says, with the word before it if prose writes them apart, as in `API key`.
fn secrecy(text: &[u8], name: &Range<usize>) -> Option<Secrecy> {
    let own = &text[name.clone()];
    if words::among(&own[count(own, |byte| byte == b'-')..], PASSWORD_NAMES) {
        return Some(Secrecy::Password);
    }
    let alone = key_name::classify(own);
    let Some(before) = text[..name.start].strip_suffix(b" ") else { return alone };
    if matches!(alone, Some(Secrecy::Password | Secrecy::Key)) {
        return alone;
    }
    let word = count(before.iter().rev().take(16), |byte| byte.is_ascii_alphabetic());
    key_name::classify(&text[before.len() - word..name.end])
}
