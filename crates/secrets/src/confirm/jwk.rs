//! Confirms a JSON Web Key that has its private part.

use std::ops::Range;

use super::verdict::Verdict;
use super::{named, wrapped};
use crate::bytes::{count, starts_word};
use crate::finding::Confidence;
use crate::value::{literal, placeholder, words};

/// How far a key's object may reach on each side of its `kty`.
const REACH: usize = 8192;
/// The members that RFC 7518 gives to private and symmetric keys.
const PRIVATE_MEMBERS: [&[u8]; 7] = [b"d", b"p", b"q", b"dp", b"dq", b"qi", b"k"];
/// The base64 of 128 bits.
const MIN_LENGTH: usize = 22;

/// `keyword` is `kty`. The secret reaches from the first private member's value to the last's.
pub(crate) fn confirm(text: &[u8], keyword: Range<usize>) -> Verdict {
    if !starts_word(text, keyword.start) || named::skip_operator(text, keyword.end, false).is_none()
    {
        return Verdict::Clean;
    }
    let object = literal::object_around(text, keyword.start, REACH);
    let mut secret: Option<Range<usize>> = None;
    let mut at = object.start;
    while at < object.end {
        let name = at..at + count(&text[at..object.end], wrapped::is_base64);
        at = name.end + 1;
        if let Some(found) = private_value(&text[..object.end], name) {
            secret = Some(secret.map_or(found.start, |first| first.start)..found.end);
        }
    }
    match secret {
        Some(range) => Verdict::Secret(range, Confidence::Certain),
        None => Verdict::CleanUpTo(object.end),
    }
}

fn private_value(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    if !PRIVATE_MEMBERS.contains(&&text[name.clone()]) {
        return None;
    }
    let start = literal::skip(text, named::skip_operator(text, name.end, false)?, b"\\\"'");
    let end = start + count(&text[start..], wrapped::is_base64);
    let value = &text[start..end];
    let is_real = value.len() >= MIN_LENGTH
        && words::is_random(value)
        && !placeholder::is_placeholder(value)
        && !placeholder::is_cut(&text[end..]);
    is_real.then_some(start..end)
}
