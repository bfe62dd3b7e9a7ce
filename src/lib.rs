//! An MCP server over a compiled skill library.
//!
//! A request flows one way: frame → route → guard → render → record. [`run`] is the whole
//! program. To serve tools of your own beside the skills, implement [`Tool`] and pass them to it.

mod baked;
mod cli;
mod disk;
mod frame;
mod goals;
mod guard;
#[cfg(feature = "http")]
mod http;
mod log;
mod policy;
mod process;
mod record;
mod render;
mod route;
mod tools;

pub use cli::{handler, run};
pub use render::{Refusal, Reply};
pub use skillbake_tables::catalog::Catalog;
pub use skillbake_tables::schema::{Kind, Param, Spec};
pub use tools::{Call, Tool};

/// For the generated code.
#[doc(hidden)]
pub use skillbake_tables as tables;

/// For the template: [`run`], on the catalog that `slot` leads to.
#[doc(hidden)]
pub fn run_baked(slot: &'static tables::slot::Slot) -> u8 {
    match baked::catalog(slot) {
        Ok(catalog) => run(catalog, Vec::new()),
        Err(fault) => {
            eprintln!("error: {fault}");
            2
        }
    }
}

/// For the fuzz target: what the server writes for this input.
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub fn converse(catalog: &'static Catalog, input: &[u8]) -> Vec<u8> {
    let view = route::View::whole(catalog);
    let server = cli::assemble(view, &Default::default(), Vec::new()).expect("it has no options");
    let mut output = Vec::new();
    frame::serve(server.into(), route::Caller::local(view), input, &mut output)
        .expect("a vector takes any write");
    output
}
