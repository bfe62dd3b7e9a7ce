//! What a check found, and the formats that it is printed in.

pub mod sarif;
pub mod text;

pub mod github;

pub use crate::library::diagnostic::{Diagnostic, LeftOut, Listed, Report, Severity, Summary};
