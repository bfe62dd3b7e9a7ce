//! The front end that `build.rs` and the command share: discover, parse, analyse and check.

use crate::analysis::vectors;
use crate::check::{self, Outcome, RULES};
use crate::discover::{self, Trial};
use crate::error::Error;
use crate::library::selection::Selection;
use crate::parse::{self, Library};

/// The walk descends on these threads, as deep as the system lets a path be.
const STACK_SIZE: usize = 64 << 20;

/// Reads a library and runs every rule on it.
pub fn check(selection: &Selection) -> Result<Outcome, Error> {
    check_trials(selection, &[])
}

/// Like [`check`], with some sources replaced or added.
pub fn check_trials(selection: &Selection, trials: &[Trial]) -> Result<Outcome, Error> {
    on_threads(|| judge(read(selection, trials)?, selection))
}

/// Reads a library, and runs no rule.
#[cfg(feature = "cli")]
pub fn read_unchecked(selection: &Selection) -> Result<Library, Error> {
    on_threads(|| read(selection, &[]))
}

/// Reads a source that was just fetched: what it publishes, and what else is asked of it.
#[cfg(feature = "cli")]
pub fn read_source(
    selection: &Selection,
    asked: &crate::library::upstream::Upstream,
) -> Result<Library, Error> {
    on_threads(|| {
        let discovered = discover::discover(selection, RULES, &[], Some(asked)).map_err(explain)?;
        Ok(parse::parse(discovered, selection))
    })
}

/// Reads some skills of a library that has passed, which were written out as a library.
#[cfg(feature = "cli")]
pub fn read_part(
    whole: &check::CheckedLibrary,
    selection: &Selection,
) -> Result<check::CheckedLibrary, Error> {
    on_threads(|| {
        let library = read(selection, &[])?;
        let vectors = vectors_of(&library, selection)?;
        Ok(whole.part(library, vectors))
    })
}

fn on_threads<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build()?;
    threads.install(work)
}

fn judge(library: Library, selection: &Selection) -> Result<Outcome, Error> {
    let vectors = vectors_of(&library, selection)?;
    Ok(check::check(library, vectors, selection)?)
}

fn vectors_of(library: &Library, selection: &Selection) -> Result<Vec<Vec<i8>>, Error> {
    vectors::vectors(library, selection).map_err(|fault| {
        let file = library.setup.config_file.clone().expect("only a config names a model");
        explain(discover::Error::Config { file, fault })
    })
}

fn read(selection: &Selection, trials: &[Trial]) -> Result<Library, Error> {
    let discovered = discover::discover(selection, RULES, trials, None).map_err(explain)?;
    Ok(parse::parse(discovered, selection))
}

fn explain(error: discover::Error) -> Error {
    match error {
        discover::Error::Config { file, fault } => {
            Error::Config(Box::new(check::invalid_config(&file, fault)))
        }
        other => Error::Discover(other),
    }
}
