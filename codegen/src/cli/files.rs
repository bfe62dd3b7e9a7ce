//! The files that commands write and name.

use std::path::Path;

use skillbake_files::disk;
use skillbake_files::disk::Mode;

/// Creates or replaces a file that is no program. It keeps its mode, and a link to it stays.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), disk::Error> {
    disk::rewrite(path, bytes, Mode::Plain)
}

/// The path as one word of a command to suggest.
pub fn word(path: &Path) -> String {
    skillbake_text::path_word(&path.to_string_lossy())
}
