//! Reads a command line as bash would.

mod parse;
mod rough;
mod syntax;

mod walk;

pub use parse::INVALID;
pub use rough::read as read_roughly;
pub use walk::read;
