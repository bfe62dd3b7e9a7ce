//! Compiles a folder of agent skills into the tables of a static MCP server.
//!
//! Data flows one way: discover → parse → check → link → emit. A build script calls
//! [`build_script`]; the `skillbake` command calls [`check`] and [`emit`], the same front end.

mod build_script;
mod check;
mod config;
mod discover;
mod emit;
mod link;
mod lock;
mod parallel;
mod parse;
mod source;

#[cfg(feature = "cli")]
pub mod author;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bake;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
pub mod report;

use std::path::PathBuf;

pub use build_script::build_script;
pub use check::{CheckedLibrary, Outcome, RULES, Rule};
pub use config::Profile;
#[doc(hidden)]
pub use emit::Image;
pub use emit::{Toolchain, emit};

/// Which library to compile, and how strictly.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The layers, highest priority first. The config is read from the first.
    pub dirs: Vec<PathBuf>,
    /// Overrides the config's profile.
    pub profile: Option<Profile>,
    /// Globs to leave out, beside the config's.
    pub exclude: Vec<String>,
    /// Whether a warning fails the check.
    pub deny_warnings: bool,
    /// Whether the library must match its `skillbake.lock`.
    pub locked: bool,
    /// Whether the config is a stranger's, and so may name no path outside the first folder.
    pub confined: bool,
    /// Told what is being done, and how many skills it has been done for.
    pub progress: Option<fn(&str, usize)>,
}

impl Selection {
    fn report(&self, doing: &str, count: usize) {
        self.progress.into_iter().for_each(|progress| progress(doing, count));
    }
}

/// Why a library could not be checked at all.
#[derive(Debug)]
pub enum Error {
    /// The config is not valid.
    Config(Box<report::Diagnostic>),
    /// Anything else. The text names the cause and the fix.
    Other(String),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Config(diagnostic) => f.write_str(&report::text::diagnostic(diagnostic, false)),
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

/// Reads a library and runs every rule on it.
pub fn check(selection: &Selection) -> Result<Outcome, Error> {
    let ahead = parse::Ahead::default();
    let sources = ahead.during(|on_entry| discover::discover(selection, on_entry))?;
    check::check(parse::parse(sources, &ahead, selection), selection)
}
