//! Compiles a folder of agent skills into the tables of a static MCP server.
//!
//! Data flows one way: discover → parse → check → link → emit. A build script calls
//! [`build_script`]; the `skillbake` command calls [`check`] and [`emit`], the same front end.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bake;
mod library;

mod config;
mod syntax;

mod discover;

mod parse;

mod analysis;

mod render;

#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod lock;

mod check;

mod emit;
pub mod report;

mod error;

mod gate;

mod build_script;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod commands;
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
