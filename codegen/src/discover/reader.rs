//! Reads files for the threads of a walk: each real file once, and within the library's limits.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::{fs, io};

use super::modes::Modes;
use super::{Error, Flaw, Found};
use crate::library::content::{Content, Origin};

pub const MAX_ENTRY: u64 = 1 << 20;
pub const MAX_FILE: u64 = 64 << 20;
const MAX_LIBRARY: usize = 256 << 20;
const MAX_SKILLS: usize = 50_000;
/// Links can make a small tree endless. No real library has this many files and folders.
const MAX_STEPS: usize = 2_000_000;

type Outcome = Result<Arc<Content>, Flaw>;

/// How much of a library has been read.
#[derive(Default)]
pub struct Budget {
    bytes: AtomicUsize,
    skills: AtomicUsize,
    steps: AtomicUsize,
}

/// The reader of one layer.
pub struct Reader<'r> {
    budget: &'r Budget,
    modes: Modes<'r>,
    /// By real path, which has one spelling, and hashes far sooner as a string than as components.
    files: Mutex<HashMap<OsString, Arc<OnceLock<Outcome>>>>,
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.bytes.load(Relaxed) > MAX_LIBRARY
            || self.skills.load(Relaxed) > MAX_SKILLS
            || self.steps.load(Relaxed) > MAX_STEPS
    }

    /// Returns how many there are now.
    pub fn count_skill(&self) -> usize {
        self.skills.fetch_add(1, Relaxed) + 1
    }

    pub fn count_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
    }

    pub fn count_steps(&self, steps: usize) {
        self.steps.fetch_add(steps, Relaxed);
    }
}

impl<'r> Reader<'r> {
    pub fn new(budget: &'r Budget, modes: Modes<'r>) -> Self {
        Self { budget, modes, files: Mutex::default() }
    }

    /// A file that lies in one of `roots` is known by its path there, whichever link leads to it.
    pub fn read(
        &self,
        file: &Origin,
        roots: [&Origin; 2],
        limit: u64,
        found: &mut Found,
    ) -> Option<Arc<Content>> {
        let counted_read = |origin: &Origin| {
            let content = read_member(origin, limit, self.modes)?;
            self.budget.count_bytes(content.bytes().len());
            Ok(content)
        };
        let own_path = roots.into_iter().find_map(|root| {
            let path = file.disk.strip_prefix(&root.disk).ok().and_then(Path::to_str)?;
            Some(root.join(&path.replace('\\', "/")))
        });
        let outcome = match &own_path {
            Some(origin) => {
                let key = origin.disk.clone().into();
                let slot = self.files.lock().unwrap().entry(key).or_default().clone();
                slot.get_or_init(|| counted_read(origin)).clone()
            }
            None => counted_read(file),
        };
        outcome.map_err(|flaw| found.flaw(own_path.as_ref().unwrap_or(file), flaw)).ok()
    }
}

/// A file whose mode is of no account.
pub fn read(origin: &Origin, limit: u64) -> Outcome {
    Ok(Content::new(origin.clone(), bytes_of(origin, limit)?.0, false))
}

/// A file of a skill or an agent.
pub fn read_member(origin: &Origin, limit: u64, modes: Modes<'_>) -> Outcome {
    let (bytes, about) = bytes_of(origin, limit)?;
    let executable = modes.is_executable(origin, &about, &bytes);
    Ok(Content::new(origin.clone(), bytes, executable))
}

fn bytes_of(origin: &Origin, limit: u64) -> Result<(Vec<u8>, fs::Metadata), Flaw> {
    let unreadable = |error: io::Error| Flaw::Unreadable(error.to_string());
    let file = fs::File::open(&origin.disk).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    if metadata.len() > limit {
        return Err(Flaw::TooLarge { size: metadata.len(), limit });
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(limit).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok((bytes, metadata))
}

/// A file of the library's own, such as its config, if it is there.
pub fn read_optional(origin: Origin, limit: u64) -> Result<Option<Arc<Content>>, Error> {
    if !origin.disk.is_file() {
        return Ok(None);
    }
    match read(&origin, limit) {
        Ok(content) => Ok(Some(content)),
        Err(Flaw::Unreadable(cause)) => Err(Error::Unreadable { path: origin.shown, cause }),
        Err(_) => Err(Error::TooLarge { path: origin.shown, limit }),
    }
}
