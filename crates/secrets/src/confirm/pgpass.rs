//! Confirms the password of a line such as `host:5432:database:user:password`.

use std::ops::Range;

use super::named;
use super::verdict::Verdict;
use crate::bytes::count;
use crate::value::{placeholder, words};

const MAX_NAME: usize = 64;
const MAX_PASSWORD: usize = 256;

/// `keyword` is the port, with the colons around it.
pub(crate) fn confirm(text: &[u8], keyword: Range<usize>) -> Verdict {
    let in_name = |byte| words::is_name_byte(byte) || b"*.-@".contains(&byte);
    let host = count(text[..keyword.start].iter().rev().take(4 * MAX_NAME), in_name);
    // In a longer row of fields, such as an ARN, a colon comes before what would be the host.
    if host == 0 || text[..keyword.start - host].ends_with(b":") {
        return Verdict::Clean;
    }
    let mut start = keyword.end;
    for _field in ["database", "user"] {
        let length = count(text[start..].iter().take(MAX_NAME), in_name);
        if length == 0 || text.get(start + length) != Some(&b':') {
            return Verdict::Clean;
        }
        start += length + 1;
    }
    let in_password = |byte: u8| byte.is_ascii_graphic() && !b"\"'`".contains(&byte);
    let end = start + count(text[start..].iter().take(MAX_PASSWORD), in_password);
    let password = text[start..end].strip_suffix(b"\\n").unwrap_or(&text[start..end]);
    let has_more_fields = password.windows(2).any(|pair| pair[1] == b':' && pair[0] != b'\\');
    if has_more_fields || !named::is_password(password) || placeholder::is_cut(&text[end..]) {
        return Verdict::CleanUpTo(end);
    }
    Verdict::Secret(start..start + password.len(), named::confidence_of_value(password))
}
