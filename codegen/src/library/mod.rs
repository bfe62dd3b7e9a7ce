//! The nouns that every stage shares.

pub mod cache;
pub mod calendar;
pub mod content;
pub mod diagnostic;
pub mod evals;
pub mod flag;
pub mod lfs;
pub mod licence;
pub mod name;
pub mod secret_table;
pub mod selection;

pub mod glob;
pub mod plugin;
pub mod rule;
pub mod upstream;
