//! The work of each command beside `check` and `build`. Nothing here parses arguments or prints.

pub mod author;
pub mod dev;
pub mod diff;
pub mod import;
pub mod inspect;
pub mod triggers;
