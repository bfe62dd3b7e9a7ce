//! The protocol: its frames, the route of a request, and the built-in tools.

pub mod frame;
pub mod route;
pub mod tools;
