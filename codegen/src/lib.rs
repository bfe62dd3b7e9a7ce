//! Compiles a folder of agent skills into the tables of a static MCP server.
//!
//! Data flows one way: discover → parse → check → render → emit. A build script calls
//! [`build_script`], and the `skillbake` command runs the same front end.

mod library;

mod config;
mod syntax;

mod discover;

mod parse;

mod analysis;

mod render;

#[cfg(feature = "fuzz")]
pub mod fuzz;
mod lock;

mod check;

mod emit;
mod report;

mod error;
#[cfg(feature = "cli")]
mod template;

mod gate;

mod build_script;
#[cfg(feature = "cli")]
mod commands;

#[cfg(feature = "cli")]
pub mod cli;

pub use build_script::build_script;
