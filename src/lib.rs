//! An MCP server over a compiled skill library.
//!
//! A request flows one way: frame → route → guard → render → audit. [`run`] is the whole
//! program. To serve tools of your own beside the skills, implement [`Tool`] and pass them to it.

mod process;
mod verify;

mod clients;

mod call;

mod audit;
mod install;
mod render;

mod sync;

mod policy;

mod mcp;

mod goals;
#[cfg(feature = "http")]
mod http;
mod suggest;

mod assemble;

mod cli;

pub use call::reply::{Refusal, Reply};
pub use call::tool::{Call, Tool};
use call::view;
pub use cli::run;
use process::baked;
pub use skillbake_catalog::Catalog;
pub use skillbake_catalog::schema::{Kind, Param, Spec};
use skillbake_exit::ExitStatus;

/// What the code that `skillbake::build_script` generates refers to.
pub mod generated {
    pub use skillbake_catalog::blob::Blob;
    pub use skillbake_catalog::phf;
}

/// Why [`handler`] has no server to give. Its message names the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct HandlerError(assemble::Error);

/// The library as an rmcp handler, to serve over a transport of your own.
pub fn handler(catalog: &'static Catalog) -> Result<impl rmcp::ServerHandler, HandlerError> {
    let view = view::View::whole(catalog);
    let server = assemble::server(view, &Default::default(), Vec::new()).map_err(HandlerError)?;
    Ok(mcp::route::handler::Handler::new(server.into(), view::Caller::local(view)))
}

/// For the template: [`run`], on the catalog that `slot` leads to.
pub fn run_baked(slot: &'static skillbake_catalog::slot::Slot) -> u8 {
    let is_prompt_hook = cli::begin_suggest().is_some();
    match baked::catalog(slot) {
        Ok(catalog) => run(catalog, Vec::new()),
        Err(fault) => {
            eprintln!("error: {fault}");
            (if is_prompt_hook { ExitStatus::Success } else { ExitStatus::Error }) as u8
        }
    }
}

/// For the fuzz target: what the server writes for this input.
#[cfg(feature = "fuzz")]
pub fn converse(catalog: &'static Catalog, input: &[u8]) -> Vec<u8> {
    let view = view::View::whole(catalog);
    let server =
        assemble::server(view, &Default::default(), Vec::new()).expect("it has no options");
    let mut output = Vec::new();
    mcp::frame::serve(server.into(), view::Caller::local(view), input, &mut output)
        .expect("a vector takes any write");
    output
}

/// For the fuzz target: what Claude Code's prompt hook writes for this event.
#[cfg(feature = "fuzz")]
pub fn answer_prompt(catalog: &'static Catalog, event: &[u8]) -> Option<String> {
    let hook = install::PromptHook::bare(clients::PromptClient::ClaudeCode);
    Some(suggest::suggest(view::View::whole(catalog), &hook, &suggest::Event::read(event)?)?.output)
}
