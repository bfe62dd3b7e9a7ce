//! Writes files whose paths a stranger chose.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::disk;

/// The path, if on every platform it names something inside its folder, and nothing of git's,
/// whose hooks would run.
pub fn confined(path: &str) -> Option<PathBuf> {
    let is_name = |part: &str| {
        // Windows drops a name's last dots and blanks, and has a short name for `.git`.
        let bare = part.trim_end_matches(['.', ' ']);
        !bare.is_empty()
            && ![".git", "git~1"].iter().any(|name| bare.eq_ignore_ascii_case(name))
            && !part.contains(|c: char| c.is_control() || c == '\\' || (cfg!(windows) && c == ':'))
    };
    if path.split('/').all(is_name) { Some(path.into()) } else { None }
}

/// Fails if the file exists.
pub fn create(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    fs::create_dir_all(disk::folder_of(path))?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = executable;
    options.write(true).create_new(true).open(path)?.write_all(bytes)
}
