//! Compiles a folder of agent skills into the tables of a static MCP server.
//!
//! Data flows one way: discover → parse → check → link → emit. A build script calls
//! [`build_script`]; the `skillbake` command calls [`check`] and [`emit`], the same front end.

mod build_script;
mod bundle;
mod calendar;
mod capability;
mod check;
mod checkout;
mod config;
mod diagnostic;
mod discover;
mod emit;
mod error;
mod flag;
mod gate;
mod glob;
mod licence;
mod likeness;
mod link;
mod lock;
mod meaning;
mod name;
mod offer;
mod parse;
mod plugin;
mod risk;
mod rule;
mod selection;
mod source;
mod syntax;
mod upstream;

#[cfg(feature = "cli")]
pub mod author;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bake;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod dev;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod diff;
#[cfg(feature = "cli")]
mod foreign;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
#[cfg(feature = "cli")]
mod git;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod import;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod inspect;
pub mod report;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod sources;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod triggers;

pub use build_script::build_script;
pub use check::{CheckedLibrary, Outcome, RULES};
#[doc(hidden)]
pub use emit::Image;
pub use emit::{Toolchain, emit};
pub use error::Error;
pub use gate::check;
pub use rule::Rule;
pub use selection::{Profile, Selection};
