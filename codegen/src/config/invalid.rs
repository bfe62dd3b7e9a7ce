//! Why the config, or a file that it names, cannot be used.

use std::ops::Range;

use serde_spanned::Spanned;

use crate::library::content::Content;

#[derive(Debug)]
pub struct Invalid {
    pub span: Range<usize>,
    pub message: String,
    pub help: String,
}

impl Invalid {
    pub fn at<T>(value: &Spanned<T>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span: value.span(), message: message.into(), help: help.into() }
    }

    /// Where a file stops being Unicode text, and what to do about it.
    pub fn not_unicode(file: &Content) -> Self {
        let text = file.scannable();
        let malformed = str::from_utf8(file.bytes()).err().map(|error| error.valid_up_to());
        let (at, cause) = match (memchr::memchr(0, text), malformed) {
            (Some(at), _) => {
                (at, "it holds a NUL, as UTF-32 and UTF-16 without a byte-order mark do".into())
            }
            (None, malformed) => {
                let at = memchr::memmem::find(text, "\u{fffd}".as_bytes()).or(malformed);
                let cause = match malformed {
                    Some(at) if file.encoding().is_utf8() => format!(
                        "byte 0x{:02X} suggests a legacy encoding such as Windows-1252",
                        file.bytes()[at]
                    ),
                    _ => "its UTF-16 is cut short or malformed".into(),
                };
                (at.unwrap_or(0), cause)
            }
        };
        let message = format!("this file is not Unicode text: {cause}");
        let help = "save it as UTF-8, which most editors offer under \"Save As\" or \"Save with Encoding\"";
        Self { span: at..at, message, help: help.into() }
    }
}
