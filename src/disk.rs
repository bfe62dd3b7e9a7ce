//! Replacing a file so that a reader sees the old one or the new one, and never a part.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// What mode a written file gets.
#[derive(Clone, Copy)]
pub enum Mode<'m> {
    /// That of this file, if it exists: a backup must be as private as its original.
    Like(&'m Path),
    Plain,
    Executable,
}

/// Creates the folders above it too. A link at `path` is replaced, and not followed.
pub fn replace(path: &Path, bytes: &[u8], mode: Mode<'_>) -> Result<(), String> {
    let temporary = path.with_file_name(format!(".skillbake-{}.tmp", std::process::id()));
    let attempt = || -> io::Result<()> {
        if path.symlink_metadata().is_ok_and(|old| !old.is_file() && !old.is_symlink()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let _ = fs::remove_file(&temporary);
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if matches!(mode, Mode::Executable) { 0o777 } else { 0o666 },
        );
        let mut file = options.write(true).create_new(true).open(&temporary)?;
        if let Mode::Like(model) = mode
            && let Ok(model) = fs::metadata(model)
        {
            file.set_permissions(model.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_data()?;
        fs::rename(&temporary, path)
    };
    attempt().map_err(|error| {
        let _ = fs::remove_file(&temporary);
        format!("cannot write `{}`: {error}", path.display())
    })
}

/// A file's bytes, or nothing if it does not exist.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>, String> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => {
            other.map(Some).map_err(|error| format!("cannot read `{}`: {error}", path.display()))
        }
    }
}

/// The text of a file that a person may have saved, as UTF-8 or, with a mark, as UTF-16.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(),
    };
    String::from_utf16_lossy(&Vec::from_iter(bytes[2..].as_chunks().0.iter().copied().map(unit)))
        .into_bytes()
        .into()
}
