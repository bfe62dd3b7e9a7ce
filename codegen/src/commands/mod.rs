//! The work of each command beside `check`. Nothing here parses arguments or prints.

pub mod author;
pub mod build;
pub mod dev;
mod evals_folder;
mod git;
pub mod import;
pub mod inspect;
pub mod line_endings;
pub mod withdraw;

pub mod diff;
pub mod publish;
pub mod triggers;

pub mod eval;
pub mod sources;
