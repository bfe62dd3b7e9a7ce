//! The keyword automaton: how its table is generated, laid out and stepped.

#[cfg(feature = "generate")]
pub mod generate;
#[cfg(feature = "generate")]
pub mod keywords;
#[cfg(feature = "generate")]
pub mod shape;
pub mod step;
pub mod table;
