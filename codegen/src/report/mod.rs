//! What a check found, and the formats that it is printed in.

#[cfg(feature = "cli")]
pub mod sarif;
pub mod text;

#[cfg(feature = "cli")]
pub mod github;
