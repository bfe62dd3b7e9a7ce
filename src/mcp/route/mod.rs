//! The one handler behind every transport and the command line: each call is looked up,
//! guarded, rendered and recorded here.

mod offer;

mod server;
mod slash;

pub mod resources;

pub mod prompts;

mod single;

mod dispatch;

pub mod handler;

pub use server::{NameTaken, Options, Server};
