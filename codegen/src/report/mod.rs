//! What a check found, and the formats that it is printed in.

pub mod github;
pub mod sarif;
pub mod text;

pub use crate::library::diagnostic::{Diagnostic, LeftOut, Level, Listed, Report, Summary};
