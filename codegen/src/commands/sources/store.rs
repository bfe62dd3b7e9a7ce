//! Changes a library's `.sources` folder, so that a reader finds each source whole, old or new.

use std::fs;
use std::path::{Path, PathBuf};

use skillbake_files::disk::{Error, Guard};
use skillbake_files::{disk, scratch, untrusted};

use super::files::Files;
use crate::config;
use crate::library::upstream;
use crate::library::upstream::{RESERVED, SET_ASIDE};

/// Git must keep each source as it came: other line endings, or a file that the project's own
/// `.gitignore` leaves out, would count as local edits.
const FOR_GIT: [(&str, &str); 2] = [
    (".gitattributes", "* -text\n"),
    (
        ".gitignore",
        "!*\n.DS_Store\n.env\n.env.*\n!.env.*example\n!.env.*sample\n!.env.*template\n\
        .venv/\n__pycache__/\nnode_modules/\n",
    ),
];

/// It keeps other skillbakes out until it is dropped.
pub struct Store {
    /// The library's real path.
    pub library: PathBuf,
    holder: PathBuf,
    is_new: bool,
    _guard: Guard,
}

impl Store {
    /// Creates the library's folder if need be, and tidies up after a change that was cut short.
    pub fn open(library: &Path) -> Result<Self, Error> {
        let is_new = !library.exists();
        let guard = disk::lock(&library.join(config::FILE))?;
        let library =
            fs::canonicalize(library).map_err(|error| Error::new("open", library, error))?;
        let holder = library.join(upstream::FOLDER);
        if holder.is_symlink() {
            let cause = "it is a link, and a source is read only from a real folder";
            return Err(Error::new("write in", &holder, std::io::Error::other(cause)));
        }
        let store = Self { holder, library, is_new, _guard: guard };
        for entry in fs::read_dir(&store.holder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            match name.strip_prefix(SET_ASIDE).map(|name| store.folder(name)) {
                Some(own) if !own.exists() => rename(&entry.path(), &own)?,
                _ if name.starts_with(RESERVED) => delete(&entry.path())?,
                _ => {}
            }
        }
        Ok(store)
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.holder.join(name)
    }

    /// Writes all the sources first, so that one which cannot be written changes none. One that has
    /// no files is removed.
    pub fn put(&self, sources: &[(&str, &Files)]) -> Result<(), Error> {
        let (emptied, filled): (Vec<_>, Vec<_>) =
            sources.iter().copied().partition(|(_, files)| files.is_empty());
        self.replace(&filled)?;
        emptied.iter().try_for_each(|(name, _)| self.remove(name))
    }

    fn replace(&self, sources: &[(&str, &Files)]) -> Result<(), Error> {
        let staging = self.staging()?;
        for (name, files) in sources {
            write(files, &staging.path().join(name))?;
            #[cfg(unix)]
            keep_modes(&self.folder(name), &staging.path().join(name))?;
        }
        for (name, text) in FOR_GIT {
            if !self.folder(name).exists() {
                disk::replace(&self.folder(name), text.as_bytes(), disk::Mode::Plain)?;
            }
        }
        for (name, _) in sources {
            let (own, aside) = (self.folder(name), self.folder(&format!("{SET_ASIDE}{name}")));
            if own.exists() {
                rename(&own, &aside)?;
            }
            rename(&staging.path().join(name), &own)?;
            if aside.exists() {
                rename(&aside, &staging.path().join(name))?;
            }
        }
        Ok(())
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        rename(&self.folder(name), &self.staging()?.path().join(name))?;
        let as_written = FOR_GIT.iter().filter_map(|(name, text)| {
            let path = self.folder(name);
            if fs::read(&path).ok()? == text.as_bytes() { Some(path) } else { None }
        });
        let as_written: Vec<_> = as_written.collect();
        if fs::read_dir(&self.holder).is_ok_and(|entries| entries.count() == as_written.len()) {
            for path in as_written {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn staging(&self) -> Result<scratch::Folder, Error> {
        fs::create_dir_all(&self.holder)
            .and_then(|()| scratch::Folder::new(&self.holder))
            .map_err(|error| Error::new("write in", &self.holder, error))
    }
}

/// A folder that is still empty was made for nothing.
impl Drop for Store {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.holder);
        if self.is_new {
            let _ = fs::remove_dir(&self.library);
        }
    }
}

pub fn write(files: &Files, into: &Path) -> Result<(), Error> {
    files.iter().try_for_each(|(path, file)| {
        let path = into.join(path);
        untrusted::create(&path, &file.bytes, file.executable)
            .map_err(|error| Error::new("write", &path, error))
    })
}

/// Lets the same people read and write each new file and folder as the one that it replaces.
#[cfg(unix)]
fn keep_modes(old: &Path, new: &Path) -> Result<(), Error> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    for entry in walkdir::WalkDir::new(new) {
        let unreadable = |error: walkdir::Error| Error::new("read", new, error.into());
        let entry = entry.map_err(unreadable)?;
        let now = entry.metadata().map_err(unreadable)?;
        let path = skillbake_files::paths::path_below(new, entry.path());
        // An edit that gave way is the user's file under another name.
        let earlier = [path.as_str(), path.trim_end_matches(".orig")];
        let before = earlier.iter().find_map(|path| old.join(path).metadata().ok());
        let Some(before) = before.filter(|before| before.is_dir() == now.is_dir()) else {
            continue;
        };
        let is_executable = |about: &fs::Metadata| about.mode() & 0o100 != 0;
        let access = before.mode() & 0o666;
        let mode = if now.is_dir() {
            before.mode() | 0o700
        } else if is_executable(&now) == is_executable(&before) {
            before.mode() & 0o777
        } else if is_executable(&now) {
            // Whoever may read it may run it.
            access | ((access & 0o444) >> 2)
        } else {
            access
        };
        fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode))
            .map_err(|error| Error::new("write", entry.path(), error))?;
    }
    Ok(())
}

fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    fs::rename(from, to).map_err(|error| Error::new("move", from, error))
}

fn delete(path: &Path) -> Result<(), Error> {
    let deleted = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    deleted.map_err(|error| Error::new("remove", path, error))
}
