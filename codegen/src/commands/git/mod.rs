//! Reads a repository through the user's own git. Nothing is checked out, so no hook, filter or
//! submodule of that repository is run.

mod error;

mod repository;

mod refs;

mod download;

pub use download::Download;
pub use error::Error;
pub use refs::Refs;
pub use repository::{Item, Repository};
