//! `skillbake.lock`: a library by its bytes, its modes and its stated config.
//!
//! Those are pinned: they make up the digests. What skillbake derives from them, such as a
//! capability or a licence, is recorded for the reviewer, and a later version may derive more.

mod content;
mod details;

mod earlier;
mod team_change;

mod digests;

mod difference;

pub use content::{Entry, Lock, Provenance, RESTORED, STATED, Statement, VERSION, WITHDRAWN};
pub use difference::{Change, Difference};
use serde::Deserialize;
pub use team_change::TeamChange;

/// A value costs far more memory than its text, so their number is limited too.
const MAX_VALUES: usize = 1_500_000;
const MAX_BYTES: usize = 64 << 20;

/// Why a lock file cannot be read. [`Error::help`] gives the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not JSON.
    #[error("it is not a lock file ({0})")]
    Syntax(#[source] serde_json::Error),
    /// It is JSON of another shape. serde's own message would quote the file.
    #[error("it is not a lock file (a field is missing or of the wrong type)")]
    Shape,
    /// It is past a limit.
    #[error("it is larger than a lock file may be: 64 MiB, and 1.5 million values")]
    TooLarge,
    /// A later skillbake wrote it.
    #[error("it has format version {0}, and this skillbake reads up to {VERSION}")]
    Newer(u64),
}

impl Error {
    /// What to do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Self::Newer(_) => "update skillbake",
            _ => "restore it, or write it anew with `skillbake lock`",
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_data() { Self::Shape } else { Self::Syntax(error) }
    }
}

impl Lock {
    /// Reads a lock file of any version.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        let values = memchr::memchr3_iter(b',', b'[', b'{', bytes);
        if bytes.len() > MAX_BYTES || values.count() > MAX_VALUES {
            return Err(Error::TooLarge);
        }
        let text = skillbake_text::decode::readable(bytes);
        let Versioned { version } = serde_json::from_slice(&text)?;
        if version > VERSION.into() {
            return Err(Error::Newer(version));
        }
        Ok(serde_json::from_slice(&text)?)
    }

    /// The file's text.
    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a lock has string keys") + "\n"
    }
}
