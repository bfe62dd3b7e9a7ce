//! Finds credentials in text, for the build-time gate, the run-time guard and `scan`.
//!
//! An automaton, generated ahead of time, finds keywords. Each hit is then confirmed in place
//! by the module for its kind, and dropped if it is a placeholder.

mod cursor;

mod automaton;
mod confirm;
mod file;
mod formats;
mod scanner;
mod value;

#[cfg(all(test, feature = "generate"))]
mod tests;

use std::ops::Range;

#[cfg(feature = "generate")]
pub use automaton::generate::FormatFault;
#[cfg(feature = "generate")]
pub use automaton::generate::TableError;
#[cfg(feature = "generate")]
pub use automaton::generate::build_table;
#[cfg(feature = "generate")]
pub use automaton::keywords::Keywords;
pub use cursor::Cursor;
pub use file::{FileReport, FileSecret, Site, Unread, key_store, unread};
pub use formats::{FORMATS, Format};
pub use scanner::Scanner;
use scanner::overlay;
pub use value::key_name::{is_secret_key, may_be_secret_key};

/// An in-house token format: a `[[secret]]` entry of the config.
#[derive(Clone, Debug)]
pub struct CustomFormat {
    /// The name that findings carry.
    pub id: String,
    /// The literal, case-sensitive start of every token.
    pub prefix: String,
    /// The characters and ranges that may follow the prefix, such as `a-zA-Z0-9`.
    pub alphabet: String,
    /// The least and the greatest length of the part after the prefix.
    pub length: (usize, usize),
}

/// Where a secret is and what kind it is. It never holds the secret itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding<'t> {
    /// The bytes of the secret; for one wrapped in base64, of the whole wrapper.
    pub range: Range<usize>,
    /// The format's id, such as `github-token`.
    pub format: &'t str,
    /// The format's name for people; the id for an in-house format.
    pub label: &'t str,
    /// How sure the scanner is.
    pub confidence: Confidence,
}

/// How sure the scanner is of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The value identifies itself as a credential, or is random and plainly named as one.
    Certain,
    /// Only its variable's name or its header makes the value suspect.
    Possible,
}

impl std::fmt::Display for Confidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Certain => "certain",
            Self::Possible => "possible",
        })
    }
}

/// Returns `text` with each finding replaced by `[REDACTED]`.
///
/// The findings may come in any order. Those that overlap share one replacement.
pub fn redact(text: &str, findings: &[Finding<'_>]) -> String {
    let mut ranges: Vec<_> = findings.iter().map(|f| f.range.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        let start = text.floor_char_boundary(range.start);
        if start >= copied {
            redacted.push_str(&text[copied..start]);
            redacted.push_str("[REDACTED]");
        }
        copied = copied.max(start).max(text.ceil_char_boundary(range.end));
    }
    redacted.push_str(&text[copied..]);
    redacted
}
