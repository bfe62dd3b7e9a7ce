//! Confirms values that only a variable's name or a header makes suspect.

use std::ops::Range;

use super::key_name::{self, Secrecy};
use super::scanner::Verdict;
use super::token::{count, starts_word};
use super::{Confidence, placeholder, reference, words, wrapped};

/// How far a name may reach on each side of its keyword.
const MAX_NAME: usize = 48;
const MIN_PASSWORD: usize = 8;
const MAX_VALUE: usize = 4096;

/// `keyword` lies somewhere in a name, to which a value may be assigned.
pub(super) fn confirm_assignment(text: &[u8], keyword: Range<usize>) -> Verdict {
    let in_name = |byte| words::is_name_byte(byte) || byte == b'-';
    let name_end = keyword.end + count(text[keyword.end..].iter().take(MAX_NAME), in_name);
    let mut name_start = keyword.start;
    name_start -= count(text[..name_start].iter().rev().take(MAX_NAME), in_name);
    if name_start < keyword.start && text[..name_start].ends_with(b"\\") {
        name_start += 1;
    }
    // The end of a path such as `Service::ApiKey` is a type, not a variable.
    if text[..name_start].ends_with(b"::") {
        return Verdict::CleanUpTo(name_end);
    }
    let name = &text[name_start..name_end];
    let Some(at) = skip_operator(text, name_end, name.starts_with(b"--")) else {
        return Verdict::CleanUpTo(name_end);
    };
    let (range, literal) = read_value(text, at);
    let value = &text[range.clone()];
    // Most values are plain words, which are cheaper to rule out than a name is to judge.
    let plain = value.len() < 16 && value.iter().all(u8::is_ascii_lowercase);
    if !literal || plain || value.len() < MIN_PASSWORD || placeholder::is_cut(&text[range.end..]) {
        return Verdict::CleanUpTo(range.end);
    }
    let suspect = key_name::classify(name).is_some_and(|secrecy| match secrecy {
        Secrecy::Password => is_password(value),
        Secrecy::Key => is_key(value, 12),
        Secrecy::Ambiguous => is_key(value, 20),
    });
    if suspect {
        return Verdict::Secret(range, Confidence::Possible);
    }
    Verdict::CleanUpTo(range.end)
}

/// `keyword` is an authorization scheme and its space.
pub(super) fn confirm_header(text: &[u8], keyword: Range<usize>) -> Verdict {
    let in_value = |byte| wrapped::is_base64(byte) || matches!(byte, b'.' | b'~' | b'=');
    if !starts_word(text, keyword.start) {
        return Verdict::Clean;
    }
    let start = keyword.end;
    let read = start + count(&text[start..], in_value);
    let end = read - count(text[start..read].iter().rev(), |byte| byte == b'.');
    let value = &text[start..end];
    let suspect = match text[keyword.start + 1].to_ascii_lowercase() {
        b'a' => is_basic_login(value),
        b'e' => is_key(value, 16),
        // "Token" is an everyday word, so it counts only after the header's name.
        _ => follows_header_name(&text[..keyword.start]) && is_key(value, 16),
    };
    if suspect && !placeholder::is_cut(&text[end..]) {
        return Verdict::Secret(start..end, Confidence::Possible);
    }
    Verdict::CleanUpTo(read)
}

/// Whether `value` looks like a key that a machine issued, at least `least` bytes long.
pub(super) fn is_key(value: &[u8], least: usize) -> bool {
    let in_key = |&b: &u8| b.is_ascii_graphic() && !b"()[]{}<>\\,;\"'`".contains(&b);
    value.len() >= least
        && value.iter().all(in_key)
        && words::is_random(value)
        && !is_public(value)
        && !reference::is_reference(value)
        && !placeholder::is_placeholder(value)
}

/// Whether `value` looks like a password that someone generated, or chose in earnest.
pub(super) fn is_password(value: &[u8]) -> bool {
    let decoration = |byte: &u8| byte.is_ascii_digit() || b"!@#$%^&*?+~".contains(byte);
    // People decorate words at the end, and names in code have their digits in the middle.
    let chosen = value.last().is_some_and(decoration)
        && value.iter().filter(|byte| decoration(byte)).count() >= 2
        && !value.iter().any(|byte| b"./:()[]{}<>".contains(byte));
    value.len() >= MIN_PASSWORD
        && value.iter().all(u8::is_ascii_graphic)
        && value.iter().any(u8::is_ascii_alphabetic)
        && (chosen || words::is_random(value))
        && !is_public(value)
        && !reference::is_reference(value)
        && !placeholder::is_placeholder(value)
}

/// Values that are meant to be shown: URLs, hashes, addresses and publishable keys.
fn is_public(value: &[u8]) -> bool {
    const STARTS: &str = "http:// https:// pk_ pk- pk. phc_ sb_publishable_ ssh- sha256 sha512 \
                          $2a$ $2b$ $2y$ $argon2 $pbkdf2 $6$ pbkdf2_ arn: urn: ./ ../ ~/ ^ eyJ AWS4-";
    let address = value.starts_with(b"0x") && value.len() == 42;
    let path = value.starts_with(b"/") && words::word_share(value) >= 50;
    address || path || STARTS.split(' ').any(|s| value.starts_with(s.as_bytes()))
}

fn is_basic_login(value: &[u8]) -> bool {
    if value.len() < 12 {
        return false;
    }
    let mut buffer = [0; 192];
    let login = wrapped::decode(&value[..count(value, wrapped::is_base64)], &mut buffer);
    let Some(colon) = memchr::memchr(b':', login) else {
        return false;
    };
    // Some services take the key as the user's name, with no password.
    login.iter().all(u8::is_ascii_graphic)
        && (is_password(&login[colon + 1..]) || is_key(&login[..colon], 20))
}

fn follows_header_name(before: &[u8]) -> bool {
    let gap = count(before.iter().rev().take(8), |b| b" :=\\\"'".contains(&b));
    let name = before[..before.len() - gap].last_chunk::<13>();
    name.is_some_and(|name| name.eq_ignore_ascii_case(b"authorization"))
}

/// Skips from the end of a name to its value, if it is given one.
fn skip_operator(text: &[u8], name_end: usize, is_option: bool) -> Option<usize> {
    let skip = |at: usize, set: &[u8]| at + count(text[at..].iter().take(32), |b| set.contains(&b));
    let closed = skip(name_end, b"\\\"'`]*");
    let at = skip(closed, b" \t");
    let after = match &text[at..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':' | b'?', b'=', ..] | [b':', b'-', ..] | [b'=', b'>', ..] => at + 2,
        [b'=', ..] => at + 1,
        [b':', b'*', b'*', b' ', ..] => at + 3,
        [b':', ..] => {
            // A type may come between the name and the value.
            let in_type = |byte| words::is_name_byte(byte) || b" &[]".contains(&byte);
            let typed = at + 1 + count(text[at + 1..].iter().take(MAX_NAME), in_type);
            match text[typed - 1..] {
                [b' ', b'=', b' ', ..] => typed + 1,
                _ => at + 1,
            }
        }
        [b'>', ..] if at == name_end => at + 1,
        [b'i', b's', b' ' | b':', ..] if at > closed => at + 3,
        // A full-width colon.
        [0xEF, 0xBC, 0x9A, ..] => at + 3,
        _ if is_option && at > name_end => at,
        _ => return None,
    };
    Some(skip(after, b" \t"))
}

/// The value at `at`, less its quotes, and whether it is a literal rather than a piece of code.
fn read_value(text: &[u8], at: usize) -> (Range<usize>, bool) {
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
    literal &= !is_expression(&text[at..end]) && !is_number(&text[at..end]);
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
