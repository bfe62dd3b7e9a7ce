//! The error of the public functions.

use crate::library::diagnostic::Diagnostic;
use crate::report::text;

/// Why a library could not be checked at all.
#[derive(Debug)]
pub enum Error {
    /// The config is not valid.
    Config(Box<Diagnostic>),
    /// Anything else. The text names the cause and the fix.
    Other(String),
}

impl Error {
    /// The text for a message that already starts with `error:`.
    #[cfg(feature = "cli")]
    pub(crate) fn without_label(&self) -> String {
        match self {
            Self::Config(diagnostic) => text::diagnostic(diagnostic, false),
            Self::Other(message) => message.clone(),
        }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Config(diagnostic) => f.write_str(&text::diagnostic(diagnostic, false)),
            Self::Other(message) => write!(f, "error: {message}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}
