//! Writing files so that a reader sees the old one or the new one, and never a part.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Creates or replaces a file, and the folders above it. A file that is replaced keeps its mode,
/// and a link keeps pointing at it.
pub fn write(path: &Path, bytes: &[u8], executable: bool) -> Result<(), String> {
    let real = fs::canonicalize(path).unwrap_or(path.into());
    let attempt = || {
        let old = fs::metadata(&real).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        fs::create_dir_all(folder_of(&real))?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if executable {
            0o777
        } else {
            0o666
        }));
        let mut file = builder.prefix(".skillbake-").tempfile_in(folder_of(&real))?;
        // Linux caches one large write in large pieces, and maps a whole piece into a server that
        // touches one byte of it.
        bytes.chunks(32 << 10).try_for_each(|chunk| file.write_all(chunk))?;
        if let Some(old) = old.filter(|_| !executable) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_data()?;
        match file.persist(&real) {
            Ok(_) => Ok(()),
            Err(refused) if cfg!(windows) && executable && real.is_file() => {
                replace_running(refused.file, &real)
            }
            Err(refused) => Err(refused.error),
        }
    };
    attempt().map_err(|error| format!("cannot write `{}`: {error}", path.display()))
}

/// Windows lets a program that is running be renamed, but neither replaced nor removed.
fn replace_running(new: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    // One that an earlier build put aside can go once it has ended.
    let is_free = |name: &std::path::PathBuf| !name.exists() || fs::remove_file(name).is_ok();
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

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))
}

/// The folder that a path is in, which for a bare name is the current one.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path as one word of a command to suggest.
pub fn word(path: &Path) -> String {
    skillbake_tables::text::path_word(&path.to_string_lossy())
}

/// Every file of an embedded folder.
pub fn embedded(dir: &'static include_dir::Dir<'static>) -> Vec<(&'static Path, &'static [u8])> {
    let files = dir.files().map(|file| (file.path(), file.contents()));
    files.chain(dir.dirs().flat_map(embedded)).collect()
}
