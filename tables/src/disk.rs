//! Reads files, and replaces them so that a reader sees the old one or the new one, never a part.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Linux caches one large write in large pieces, and maps a whole piece into a server that touches
/// one byte of it.
const CHUNK: usize = 32 << 10;

/// What could not be done to which file.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} `{}`: {source}", path.display())]
pub struct Error {
    verb: &'static str,
    path: PathBuf,
    source: io::Error,
}

/// What mode a written file gets.
#[derive(Clone, Copy)]
pub enum Mode<'m> {
    /// That of this file, if it exists: a backup must be as private as its original.
    Like(&'m Path),
    /// That of any new file.
    Plain,
    /// That of a new program.
    Executable,
}

impl Error {
    /// "cannot VERB `PATH`", and the cause.
    pub fn new(verb: &'static str, path: &Path, source: io::Error) -> Self {
        Self { verb, path: path.into(), source }
    }
}

/// A file's bytes.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(|error| Error::new("read", path, error))
}

/// A file's bytes, or nothing if it does not exist.
pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match read(path) {
        Err(error) if error.source.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Creates or replaces a file, and the folders above it. A link at `path` is itself replaced.
pub fn replace(path: &Path, bytes: &[u8], mode: Mode<'_>) -> Result<(), Error> {
    write(path, bytes, mode).map_err(|error| Error::new("write", path, error))
}

/// Like [`replace`], but a link stays and its target is replaced.
pub fn rewrite(path: &Path, bytes: &[u8], mode: Mode<'_>) -> Result<(), Error> {
    let real = fs::canonicalize(path).unwrap_or(path.into());
    write(&real, bytes, mode).map_err(|error| Error::new("write", path, error))
}

/// The folder that a path is in, which for a bare name is the current one.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

fn write(path: &Path, bytes: &[u8], mode: Mode<'_>) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|old| !old.is_file() && !old.is_symlink()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let is_executable = matches!(mode, Mode::Executable);
    fs::create_dir_all(folder_of(path))?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        builder.permissions(fs::Permissions::from_mode(if is_executable { 0o777 } else { 0o666 }));
    }
    let mut file = builder.prefix(".skillbake-").tempfile_in(folder_of(path))?;
    if let Mode::Like(model) = mode
        && let Ok(model) = fs::metadata(model)
    {
        file.as_file().set_permissions(model.permissions())?;
    }
    for chunk in bytes.chunks(CHUNK) {
        file.as_file_mut().write_all(chunk)?;
    }
    file.as_file().sync_data()?;
    match file.persist(path) {
        Ok(_) => Ok(()),
        Err(refused) if cfg!(windows) && is_executable && path.is_file() => {
            replace_running(refused.file, path)
        }
        Err(refused) => Err(refused.error),
    }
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
