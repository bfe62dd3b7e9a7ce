//! Compiles a folder of agent skills into the tables of a static MCP server.
//!
//! Data flows one way: discover → parse → check → link → emit. A build script calls
//! [`build_script`]; the `skillbake` command calls [`check`] and [`emit`], the same front end.

mod analysis;
mod build_script;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod commands;
mod config;
mod discover;
mod emit;
mod error;
mod gate;
mod library;
mod lock;
mod parse;
mod render;
mod syntax;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bake;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
pub mod report;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod sources;

pub use build_script::build_script;
pub use check::{CheckedLibrary, Outcome, RULES};
#[doc(hidden)]
pub use emit::Image;
pub use emit::{Toolchain, emit};
pub use error::Error;
pub use gate::check;
pub use library::rule::Rule;
pub use library::selection::{Profile, Selection};
