//! Finds credentials in text, for the build-time gate, the run-time guard and `scan`.
//!
//! An automaton, generated ahead of time, finds keywords. Each hit is then confirmed in place
//! by the module for its kind, and dropped if it is a placeholder.

mod bytes;
mod cursor;
mod finding;
mod kind;

mod formats;
mod value;

mod automaton;

mod confirm;

mod scanner;

mod file;

#[cfg(all(test, feature = "generate"))]
mod tests;

#[cfg(feature = "generate")]
pub use automaton::generate::{FormatFault, TableError, build_table};
#[cfg(feature = "generate")]
pub use automaton::keywords::Keywords;
pub use cursor::Cursor;
pub use file::{FileReport, FileSecret, Site, Unread, key_store, unread};
pub use finding::{Confidence, Finding, redact};
pub use formats::{CustomFormat, FORMATS, Format};
pub use scanner::Scanner;
pub use value::key_name::{is_secret_key, may_be_secret_key};
