//! Works out everything that a server would otherwise compute: prompts, listings and the index.

pub mod bundle;
pub mod dynamic;
pub mod graph;
pub mod index;
pub mod served;
pub mod tool_list;
mod topics;

pub mod listing;
pub mod portable;
pub mod prompt;

pub mod agent;
