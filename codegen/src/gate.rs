//! The front end that `build.rs` and the command share: discover, parse and check.

use crate::check::{self, Outcome, RULES};
use crate::error::Error;
use crate::selection::Selection;
use crate::{discover, parse};

/// The walk descends on these threads, as deep as the system lets a path be.
const STACK_SIZE: usize = 64 << 20;

/// Reads a library and runs every rule on it.
pub fn check(selection: &Selection) -> Result<Outcome, Error> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    let threads =
        threads.map_err(|error| Error::Other(format!("cannot start a thread: {error}")))?;
    threads.install(|| {
        let sources = discover::discover(selection, RULES).map_err(explain)?;
        let library = parse::parse(sources, selection);
        check::check(library, selection).map_err(|error| Error::Other(error.to_string()))
    })
}

fn explain(error: discover::Error) -> Error {
    match error {
        discover::Error::Config { file, fault } => {
            Error::Config(Box::new(check::invalid_config(&file, fault)))
        }
        other => Error::Other(other.to_string()),
    }
}
