//! Sees to `.gitattributes`, so that no checkout converts the line endings that a lock file pins.

use std::fs;
use std::path::{Path, PathBuf};

use skillbake_files::disk::{self, Error, Mode};
use skillbake_text::decode;

const FILE: &str = ".gitattributes";
const COMMENT: &str = "# skillbake.lock pins these bytes, so git must not convert line endings.";

/// A line that was added to a `.gitattributes`.
pub struct Added {
    pub file: PathBuf,
    pub line: String,
}

/// The first path is the library's folder.
pub fn keep(pinned: &[&Path]) -> Result<Vec<Added>, Error> {
    let library = pinned[0];
    let repository = repository_of(library);
    let mut added = Vec::new();
    for path in pinned {
        let path = fs::canonicalize(path).map_err(|error| Error::new("open", path, error))?;
        let is_ours =
            path == library || (repository.is_some() && repository_of(&path) == repository);
        if !is_ours || is_kept(&path)? {
            continue;
        }
        // What lies outside the library is named from the folder that holds both.
        let Some(folder) = library.ancestors().find(|folder| path.starts_with(folder)) else {
            continue;
        };
        let (file, line) = (folder.join(FILE), format!("{} -text", pattern(folder, &path)));
        if add_line(&file, &line)? {
            added.push(Added { file, line });
        }
    }
    Ok(added)
}

pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether the last line that speaks of the conversion of all files there turns it off.
fn is_kept(path: &Path) -> Result<bool, Error> {
    let top = repository_of(path).unwrap_or(path);
    for folder in path.ancestors().take_while(|folder| folder.starts_with(top)) {
        if !folder.is_dir() {
            continue;
        }
        let own_pattern = pattern(folder, path);
        for line in read(&folder.join(FILE))?.lines().rev() {
            let after =
                [own_pattern.as_str(), "**", "*"].into_iter().find_map(|it| line.strip_prefix(it));
            let Some(attributes) = after.filter(|rest| rest.starts_with([' ', '\t'])) else {
                continue;
            };
            for attribute in attributes.split_whitespace().rev() {
                match attribute.split('=').next() {
                    Some("-text" | "binary") => return Ok(true),
                    Some("text" | "!text") => return Ok(false),
                    _ => {}
                }
            }
        }
    }
    Ok(false)
}

/// The pattern for a file, or for all in a folder, in the `.gitattributes` of `folder`.
fn pattern(folder: &Path, path: &Path) -> String {
    let mut pattern = String::new();
    for part in path.strip_prefix(folder).unwrap_or(path) {
        pattern.push('/');
        // A blank would end the pattern, and `?` matches any character that means something in one.
        let is_special = |c: char| c.is_whitespace() || "*[\\\"".contains(c);
        pattern += &part.to_string_lossy().replace(is_special, "?");
    }
    if pattern.is_empty() {
        "*".into()
    } else if path.is_dir() {
        pattern + "/**"
    } else {
        pattern
    }
}

fn read(file: &Path) -> Result<String, Error> {
    let bytes = disk::read_if_there(file)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Returns whether it was added.
fn add_line(file: &Path, line: &str) -> Result<bool, Error> {
    // Git does not follow such a link, and it could lead to any file.
    if file.is_symlink() {
        return Ok(false);
    }
    let old = read(file)?;
    if old.lines().last() == Some(line) {
        return Ok(false);
    }
    let newline = decode::newline_of(&old);
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { newline };
    let mut bytes = disk::read_if_there(file)?.unwrap_or_default();
    bytes.extend(format!("{gap}{COMMENT}{newline}{line}{newline}").bytes());
    disk::rewrite(file, &bytes, Mode::Plain)?;
    Ok(true)
}
