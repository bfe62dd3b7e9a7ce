//! Why a library could not be checked at all.

use crate::discover;
use crate::library::calendar::BadEpoch;
use crate::library::diagnostic::Diagnostic;
use crate::report::text;

/// Why a library could not be checked at all. Its text starts with `error`, as a diagnostic's does.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The config is not valid.
    #[error("{}", text::diagnostic(.0, false))]
    Config(Box<Diagnostic>),
    /// The library's folders, or the files that set it up, cannot be read.
    #[error("error: {0}")]
    Discover(discover::Error),
    /// Today's date, on which waivers depend, is not known.
    #[error("error: {0}")]
    Date(#[from] BadEpoch),
    /// The system gives no more threads.
    #[error("error: cannot start a thread: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Error {
    /// The text for a message that already starts with `error:`.
    #[cfg(feature = "cli")]
    pub(crate) fn without_label(&self) -> String {
        let text = self.to_string();
        text.strip_prefix("error: ").unwrap_or(&text).to_owned()
    }
}
