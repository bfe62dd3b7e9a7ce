//! Turns a file's bytes into text, however its editor saved it, and back. Every reader in the
//! compiler and the server goes through here, so that none finds what another misses.

use std::borrow::Cow;

const MARK: &str = "\u{feff}";

/// How a text file is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    form: Form,
    byte_order_mark: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Utf8,
    Utf16 {
        big_endian: bool,
    },
    Utf32 {
        big_endian: bool,
    },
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

/// The text of a Unicode file, line endings untouched and without its byte-order mark. A legacy
/// encoding gives nothing: which one it is could only be guessed.
pub fn text(bytes: &[u8]) -> Option<(Cow<'_, str>, Encoding)> {
    let form = Form::of(bytes);
    let whole: Cow<'_, str> = match form {
        Form::Utf8 => str::from_utf8(bytes).ok()?.into(),
        Form::Utf16 { big_endian } => {
            if !bytes.len().is_multiple_of(2) {
                return None;
            }
            String::from_utf16(&utf16_units(bytes, big_endian)).ok()?.into()
        }
        Form::Utf32 { big_endian } => {
            let (units, []) = bytes.as_chunks() else { return None };
            let unit = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
            units
                .iter()
                .map(|bytes| char::from_u32(unit(*bytes)))
                .collect::<Option<String>>()?
                .into()
        }
    };
    if memchr::memchr(0, whole.as_bytes()).is_some() {
        return None;
    }
    match whole.strip_prefix(MARK) {
        Some(bare) => Some((bare.to_owned().into(), Encoding { form, byte_order_mark: true })),
        None => Some((whole, Encoding { form, byte_order_mark: false })),
    }
}

/// As much of a file as can be read: its text as UTF-8 if it is text, and else its own bytes.
/// UTF-16 that has its mark is read even if it is damaged.
pub fn readable(bytes: &[u8]) -> Cow<'_, [u8]> {
    let form = Form::of(bytes);
    if form == Form::Utf8 {
        return bytes.strip_prefix(MARK.as_bytes()).unwrap_or(bytes).into();
    }
    if let Some((text, _)) = text(bytes) {
        return text.into_owned().into_bytes().into();
    }
    match (form, bytes) {
        (Form::Utf16 { big_endian }, [0xfe | 0xff, _, rest @ ..]) => {
            String::from_utf16_lossy(&utf16_units(rest, big_endian)).into_bytes().into()
        }
        _ => bytes.into(),
    }
}

/// CRLF and a lone CR become LF.
pub fn unify_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Encoding {
    /// Whether it is UTF-8, with or without a mark.
    pub fn is_utf8(self) -> bool {
        self.form == Form::Utf8
    }

    /// Its name, for people.
    pub fn name(self) -> &'static str {
        match self.form {
            Form::Utf8 => "UTF-8",
            Form::Utf16 { .. } => "UTF-16",
            Form::Utf32 { .. } => "UTF-32",
        }
    }

    /// The inverse of [`text`].
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.byte_order_mark { &format!("{MARK}{text}") } else { text };
        match self.form {
            Form::Utf8 => text.into(),
            Form::Utf16 { big_endian } => {
                let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                text.encode_utf16().flat_map(bytes).collect()
            }
            Form::Utf32 { big_endian } => {
                let bytes = if big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
                text.chars().map(u32::from).flat_map(bytes).collect()
            }
        }
    }
}

impl Form {
    /// Without a mark, the zero bytes of a leading ASCII character give the form away.
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => Self::Utf32 { big_endian: false },
            [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => Self::Utf32 { big_endian: true },
            [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => Self::Utf16 { big_endian: false },
            [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => Self::Utf16 { big_endian: true },
            _ => Self::Utf8,
        }
    }
}

fn utf16_units(bytes: &[u8], big_endian: bool) -> Vec<u16> {
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    bytes.as_chunks().0.iter().copied().map(unit).collect()
}
