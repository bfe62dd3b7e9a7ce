//! Confirms a private key in PEM armour: plain, indented, escaped or split over string literals.

use std::ops::Range;

use memchr::memmem;

use super::verdict::Verdict;
use crate::bytes::count;
use crate::finding::Confidence;
use crate::value::placeholder;

/// The shortest key there is, an Ed25519 one, in base64.
const MIN_BODY: usize = 64;
/// Shorter runs of base64 are words, unless the footer follows them.
const MIN_LINE: usize = 32;
const HEADERS: [&str; 4] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];

pub(crate) fn confirm(text: &[u8], keyword: Range<usize>) -> Verdict {
    let label = count(text[..keyword.start].iter().rev().take(40), in_label);
    let Some(start) = (keyword.start - label).checked_sub(5) else {
        return Verdict::Clean;
    };
    if !text[start..].starts_with(b"-----BEGIN ") {
        return Verdict::Clean;
    }
    let (mut at, mut end) = (keyword.end, keyword.end);
    let (mut body, mut short_lines, mut closed) = (0, 0, false);
    while short_lines <= 2 {
        at = skip_gap(text, at);
        let rest = &text[at..];
        if let Some(footer) = rest.strip_prefix(b"-----END ") {
            let label = count(footer.iter().take(60), in_label);
            end = at + 9 + label + count(footer[label..].iter().take(5), |b| b == b'-');
            closed = true;
            break;
        }
        if body == 0 && HEADERS.iter().any(|name| rest.starts_with(name.as_bytes())) {
            at += count(rest.iter().take(120), |b| b != b'\n' && b != b'\\');
            continue;
        }
        let line = &rest[..line_length(rest)];
        if line.is_empty() {
            break;
        }
        at += line.len();
        if line.len() < MIN_LINE {
            short_lines += 1;
        } else {
            end = at;
            short_lines = 0;
            if !placeholder::is_placeholder(line) {
                body += line.len();
            }
        }
    }
    // Without its footer, a line or two is an excerpt, and holds little but the key's type.
    let elided = memmem::find(&text[at..text.len().min(at + 3)], b"...").is_some();
    let least = match (closed, elided) {
        (true, _) => MIN_BODY - 4,
        (false, false) => MIN_BODY,
        (false, true) => 4 * MIN_BODY,
    };
    if body < least {
        return Verdict::CleanUpTo(at);
    }
    Verdict::Secret(start..end, Confidence::Certain)
}

fn in_label(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' '
}

/// The length of the base64 at the front of `text`, in which JSON may have escaped a slash.
fn line_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        match text[length..] {
            [b'\\', b'/', ..] => length += 2,
            [b, ..] if b.is_ascii_alphanumeric() || b"+/=".contains(&b) => length += 1,
            _ => return length,
        }
    }
}

/// Skips what lies between two lines of a key: space, escapes, quotes and comment marks.
fn skip_gap(text: &[u8], mut at: usize) -> usize {
    loop {
        match text[at..] {
            [b'\\', b'n' | b'r' | b't', ..] => at += 2,
            [b'+', b' ' | b'\n' | b'\r' | b'"', ..] if !text[at - 1].is_ascii_alphanumeric() => {
                at += 1;
            }
            [b'/', b'/', b' ', ..] => at += 3,
            [b, ..] if b.is_ascii_whitespace() || b"\\\"'`,#>*".contains(&b) => at += 1,
            _ => return at,
        }
    }
}
