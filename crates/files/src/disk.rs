//! Reads files, and replaces them so that a reader sees the old one or the new one, never a part.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::digest::Digest;
use crate::{private, scratch};

/// Linux caches one large write in large pieces, and maps a whole piece into a server that touches
/// one byte of it.
const CHUNK: usize = 32 << 10;
/// Links may lead in a circle.
const MAX_HOPS: usize = 40;

/// What could not be done to which file.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} `{}`: {source}", path.display())]
pub struct Error {
    verb: &'static str,
    path: PathBuf,
    source: io::Error,
}

/// What mode a written file gets. One that is replaced keeps its own, and its owner.
#[derive(Clone, Copy)]
pub enum Mode<'m> {
    /// That of another file, with its owner: a backup must be as private as its original.
    Like(&'m Path),
    /// That of any new file.
    Plain,
    /// That of a [`private`] file.
    Private,
    /// That of a program.
    Executable,
    /// That of a program that can be built again, so that nothing waits for the disk to have it.
    BuiltProgram,
}

/// Keeps other processes from changing a file, until it is dropped.
#[must_use]
pub struct Guard {
    _locked: File,
}

impl Error {
    /// "cannot VERB `PATH`", and the cause.
    pub fn new(verb: &'static str, path: &Path, source: io::Error) -> Self {
        Self { verb, path: path.into(), source }
    }
}

/// All that a file or a pipe gives.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(|error| Error::new("read", path, error))
}

/// All that a file or a pipe gives, unless that is over `limit` bytes, a whole number of MiB.
pub fn read_within(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    File::open(path)
        .and_then(|file| take(file, limit))
        .map_err(|error| Error::new("read", path, error))
}

/// A regular file's bytes, or nothing if it does not exist.
pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    read_if_there_within(path, u64::MAX)
}

/// Like [`read_if_there`], with a limit as in [`read_within`].
pub fn read_if_there_within(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, Error> {
    match open(path).and_then(|file| take(file, limit)) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::new("read", path, error)),
    }
}

/// Opens a regular file for reading. Opening a pipe would wait for a writer that may never come.
pub fn open(path: &Path) -> io::Result<File> {
    refuse_special(path)?;
    File::open(path)
}

/// Fails if the path leads to a folder, a pipe or a device.
pub fn refuse_special(path: &Path) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|about| !about.is_file()) {
        return Err(io::Error::other("it is not a regular file; remove it, or name another"));
    }
    Ok(())
}

/// Fails if writing to a path would lose something: a file that is neither empty nor, by `is_own`,
/// an earlier output of the same kind.
pub fn refuse_foreign(path: &Path, is_own: impl Fn(&[u8]) -> bool) -> Result<(), Error> {
    /// No output is larger, so such a file need not be read.
    const MAX_OWN: u64 = 2 << 30;

    refuse_special(path).map_err(|error| Error::new("write", path, error))?;
    let is_huge = fs::metadata(path).is_ok_and(|about| about.len() > MAX_OWN);
    if is_huge || read_if_there(path)?.is_some_and(|old| !old.is_empty() && !is_own(&old)) {
        let cause = "it is not what this command writes; move it, or pass --force to lose it";
        return Err(Error::new("replace", path, io::Error::other(cause)));
    }
    Ok(())
}

/// Creates or replaces a file, and the folders above it. A link at `path` is itself replaced.
pub fn replace(path: &Path, bytes: &[u8], mode: Mode<'_>) -> Result<(), Error> {
    write(path, bytes, mode).map_err(|error| Error::new("write", path, error))
}

/// Like [`replace`], but a link stays and its target is written.
pub fn rewrite(path: &Path, bytes: &[u8], mode: Mode<'_>) -> Result<(), Error> {
    refuse_special(path)
        .and_then(|()| write(&target(path)?, bytes, mode))
        .map_err(|error| Error::new("write", path, error))
}

/// Waits until no other skillbake reads, changes and writes this file. It creates the file's folder.
pub fn lock(path: &Path) -> Result<Guard, Error> {
    let locked = || {
        let real = target(path)?;
        let folder = folder_of(&real);
        fs::create_dir_all(folder)?;
        // The file itself is replaced, so it cannot hold the lock. Windows cannot lock a folder.
        let holder = if cfg!(windows) {
            let name = fs::canonicalize(folder)?.into_os_string().into_encoded_bytes();
            let name = format!("skillbake-{}.lock", &Digest::of(&name).hex()[..16]);
            File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(std::env::temp_dir().join(name))?
        } else {
            File::open(folder)?
        };
        holder.lock()?;
        Ok(Guard { _locked: holder })
    };
    locked().map_err(|error| Error::new("lock", path, error))
}

/// The folder that a path is in, which for a bare name is the current one.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

fn take(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
    if size <= limit {
        bytes.try_reserve_exact(size as usize)?;
        // A pipe does not say how much it holds.
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit {
        let cause = format!("it is over its limit of {} MiB; is it the right file?", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}

/// Where a path leads, even if nothing is there yet.
fn target(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_HOPS {
        match fs::read_link(&path) {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its links lead in a circle"))
}

fn write(path: &Path, bytes: &[u8], mode: Mode<'_>) -> io::Result<()> {
    let old = path.symlink_metadata().ok().filter(|old| !old.is_symlink());
    if old.is_some() {
        refuse_special(path)?;
    }
    let is_executable = matches!(mode, Mode::Executable | Mode::BuiltProgram);
    let model = match mode {
        Mode::Like(other) => fs::metadata(other).ok(),
        Mode::Plain | Mode::Private | Mode::Executable | Mode::BuiltProgram => old.clone(),
    };
    let is_private = matches!(mode, Mode::Private);
    if is_private {
        private::create_folder(folder_of(path))?;
    }
    fs::create_dir_all(folder_of(path))?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if model.is_none() && !is_private {
        use std::os::unix::fs::PermissionsExt;
        builder.permissions(fs::Permissions::from_mode(if is_executable { 0o777 } else { 0o666 }));
    }
    let mut file = scratch::file(folder_of(path), &mut builder)?;
    let can_replace = match &model {
        Some(model) => take_after(file.as_file(), model, is_executable)?,
        None => true,
    };
    if is_private && model.is_none() {
        private::share(file.as_file(), path)?;
    }
    for chunk in bytes.chunks(CHUNK) {
        file.as_file_mut().write_all(chunk)?;
    }
    if !matches!(mode, Mode::BuiltProgram) {
        file.as_file().sync_data()?;
    }
    // Then only writing into the old file keeps what it has. A program may be running, though.
    if !can_replace && matches!(mode, Mode::Plain | Mode::Private) {
        // The copy has shown that the disk has room, and now gives that room back.
        drop(file);
        return overwrite(path, bytes);
    }
    match file.persist(path) {
        Ok(_) => Ok(()),
        Err(refused) if cfg!(windows) && is_executable && path.is_file() => {
            replace_running(refused.file, path)
        }
        Err(refused) => Err(refused.error),
    }
}

/// Gives a new file another's owner and mode. Returns whether it can now take that one's place:
/// it cannot if this user may not give files away, or if the other has a second name.
#[cfg(unix)]
fn take_after(file: &File, model: &Metadata, is_executable: bool) -> io::Result<bool> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let own = file.metadata()?;
    let has_group = own.gid() == model.gid() || fchown(file, None, Some(model.gid())).is_ok();
    let has_owner = own.uid() == model.uid() || fchown(file, Some(model.uid()), None).is_ok();
    let mut mode = model.mode() & 0o777;
    if is_executable && mode & 0o100 == 0 {
        // Whoever may read it may run it.
        mode |= (mode & 0o444) >> 2;
    }
    file.set_permissions(fs::Permissions::from_mode(mode))?;
    Ok(has_group && has_owner && model.nlink() == 1)
}

/// Elsewhere a new file gets its access from its folder.
#[cfg(not(unix))]
fn take_after(_: &File, _: &Metadata, _: bool) -> io::Result<bool> {
    Ok(true)
}

/// Puts the old content back if the new one cannot be written whole.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::read(path)?;
    let mut file = File::options().write(true).open(path)?;
    let mut fill = |content: &[u8]| {
        file.rewind()?;
        file.write_all(content)?;
        file.set_len(content.len() as u64)?;
        file.sync_data()
    };
    fill(bytes).inspect_err(|_| drop(fill(&old)))
}

/// Windows lets a program that is running be renamed, but neither replaced nor removed.
fn replace_running(new: NamedTempFile, path: &Path) -> io::Result<()> {
    // One that an earlier build put aside can go once it has ended.
    let is_free = |name: &PathBuf| !name.exists() || fs::remove_file(name).is_ok();
    let mut names =
        (1..100).map(|number| path.with_added_extension(format!("skillbake-old-{number}")));
    let aside = names.find(is_free).ok_or(io::ErrorKind::ResourceBusy)?;
    fs::rename(path, &aside)?;
    if let Err(refused) = new.persist(path) {
        fs::rename(&aside, path)?;
        return Err(refused.error);
    }
    Ok(())
}
