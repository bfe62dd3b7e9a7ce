//! Keeps the state in memory, or in a file that several servers may share.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;
use skillbake_files::disk::Mode;
use skillbake_files::{disk, private};
use skillbake_text::decode;

use super::state::{State, VERSION};
use crate::call::reply::Refusal;

const MAX_BYTES: usize = 100_000;
/// An editor may have indented the file, or saved it in a wider encoding.
const MAX_FILE: u64 = 1 << 20;

pub enum Store {
    Memory(Mutex<State>),
    File(PathBuf),
}

/// Why the state's file cannot be used.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error(
        "`{}` is damaged ({cause}), and was left as it is; mend it, move it away, or copy `{}` over it",
        path.display(),
        previous(path).display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "`{}` has format version {version}, and this server reads up to {VERSION}; it was left as it is, for a newer server",
        path.display()
    )]
    Newer { path: PathBuf, version: u64 },
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::by_rule("state", format!("Refused: {error}."))
    }
}

impl Store {
    pub fn new(dir: Option<&Path>, agent: &str) -> Self {
        dir.map_or_else(
            || Self::Memory(Mutex::default()),
            |dir| Self::File(dir.join(format!("{agent}.state.json"))),
        )
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self, Self::File(_))
    }

    /// Runs `act` on the latest state and, if it `changes` that and succeeds, keeps the result.
    pub fn with(
        &self,
        changes: bool,
        act: impl FnOnce(&mut State) -> Result<Value, Refusal>,
    ) -> Result<Value, Refusal> {
        match self {
            Self::Memory(kept) => {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                let mut state = kept.clone();
                let mut answer = act(&mut state)?;
                fit(&mut state, &mut answer)?;
                *kept = state;
                Ok(answer)
            }
            Self::File(path) => {
                // The file itself is replaced, so another holds the lock.
                let _lock = if changes { Some(lock(path)?) } else { None };
                let old = disk::read_if_there_within(path, MAX_FILE).map_err(Error::from)?;
                let mut state = match &old {
                    Some(bytes) => parse(path, bytes)?,
                    None => State::default(),
                };
                let mut answer = act(&mut state)?;
                if changes {
                    save(path, old.as_deref(), &fit(&mut state, &mut answer)?)?;
                }
                Ok(answer)
            }
        }
    }
}

/// The state's bytes, after dropping as many old finished goals as it takes, which the answer names.
fn fit(state: &mut State, answer: &mut Value) -> Result<Vec<u8>, Refusal> {
    state.version = VERSION;
    let mut dropped = Vec::new();
    loop {
        let bytes = serde_json::to_vec(state).expect("the state has string keys");
        if bytes.len() <= MAX_BYTES {
            return Ok(bytes);
        }
        let full = || {
            Refusal::by_rule(
                "state",
                "Refused: the state would pass 100 KB. Finish or cancel some goals, or shorten their notes.",
            )
        };
        dropped.push(state.drop_oldest().ok_or_else(full)?);
        answer["droppedForRoom"] = dropped.clone().into();
    }
}

fn save(path: &Path, old: Option<&[u8]>, new: &[u8]) -> Result<(), Error> {
    if let Some(old) = old {
        disk::replace(&previous(path), old, Mode::Like(path))?;
    }
    Ok(disk::rewrite(path, new, Mode::Private)?)
}

fn lock(path: &Path) -> Result<File, Error> {
    let lock = path.with_extension("lock");
    disk::refuse_special(&lock)
        .and_then(|()| private::open(&lock))
        .and_then(|file| file.lock().map(|()| file))
        .map_err(|error| disk::Error::new("lock", &lock, error).into())
}

fn parse(path: &Path, bytes: &[u8]) -> Result<State, Error> {
    let damaged = |error: serde_json::Error| {
        let cause = if error.is_data() {
            "a field is missing or has a wrong value".into()
        } else {
            error.to_string()
        };
        Error::Damaged { path: path.into(), cause }
    };
    let not_text = || Error::Damaged { path: path.into(), cause: "it is not UTF-8".into() };
    let (text, _) = decode::text(bytes).ok_or_else(not_text)?;
    let value: Value = serde_json::from_str(&text).map_err(damaged)?;
    if let Some(version) = value["version"].as_u64().filter(|version| *version > VERSION.into()) {
        return Err(Error::Newer { path: path.into(), version });
    }
    serde_json::from_value(value).map_err(damaged)
}

fn previous(path: &Path) -> PathBuf {
    path.with_added_extension("bak")
}
