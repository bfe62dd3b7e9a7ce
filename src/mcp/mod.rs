//! The protocol: its frames, the route of a request, and the built-in tools.

pub mod tools;

pub mod route;

pub mod frame;
