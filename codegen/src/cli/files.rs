//! The files that commands write, name and carry.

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

/// Every file of an embedded folder.
pub fn embedded(dir: &'static include_dir::Dir<'static>) -> Vec<(&'static Path, &'static [u8])> {
    let files = dir.files().map(|file| (file.path(), file.contents()));
    files.chain(dir.dirs().flat_map(embedded)).collect()
}
