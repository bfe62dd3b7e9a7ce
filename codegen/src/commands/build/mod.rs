//! `build`: from a checked library and a template to a server, and the files that go out with it.

mod checksum;
mod error;
mod mcpb;
mod sbom;

mod extra;

mod output;
mod server;

pub use error::Error;
pub use extra::Extra;
pub use output::Output;
pub use server::Server;
