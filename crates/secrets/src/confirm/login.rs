//! Confirms the password of a `user:password` pair, in a URL or after a command's `-u`.

use super::named;
use super::verdict::Verdict;
use crate::bytes::count;
use crate::finding::Confidence;
use crate::value::{placeholder, reference, words};

const MAX_LOGIN: usize = 512;

/// `at` is just after the scheme's slashes.
pub(crate) fn confirm_url(text: &[u8], at: usize) -> Verdict {
    let length = count(text[at..].iter().take(MAX_LOGIN), |byte| in_login(byte) && byte != b'/');
    let authority = &text[at..at + length];
    let clean = Verdict::CleanUpTo(at + length);
    // The last `@`, because people leave those in a password unescaped.
    let Some(sign) = memchr::memrchr(b'@', authority) else {
        return clean;
    };
    let Some(colon) = memchr::memchr(b':', &authority[..sign]) else {
        return clean;
    };
    let (password, host) = (&authority[colon + 1..sign], &authority[sign + 1..]);
    // A comma or a query before the `@` means that it belongs to something after the URL.
    let stray = authority[..colon].iter().any(|b| b"?#,;=".contains(b))
        || matches!(
            password.get(count(password, |b| b.is_ascii_digit())),
            Some(b'?' | b',' | b';')
        );
    if stray || host.is_empty() {
        return clean;
    }
    // An escape stands for one character.
    let escapes = memchr::memchr_iter(b'%', password).count();
    if password.len() < 8 + 2 * escapes || is_made_up(password) {
        return clean;
    }
    let real_host = !is_example_host(host);
    let confidence = if words::is_random(password) || real_host && named::is_password(password) {
        Confidence::Certain
    } else if real_host && host_name(host).contains(&b'.') {
        Confidence::Possible
    } else {
        return clean;
    };
    Verdict::Secret(at + colon + 1..at + sign, confidence)
}

/// `at` is just after `-u ` or `--user `.
pub(crate) fn confirm_option(text: &[u8], at: usize) -> Verdict {
    let at = at + count(text[at..].iter().take(2), |b| b"\\\"'".contains(&b));
    let end = at + count(text[at..].iter().take(MAX_LOGIN), in_login);
    match memchr::memchr(b':', &text[at..end]).map(|colon| at + colon + 1) {
        Some(start) if named::is_password(&text[start..end]) => {
            Verdict::Secret(start..end, named::confidence_of_value(&text[start..end]))
        }
        _ => Verdict::CleanUpTo(end),
    }
}

fn in_login(byte: u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'' | b'`' | b'\\' | b'<' | b'>')
}

fn is_made_up(password: &[u8]) -> bool {
    password.iter().any(|byte| b"[]{}".contains(byte))
        || reference::is_reference(password)
        || placeholder::is_placeholder(password)
}

fn host_name(host: &[u8]) -> &[u8] {
    &host[..count(host, |b| words::is_name_byte(b) || b == b'.' || b == b'-')]
}

/// Hosts that are reserved for documentation, or that name no machine but the reader's.
fn is_example_host(host: &[u8]) -> bool {
    let name = host_name(host);
    let mut labels = name.split(|&byte| byte == b'.');
    name == b"127.0.0.1" || labels.any(|label| words::among(label, "localhost example host test"))
}
