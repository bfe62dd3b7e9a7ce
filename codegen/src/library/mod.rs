//! The nouns that every stage shares.

pub mod calendar;
pub mod content;
pub mod diagnostic;
pub mod flag;
pub mod glob;
pub mod licence;
pub mod name;
pub mod plugin;
pub mod rule;
pub mod selection;
pub mod upstream;
