//! Keeps a config's old content where git does not commit it: it may hold other servers' tokens.

use std::path::{Path, PathBuf};
use std::{fs, io};

use skillbake_files::disk;
use skillbake_files::disk::{Error, Mode};

const FOLDER: &str = ".skillbake-backups";
const IGNORE_ALL: &[u8] = b"*\n";

/// Returns where the backup is. It takes the place of any earlier one.
pub fn save(config: &Path, content: &[u8]) -> Result<PathBuf, Error> {
    let folder = config.with_file_name(FOLDER);
    if folder.is_symlink() {
        let cause = "it is a link, which could lead to where others can read; remove it";
        return Err(Error::new("write in", &folder, io::Error::other(cause)));
    }
    let rules = folder.join(".gitignore");
    if rules.is_symlink() || disk::read_if_there(&rules)?.as_deref() != Some(IGNORE_ALL) {
        disk::replace(&rules, IGNORE_ALL, Mode::Plain)?;
    }
    let beside = config.with_added_extension("skillbake.bak");
    let backup = folder.join(beside.file_name().unwrap_or_default());
    disk::replace(&backup, content, Mode::Like(config))?;
    // Nothing keeps git from one that lies beside the config.
    let _ = fs::remove_file(beside);
    Ok(backup)
}
