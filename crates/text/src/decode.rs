//! Turns a file's bytes into text, and back. Every reader in the compiler and the server goes
//! through here, so that none finds what another misses.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// A file's text: UTF-8, unless a byte-order mark says UTF-16.
pub struct Decoded<'b> {
    /// Without the mark, with line endings untouched, and with U+FFFD for what is malformed.
    pub text: Cow<'b, str>,
    /// How it was stored.
    pub encoding: Encoding,
    /// Whether it has a malformed sequence or a NUL, as a file in any other encoding does.
    pub is_damaged: bool,
}

/// How a text file is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8 without a byte-order mark.
    #[default]
    Utf8,
    /// UTF-8 with one.
    MarkedUtf8,
    /// Little-endian UTF-16, with its mark.
    Utf16Le,
    /// Big-endian UTF-16, with its mark.
    Utf16Be,
}

const MARK: &str = "\u{feff}";

/// Any bytes give a text.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, used, is_malformed) = UTF_8.decode(bytes);
    let encoding = if used == UTF_16LE {
        Encoding::Utf16Le
    } else if used == UTF_16BE {
        Encoding::Utf16Be
    } else if bytes.starts_with(MARK.as_bytes()) {
        Encoding::MarkedUtf8
    } else {
        Encoding::Utf8
    };
    let is_damaged = is_malformed || memchr::memchr(0, text.as_bytes()).is_some();
    Decoded { text, encoding, is_damaged }
}

/// The text of a file that is not damaged, which [`Encoding::encode`] turns into the same bytes.
/// Whatever rewrites a file reads it with this.
pub fn text(bytes: &[u8]) -> Option<(Cow<'_, str>, Encoding)> {
    let Decoded { text, encoding, is_damaged } = decode(bytes);
    if is_damaged { None } else { Some((text, encoding)) }
}

/// The text of any file, damaged or not, as UTF-8.
pub fn readable(bytes: &[u8]) -> Cow<'_, [u8]> {
    match decode(bytes).text {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    }
}

/// `new`, whose lines end in LF, in the encoding and with the line endings of the file `old`.
pub fn stored_like(old: &[u8], new: &str) -> Vec<u8> {
    let (old, encoding) = text(old).unwrap_or_default();
    encoding.encode(&new.replace('\n', newline_of(&old)))
}

/// How the first line of a text ends.
pub fn newline_of(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// CRLF and a lone CR become LF. NULs between CR and LF do not make two lines of one.
pub fn unify_newlines(text: &str) -> String {
    let mut pieces = text.split('\r');
    let mut unified = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        unified.push('\n');
        unified += piece.trim_start_matches('\0').strip_prefix('\n').unwrap_or(piece);
    }
    unified
}

impl Encoding {
    /// Whether it is UTF-8, with or without a mark.
    pub fn is_utf8(self) -> bool {
        matches!(self, Self::Utf8 | Self::MarkedUtf8)
    }

    /// Its name, for people.
    pub fn name(self) -> &'static str {
        if self.is_utf8() { "UTF-8" } else { "UTF-16" }
    }

    /// The inverse of [`text`]. `encoding_rs` writes no UTF-16.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = MARK.encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::MarkedUtf8 => [MARK, text].concat().into(),
            Self::Utf16Le => units.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units.flat_map(u16::to_be_bytes).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn what_may_be_rewritten_gives_its_own_bytes_back(
            mark in prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]),
            rest in prop::collection::vec(any::<u8>(), 0..6),
        ) {
            let bytes = [mark, &rest].concat();
            if let Some((text, encoding)) = text(&bytes) {
                prop_assert_eq!(encoding.encode(&text), bytes);
            }
        }
    }

    #[test]
    fn a_damaged_file_is_read_but_not_rewritten() {
        for (bytes, read) in [(&b"caf\xe9"[..], "caf\u{fffd}"), (b"a\0b\0", "a\0b\0")] {
            assert_eq!(decode(bytes).text, read);
            assert_eq!(text(bytes), None);
        }
    }
}
