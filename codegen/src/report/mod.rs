//! What a check found, and the formats that it is printed in.

#[cfg(feature = "cli")]
pub mod sarif;
#[cfg(feature = "cli")]
pub mod screen;
pub mod text;

#[cfg(feature = "cli")]
pub mod github;
