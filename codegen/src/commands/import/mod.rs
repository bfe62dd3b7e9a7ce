//! Unpacks a bundle out of the way, and compares it with its manifest before it is kept.

mod unpack;

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use skillbake_catalog::bundle;
use skillbake_catalog::lock::{Difference, Lock};
use skillbake_catalog::manifest::Manifest;
use skillbake_files::{disk, scratch};
use skillbake_text::{decode, visible};
pub use unpack::Refusal;
use unpack::{MAX_UNPACKED, Unpacked};

use crate::check::Outcome;
use crate::check::mask::Mask;
use crate::library::evals::{self, EvalsFile};
use crate::library::selection::Selection;
use crate::{discover, gate, lock};

/// Why nothing was imported.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the bundle is refused: {}", visible(&.0.to_string()))]
    Refused(#[from] Refusal),
    #[error("the share code is damaged; copy the whole line again")]
    Code,
    #[error(
        "`{}` exists; name another folder with -o, or pass --force to replace it and keep the old one beside it",
        .0.display()
    )]
    Exists(PathBuf),
    #[error(
        "`{}` is or holds the current folder, which cannot be replaced; name a new folder with -o",
        .0.display()
    )]
    Current(PathBuf),
    #[error("cannot move `{}` aside: {}", .0.display(), .1)]
    Aside(PathBuf, #[source] io::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}

/// A bundle's library in a temporary folder, which goes away unless it is kept.
pub struct Staged {
    /// What the bundle says that it holds.
    pub manifest: Manifest,
    library: PathBuf,
    files: Vec<Unpacked>,
    _folder: scratch::Folder,
}

/// A bundle that is what its manifest says.
pub struct Compared {
    /// Its lock is made from the files, since a stranger's manifest could leave a capability out.
    pub manifest: Manifest,
    /// The files that its server held, and that this skillbake takes for no part of the library.
    pub left_out: Vec<PathBuf>,
}

/// The bundle that a file, `-` or a share code stands for.
pub fn read(given: &str) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = match given {
        _ if given.starts_with(bundle::CODE_PREFIX) => given.as_bytes().read_to_end(&mut bytes),
        "-" => io::stdin().take(MAX_UNPACKED + 1).read_to_end(&mut bytes),
        path => fs::File::open(path)
            .and_then(|file| file.take(MAX_UNPACKED + 1).read_to_end(&mut bytes)),
    };
    if read.map_err(|error| disk::Error::new("read", given.as_ref(), error))? as u64 > MAX_UNPACKED
    {
        return Err(Refusal::TooLarge.into());
    }
    if !may_be_a_code(&bytes) {
        return Ok(bytes);
    }
    // A code that went through a chat or an editor may be wrapped or indented.
    let text = decode::readable(&bytes);
    let mut visible = text.iter().copied().filter(u8::is_ascii_graphic);
    if !visible.by_ref().take(bundle::CODE_PREFIX.len()).eq(bundle::CODE_PREFIX.bytes()) {
        return Ok(bytes);
    }
    let code: Vec<_> = visible.collect();
    base64::engine::general_purpose::URL_SAFE_NO_PAD.decode(code).map_err(|_| Error::Code)
}

/// Goes by the start alone, so that a bundle or a whole server is not decoded as text.
fn may_be_a_code(bytes: &[u8]) -> bool {
    let start = decode::readable(&bytes[..bytes.len().min(4096)]);
    let visible = start.iter().copied().filter(u8::is_ascii_graphic);
    visible.zip(bundle::CODE_PREFIX.bytes()).all(|(found, expected)| found == expected)
}

impl Staged {
    /// Unpacks a bundle in a new folder inside `parent`.
    pub fn new(packed: &[u8], parent: &Path) -> Result<Self, Error> {
        let folder = fs::create_dir_all(parent)
            .and_then(|()| scratch::Folder::new(parent))
            .map_err(|error| disk::Error::new("write in", parent, error))?;
        let library = folder.path().join("library");
        let (manifest, files) = unpack::unpack(packed, &library)?;
        Ok(Self { manifest, library, files, _folder: folder })
    }

    /// Runs the gate on it.
    pub fn check(&self) -> Result<Outcome, crate::error::Error> {
        let dirs = vec![self.library.clone()];
        let selection = Selection { dirs, confined: true, ..Selection::default() };
        gate::check(&selection)
    }

    /// Whether another version of skillbake wrote it, which had other rules and may have taken
    /// other files for the library.
    pub fn is_of_another_version(&self) -> bool {
        self.manifest.lock.is_of_another_version()
    }

    /// Refuses a bundle that differs from its manifest, or holds a file that neither the manifest
    /// names nor the gate saw.
    pub fn compare(&self, checked: &Outcome) -> Result<Compared, Error> {
        let lock = lock::with_acts(&checked.library, &checked.analysis.acts);
        let seen: HashSet<_> = checked.checked_files().collect();
        let root = fs::canonicalize(&self.library).unwrap_or(self.library.clone());
        let mut unread = self.files.iter().filter(|file| !seen.contains(&*root.join(&file.path)));
        if self.is_of_another_version() {
            self.compare_by_bytes(&lock, checked)?;
        } else {
            // On Windows, the unpacked files have lost their modes.
            let counts = |difference: &&Difference<'_>| {
                let is_of_mode =
                    matches!(difference, Difference::File { change, .. } if change.is_of_mode());
                cfg!(unix) || !is_of_mode
            };
            if let Some(first) = lock.differences(&self.manifest.lock).iter().find(counts) {
                return Err(unlike_manifest(first, checked).into());
            }
            if let Some(stray) = unread.next() {
                return Err(Refusal::Stray(stray.path.clone()).into());
            }
        }
        let (named, mut left_out) = (digests(&self.manifest.lock), Vec::new());
        for Unpacked { path, digest } in unread {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if !named.contains(digest) && !discover::is_licence(&name) {
                return Err(Refusal::Stray(path.clone()).into());
            }
            left_out.push(path.clone());
        }
        Ok(Compared { manifest: Manifest { lock, ..self.manifest.clone() }, left_out })
    }

    /// The settings must be the manifest's, every file that it names must be there, and no other
    /// may be served. Which skill a file belongs to may differ.
    fn compare_by_bytes(&self, lock: &Lock, checked: &Outcome) -> Result<(), Refusal> {
        let (said, named) = (&self.manifest.lock, digests(&self.manifest.lock));
        let is_of_config = |it: &Difference<'_>| {
            matches!(it, Difference::Setting { .. } | Difference::Waiver { .. })
        };
        if let Some(first) = lock.differences(said).into_iter().find(is_of_config) {
            return Err(unlike_manifest(&first, checked));
        }
        let present: HashSet<_> = self.files.iter().map(|file| &file.digest).collect();
        for (lock, others, change) in
            [(lock, &named, "added or changed"), (said, &present, "removed")]
        {
            for (name, entry) in lock.entries() {
                if let Some((path, _)) = entry.files.iter().find(|(_, it)| !others.contains(it)) {
                    let kind = lock.kind_of(name);
                    let fault = format!("{kind} `{name}`: file `{path}` was {change}");
                    return Err(Refusal::UnlikeManifest(fault));
                }
            }
        }
        Ok(())
    }

    /// Moves the library to `output`. Returns where the folder that was there has gone, if any was.
    pub fn keep(&self, output: &Path, force: bool) -> Result<Option<PathBuf>, Error> {
        let here = fs::canonicalize(".").unwrap_or_default();
        let holds_here = fs::canonicalize(output).is_ok_and(|real| here.starts_with(real));
        // A path that ends in `..` has no name that a number could be added to.
        if holds_here || output.file_name().is_none() {
            return Err(Error::Current(output.into()));
        }
        if !self.manifest.evals.is_empty() {
            let results = EvalsFile::new(self.manifest.evals.clone()).to_text();
            disk::replace(&self.library.join(evals::FILE), results.as_bytes(), disk::Mode::Plain)?;
        }
        let mut old = None;
        // An empty folder holds nothing to lose.
        if output.symlink_metadata().is_ok() && fs::remove_dir(output).is_err() {
            if !force {
                return Err(Error::Exists(output.into()));
            }
            let mut names =
                (1..).map(|number| output.with_added_extension(format!("old-{number}")));
            let spare = names.find(|path| path.symlink_metadata().is_err());
            let spare = spare.expect("the numbers do not run out");
            fs::rename(output, &spare).map_err(|error| Error::Aside(output.into(), error))?;
            old = Some(spare);
        }
        fs::rename(&self.library, output)
            .map_err(|error| disk::Error::new("create", output, error))?;
        Ok(old)
    }
}

/// Those of all the entries' files.
fn digests(lock: &Lock) -> HashSet<&String> {
    lock.entries().flat_map(|(_, entry)| entry.files.values()).collect()
}

/// A difference may quote a stranger's config.
fn unlike_manifest(difference: &Difference<'_>, checked: &Outcome) -> Refusal {
    let mask = Mask::of_library(&checked.library, &Selection::default());
    Refusal::UnlikeManifest(mask.printable(&difference.to_string()))
}
