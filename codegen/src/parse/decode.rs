//! Turns a file's bytes into text, however its editor saved it, and back.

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

/// Whether valid UTF-8 is already in the form that the parsers read.
pub fn is_plain(text: &str) -> bool {
    !text.starts_with('\u{feff}') && memchr::memchr2(b'\r', 0, text.as_bytes()).is_none()
}

/// The text of a Unicode file, line endings untouched and without its byte-order mark. A legacy
/// encoding gives nothing: which one it is could only be guessed.
pub fn decode(bytes: &[u8]) -> Option<(String, Encoding)> {
    // Without a mark, the zero bytes of a leading ASCII character give the form away.
    let form = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => Form::Utf32 { big_endian: false },
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => Form::Utf32 { big_endian: true },
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => Form::Utf16 { big_endian: false },
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => Form::Utf16 { big_endian: true },
        _ => Form::Utf8,
    };
    let text: String = match form {
        Form::Utf8 => str::from_utf8(bytes).ok()?.to_owned(),
        Form::Utf16 { big_endian } => {
            let (units, []) = bytes.as_chunks() else { return None };
            let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<_, _>>().ok()?
        }
        Form::Utf32 { big_endian } => {
            let (units, []) = bytes.as_chunks() else { return None };
            let unit = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
            units.iter().copied().map(unit).map(char::from_u32).collect::<Option<_>>()?
        }
    };
    let bare = text.strip_prefix('\u{feff}');
    let encoding = Encoding { form, byte_order_mark: bare.is_some() };
    (!text.contains('\0')).then(|| (bare.unwrap_or(&text).to_owned(), encoding))
}

/// CRLF and a lone CR become LF.
pub fn unify_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Encoding {
    pub fn is_utf8(self) -> bool {
        self.form == Form::Utf8
    }

    pub fn name(self) -> &'static str {
        match self.form {
            Form::Utf8 => "UTF-8",
            Form::Utf16 { .. } => "UTF-16",
            Form::Utf32 { .. } => "UTF-32",
        }
    }

    /// The inverse of [`decode`].
    #[cfg(feature = "cli")]
    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = if self.byte_order_mark { &format!("\u{feff}{text}") } else { text };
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
