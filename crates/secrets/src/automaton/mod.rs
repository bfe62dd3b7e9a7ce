//! The keyword automaton: how its table is generated, laid out and stepped.

pub mod table;

#[cfg(feature = "generate")]
pub mod shape;
pub mod step;

#[cfg(feature = "generate")]
pub mod generate;

#[cfg(feature = "generate")]
pub mod keywords;
