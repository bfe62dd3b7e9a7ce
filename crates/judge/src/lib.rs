//! Judges file operations and commands by a policy. The server and its hooks ask it, and the
//! compiler runs a policy's test cases through it.
//!
//! It is a guard rail, not a sandbox: it sees what an agent says that it will do, and not what a
//! program then does.
#![expect(missing_docs, reason = "a field that is named for what it holds has no comment")]

mod args;
mod braces;
mod windows;

mod effects;
mod place;

mod interpreters;
mod project;

mod wrappers;

mod reader;

mod bash;
mod commands;
mod powershell;

mod shells;

mod rulebook;

pub use place::Place;
pub use project::{Disk, Project};
pub use rulebook::{Exceptions, Ground, Rulebook, Ruling};
pub use shells::Shell;
