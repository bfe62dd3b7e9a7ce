//! Templates, which are servers without a library: finding one, compiling one that is missing, and
//! baking a library into it.

pub mod bake;
pub mod file;
mod program;

mod server_code;

mod toolchain;

mod error;

mod cache;

mod cargo;

pub mod vendor;

mod finder;

pub use file::Template;
pub use finder::{Finder, Wanted};
pub use server_code::{EmbeddedFile, ServerCode};
