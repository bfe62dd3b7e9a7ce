//! Confirms values that only a variable's name or a header makes suspect.

use std::ops::Range;

use super::verdict::Verdict;
use super::wrapped;
use crate::bytes::{count, starts_word};
use crate::finding::Confidence;
use crate::value::key_name::Secrecy;
use crate::value::literal::MIN_PASSWORD;
use crate::value::{key_name, literal, placeholder, reference, words};

/// How far a name may reach on each side of its keyword.
const MAX_NAME: usize = 48;
/// A shorter value looks random by chance too often to fail a build.
const MIN_CERTAIN: usize = 12;
/// A name with one of these says that its value is meant to be seen.
const SHOWN: &str = "public publishable example sample fake dummy mock";

/// `keyword` lies somewhere in a name, to which a value may be assigned.
pub(crate) fn confirm_assignment(text: &[u8], keyword: Range<usize>) -> Verdict {
    let Range { start: name_start, end: name_end } = name_around(text, keyword);
    // The end of a path such as `Service::ApiKey` is a type, not a variable.
    if text[..name_start].ends_with(b"::") {
        return Verdict::CleanUpTo(name_end);
    }
    let name = &text[name_start..name_end];
    let Some(at) = skip_operator(text, name_end, name.starts_with(b"--")) else {
        return Verdict::CleanUpTo(name_end);
    };
    let (range, literal) = literal::read(text, at);
    let value = &text[range.clone()];
    let is_short = literal::is_plain(value) || value.len() < MIN_PASSWORD;
    if !literal || is_short || placeholder::is_cut(&text[range.end..]) {
        return Verdict::CleanUpTo(range.end);
    }
    if let Some(secrecy) = key_name::classify(name)
        && fits(secrecy, value)
        && !is_shared_link(text, name_start..name_end, value)
    {
        return Verdict::Secret(range, confidence(name, secrecy, value));
    }
    Verdict::CleanUpTo(range.end)
}

/// How sure it is that a value which [`fits`] its name is a secret.
pub(crate) fn confidence(name: &[u8], secrecy: Secrecy, value: &[u8]) -> Confidence {
    if secrecy == Secrecy::Ambiguous || words::split(name).any(|word| words::among(word, SHOWN)) {
        return Confidence::Possible;
    }
    confidence_of_value(value)
}

/// The same, where the value's place plainly means a secret.
pub(crate) fn confidence_of_value(value: &[u8]) -> Confidence {
    if value.len() >= MIN_CERTAIN && words::is_random(value) && !words::is_respelled(value) {
        return Confidence::Certain;
    }
    Confidence::Possible
}

/// The name that a keyword lies in.
pub(crate) fn name_around(text: &[u8], keyword: Range<usize>) -> Range<usize> {
    let in_name = |byte| words::is_name_byte(byte) || byte == b'-';
    let end = keyword.end + count(text[keyword.end..].iter().take(MAX_NAME), in_name);
    let mut start =
        keyword.start - count(text[..keyword.start].iter().rev().take(MAX_NAME), in_name);
    if start < keyword.start && text[..start].ends_with(b"\\") {
        start += 1;
    }
    start..end
}

/// Whether `value` looks like the kind of secret that its name promises.
pub(crate) fn fits(secrecy: Secrecy, value: &[u8]) -> bool {
    match secrecy {
        Secrecy::Password => is_password(value),
        Secrecy::Key => is_key(value, 12),
        Secrecy::Ambiguous => is_key(value, 20),
    }
}

/// `keyword` is an authorization scheme and its space.
pub(crate) fn confirm_header(text: &[u8], keyword: Range<usize>) -> Verdict {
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
        let is_header = follows_header_name(&text[..keyword.start]);
        let confidence = if is_header { confidence_of_value(value) } else { Confidence::Possible };
        return Verdict::Secret(start..end, confidence);
    }
    Verdict::CleanUpTo(read)
}

/// Whether `value` looks like a key that a machine issued, at least `least` bytes long.
pub(crate) fn is_key(value: &[u8], least: usize) -> bool {
    let in_key = |&b: &u8| b.is_ascii_graphic() && !b"()[]{}<>\\,;\"'`".contains(&b);
    value.len() >= least
        && value.iter().all(in_key)
        && words::is_random(value)
        && !is_public(value)
        && !reference::is_reference(value)
        && !placeholder::is_placeholder(value)
}

/// Whether `value` looks like a password that someone generated, or chose in earnest.
pub(crate) fn is_password(value: &[u8]) -> bool {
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

/// Hosts of files put an id, as `token`, in the links that they give out to be shared.
pub(crate) fn is_shared_link(text: &[u8], name: Range<usize>, value: &[u8]) -> bool {
    let is_in_query =
        ["?", "&", "&amp;"].iter().any(|mark| text[..name.start].ends_with(mark.as_bytes()));
    is_in_query && &text[name] == b"token" && is_uuid(value)
}

fn is_uuid(value: &[u8]) -> bool {
    value.split(|&byte| byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])
        && value.iter().all(|&byte| byte == b'-' || byte.is_ascii_hexdigit())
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
pub(crate) fn skip_operator(text: &[u8], name_end: usize, is_option: bool) -> Option<usize> {
    let skip = |at: usize, set: &[u8]| literal::skip(text, at, set);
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
