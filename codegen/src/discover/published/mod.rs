//! Tells the skills that a repository publishes from its copies, translations and samples.

mod place;

mod candidates;

mod choice;

pub use choice::{Choice, Declared, Scope};
