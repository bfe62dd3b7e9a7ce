//! The work of each command beside `check` and `build`. Nothing here parses arguments or prints.

pub mod author;
pub mod dev;
pub mod import;
pub mod inspect;
pub mod triggers;

pub mod diff;
