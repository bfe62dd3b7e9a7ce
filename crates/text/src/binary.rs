//! Tells a binary file from a damaged text. Both have NULs, or bytes that are not UTF-8.

use crate::decode;

/// The extensions of files that an interpreter runs.
pub const SCRIPTS: [&str; 12] =
    ["py", "sh", "bash", "zsh", "ps1", "bat", "cmd", "js", "mjs", "cjs", "rb", "pl"];

const PROGRAMS: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ"];
/// Formats whose start can pass for text.
const SIGNATURES: [&[u8]; 5] = [b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"!<arch>\n"];
/// A binary format shows itself in so many bytes.
const HEAD: usize = 1024;
/// The tags and lengths that open a format such as DER lie in so many.
const OPENING: usize = 16;
/// In a text, at most one byte in so many is odd. In compressed data, one in ten is a control.
const BYTES_PER_ODDITY: usize = 16;

/// Whether the file at `path` is no text at all.
pub fn is_binary(path: &str, bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEAD)];
    let decoded = decode::decode(head);
    if !decoded.encoding.is_utf8() {
        return false;
    }
    // The start alone clears most files, and the rest of those is never read.
    let is_utf8_text = || {
        memchr::memchr(0, bytes).is_none()
            && encoding_rs::Encoding::utf8_valid_up_to(bytes) == bytes.len()
    };
    starts_as_binary(path, bytes, &decoded.text) && !is_utf8_text()
}

/// `decoded` is the text of the file's [`HEAD`].
fn starts_as_binary(path: &str, bytes: &[u8], decoded: &str) -> bool {
    let head = &bytes[..bytes.len().min(HEAD)];
    // No padding takes what is run or followed out of a review.
    let extension = extension(path);
    let is_read = extension == "md" || SCRIPTS.contains(&&*extension) || bytes.starts_with(b"#!");
    if is_read {
        // `MZ` can start a script too, but only a program has the header that follows it.
        return is_program(bytes) && head.contains(&0);
    }
    // Even UTF-32 has no more than three NULs in a row.
    if is_program(bytes)
        || SIGNATURES.iter().any(|start| bytes.starts_with(start))
        || head.windows(4).any(|four| four == [0; 4])
    {
        return true;
    }
    if head.iter().take(OPENING).filter(|byte| is_control(char::from(**byte))).count() > 1 {
        return true;
    }
    // A legacy encoding is malformed all over, but has no NUL.
    let has_nul = head.contains(&0);
    let is_odd = |c: &char| is_control(*c) || (has_nul && *c == '\u{fffd}');
    decoded.chars().filter(is_odd).count() * BYTES_PER_ODDITY > head.len()
}

/// Whether the bytes start as ELF, Mach-O or PE does.
pub fn is_program(bytes: &[u8]) -> bool {
    PROGRAMS.iter().any(|start| bytes.starts_with(start))
}

/// What follows a path's last dot, in lower case.
pub fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or(String::new(), |(_, end)| end.to_lowercase())
}

/// Whether it is a control character that no text needs, in any encoding.
fn is_control(c: char) -> bool {
    c.is_ascii_control() && !matches!(c, '\0' | '\t'..='\r' | '\u{1b}')
}
