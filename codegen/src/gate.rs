//! The front end that `build.rs` and the command share: discover, parse and check.

use skillbake_tables::manifest::Lock;

use crate::check::{self, Outcome, RULES};
use crate::discover::{self, Reading, Trial};
use crate::error::Error;
use crate::parse::{self, Library};
use crate::rule::Edition;
use crate::selection::Selection;
use crate::{lock, meaning};

/// The walk descends on these threads, as deep as the system lets a path be.
const STACK_SIZE: usize = 64 << 20;

/// Reads a library and runs every rule on it.
pub fn check(selection: &Selection) -> Result<Outcome, Error> {
    check_against(selection, None)
}

/// Like [`check`], for a library that should be the `approved` one. Under `--locked`, its lock file
/// says which that is.
pub fn check_against(selection: &Selection, approved: Option<&Lock>) -> Result<Outcome, Error> {
    on_threads(|| {
        let (library, outdated) = read_as_approved(selection, approved)?;
        judge(library, selection, &outdated)
    })
}

/// Like [`check`], with some sources replaced or added.
#[cfg(feature = "cli")]
pub fn check_trials(selection: &Selection, trials: &[Trial]) -> Result<Outcome, Error> {
    on_threads(|| judge(read(selection, Reading::Current, trials)?, selection, &[]))
}

/// Reads a library, and runs no rule.
#[cfg(feature = "cli")]
pub fn read_unchecked(selection: &Selection) -> Result<Library, Error> {
    on_threads(|| read(selection, Reading::Current, &[]))
}

fn on_threads<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    threads.map_err(|error| Error::Other(format!("cannot start a thread: {error}")))?.install(work)
}

fn judge(
    mut library: Library,
    selection: &Selection,
    outdated: &[String],
) -> Result<Outcome, Error> {
    library.vectors = meaning::vectors(&library).map_err(|fault| {
        let file = library.setup.config_file.clone().expect("only a config names a model");
        explain(discover::Error::Config { file, fault })
    })?;
    check::check(library, selection, outdated).map_err(|error| Error::Other(error.to_string()))
}

/// Reads the library. If it matches a lock file of 0.1 only when it is read as 0.1 read it, this
/// returns that reading, and how the current one differs.
fn read_as_approved(
    selection: &Selection,
    approved: Option<&Lock>,
) -> Result<(Library, Vec<String>), Error> {
    let current = read(selection, Reading::Current, &[])?;
    let in_file = match &current.setup.lock_file {
        Some(file) if selection.locked => Lock::read(file.bytes()).ok(),
        _ => None,
    };
    if current.setup.config.edition == Edition::First
        && let Some(approved) = approved.or(in_file.as_ref())
        && approved.version == 1
    {
        let outdated = lock::of(&current).differences(approved);
        if !outdated.is_empty() {
            let earlier = read(selection, Reading::FirstRelease, &[])?;
            if lock::of(&earlier).differences(approved).is_empty() {
                return Ok((earlier, outdated));
            }
        }
    }
    Ok((current, Vec::new()))
}

fn read(selection: &Selection, reading: Reading, trials: &[Trial]) -> Result<Library, Error> {
    let sources = discover::discover(selection, RULES, reading, trials).map_err(explain)?;
    Ok(parse::parse(sources, selection))
}

fn explain(error: discover::Error) -> Error {
    match error {
        discover::Error::Config { file, fault } => {
            Error::Config(Box::new(check::invalid_config(&file, fault)))
        }
        other => Error::Other(other.to_string()),
    }
}
