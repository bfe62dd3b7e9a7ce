//! An MCP server over a compiled skill library.
//!
//! A request flows one way: frame → route → guard → render → record. [`run`] is the whole
//! program. To serve tools of your own beside the skills, implement [`Tool`] and pass them to it.

mod assemble;
mod baked;
mod call;
mod cli;
mod clients;
mod frame;
mod git;
mod goals;
mod guard;
mod hook;
#[cfg(feature = "http")]
mod http;
mod install;
mod log;
mod policy;
mod process;
mod record;
mod render;
mod reply;
mod route;
mod surrogates;
mod sync;
mod tools;
mod verify;
mod view;

use skillbake_tables::exit::ExitStatus;

pub use call::{Call, Tool};
pub use cli::run;
pub use reply::{Refusal, Reply};
pub use skillbake_tables::catalog::Catalog;
pub use skillbake_tables::schema::{Kind, Param, Spec};

/// For the generated code.
#[doc(hidden)]
pub use skillbake_tables as tables;

/// The library as an rmcp handler, to serve over a transport of your own.
pub fn handler(catalog: &'static Catalog) -> Result<impl rmcp::ServerHandler, String> {
    let view = view::View::whole(catalog);
    match assemble::server(view, &Default::default(), Vec::new()) {
        Ok(server) => Ok(route::handler::Handler::new(server.into(), view::Caller::local(view))),
        Err(error) => Err(error.to_string()),
    }
}

/// For the template: [`run`], on the catalog that `slot` leads to.
#[doc(hidden)]
pub fn run_baked(slot: &'static tables::slot::Slot) -> u8 {
    match baked::catalog(slot) {
        Ok(catalog) => run(catalog, Vec::new()),
        Err(fault) => {
            eprintln!("error: {fault}");
            ExitStatus::Error as u8
        }
    }
}

/// For the fuzz target: what the server writes for this input.
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub fn converse(catalog: &'static Catalog, input: &[u8]) -> Vec<u8> {
    let view = view::View::whole(catalog);
    let server =
        assemble::server(view, &Default::default(), Vec::new()).expect("it has no options");
    let mut output = Vec::new();
    frame::serve(server.into(), view::Caller::local(view), input, &mut output)
        .expect("a vector takes any write");
    output
}
