//! The built-in tools, beside the one that each skill has.

mod load;
pub mod policy;
mod ranking;
pub mod read;

mod search;

pub use ranking::rank;
pub use search::cut_query;

use crate::call::tool::Tool;

/// The tools that reach the skills.
pub fn for_skills() -> Vec<Box<dyn Tool>> {
    vec![Box::new(search::Search), Box::new(load::Load), Box::new(read::Read)]
}
