//! Reads a value out of code or prose, and tells a literal from a piece of code.

use std::ops::Range;

use super::{key_name, placeholder, words};
use crate::bytes::count;

pub(crate) const MIN_PASSWORD: usize = 8;
const MAX_VALUE: usize = 4096;
/// Where nothing assigns a value, less is read of it, so that a hit costs a constant.
const MAX_STATED: usize = 256;

/// A literal that is long enough to be a secret.
pub(crate) struct Literal {
    pub range: Range<usize>,
    pub is_quoted: bool,
}

/// The literal at `at`, unless it is short, plain words, cut short or code.
pub(crate) fn literal(text: &[u8], at: usize) -> Option<Literal> {
    // Most of what follows a keyword is a short word.
    if !text.get(at..at + MIN_PASSWORD)?.iter().all(u8::is_ascii_graphic) {
        return None;
    }
    let limit = text.len().min(at + MAX_STATED);
    let (range, is_literal) = read(&text[..limit], at);
    let is_whole = range.end < at + MAX_STATED && !placeholder::is_cut(&text[range.end..]);
    let is_candidate =
        is_literal && is_whole && range.len() >= MIN_PASSWORD && !is_plain(&text[range.clone()]);
    if is_candidate { Some(Literal { is_quoted: range.start > at, range }) } else { None }
}

/// Most values are plain words, which are cheaper to rule out than a name is to judge.
pub(crate) fn is_plain(value: &[u8]) -> bool {
    value.len() < 16 && value.iter().all(u8::is_ascii_lowercase)
}

/// The text around `at`, as far as a brace or `reach` bytes on each side.
pub(crate) fn object_around(text: &[u8], at: usize, reach: usize) -> Range<usize> {
    let (from, to) = (at.saturating_sub(reach), text.len().min(at + reach));
    let start = memchr::memrchr2(b'{', b'}', &text[from..at]).map_or(from, |n| from + n + 1);
    start..memchr::memchr2(b'{', b'}', &text[at..to]).map_or(to, |n| at + n)
}

/// Where the text goes on after a few of these bytes.
pub(crate) fn skip(text: &[u8], at: usize, set: &[u8]) -> usize {
    at + count(text[at..].iter().take(32), |byte| set.contains(&byte))
}

/// The value at `at`, less its quotes, and whether it is a literal rather than a piece of code.
pub(crate) fn read(text: &[u8], at: usize) -> (Range<usize>, bool) {
    let opener = at + count(text[at..].iter().take(7), |byte| byte == b'\\');
    if let Some(&quote @ (b'"' | b'\'' | b'`')) = text.get(opener) {
        let start = opener + 1;
        let inside = |byte: u8| byte.is_ascii_graphic() && byte != quote && byte != b'\\';
        let end = start + count(text[start..].iter().take(MAX_VALUE), inside);
        let closer = end + count(text[end..].iter().take(7), |byte| byte == b'\\');
        return (start..end, text.get(closer) == Some(&quote));
    }
    let inside = |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\,;<>()[]{}|".contains(&byte);
    // In a query string, `&name=` starts the next parameter.
    let is_parameter = |rest: &[u8]| rest.get(count(rest, words::is_name_byte)) == Some(&b'=');
    let stops = |&i: &usize| !inside(text[i]) || text[i] == b'&' && is_parameter(&text[i + 1..]);
    let limit = text.len().min(at + MAX_VALUE);
    let mut end = (at..limit).find(stops).unwrap_or(limit);
    let mut literal = !matches!(text.get(end), Some(b'(' | b'[' | b'{'));
    end -= count(text[at..end].iter().rev().take(3), |b| b == b'.' || b == b':');
    literal &= !is_expression(&text[at..end])
        && !is_number(&text[at..end])
        && !is_variable(&text[at..end]);
    (at..end, literal)
}

/// Whether unquoted text is a number in code, such as `4096u32` or `0xC0000465`.
fn is_number(value: &[u8]) -> bool {
    let digits = match value {
        [b'0', b'x', rest @ ..] => 2 + count(rest.iter().take(16), |b| b.is_ascii_hexdigit()),
        _ => count(value, |byte| byte.is_ascii_digit()),
    };
    digits > 0 && value.len() - digits <= "_u64".len()
}

/// Whether unquoted text is a path in code, such as `self.v2_key` or `Kdf::Pbkdf2`.
fn is_expression(value: &[u8]) -> bool {
    let in_path = |&byte: &u8| words::is_name_byte(byte) || b".:&*?!".contains(&byte);
    let mut parts = value.split(|byte| b"._:".contains(byte));
    value.iter().all(in_path)
        && value.iter().any(|byte| b"._:".contains(byte))
        && (parts.all(|part| part.len() <= 8) || words::word_share(value) >= 50)
}

/// Whether unquoted text is a variable's name in camel case, such as `fallbackApiKey`.
fn is_variable(value: &[u8]) -> bool {
    let has_vowel = |part: &[u8]| part.iter().any(|byte| b"aeiouyAEIOUY".contains(byte));
    let is_word = |part: &[u8]| part.len() >= 3 && part[1].is_ascii_lowercase() && has_vowel(part);
    let is_camel_case = value.len() <= 48
        && value.first().is_some_and(u8::is_ascii_lowercase)
        && value.last().is_some_and(u8::is_ascii_lowercase)
        && value.iter().any(u8::is_ascii_uppercase)
        && value.iter().all(u8::is_ascii_alphanumeric);
    is_camel_case && (words::split(value).all(is_word) || key_name::classify(value).is_some())
}
