//! Sees to `.gitattributes`, so that no checkout converts the line endings that a lock file pins.

use std::fs;
use std::path::{Path, PathBuf};

use skillbake_files::disk::{self, Error, Mode};
use skillbake_text::decode;

use crate::discover::checkout;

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
    for file in listed(library).into_iter().filter(|file| file.is_converted) {
        // The nearest file has the last word, whatever a line further up says.
        let folders = file.path.ancestors().skip(1).take_while(|it| it.starts_with(library));
        let Some(file) = folders.map(|it| it.join(FILE)).find(|it| it.is_file()) else { continue };
        let line = "* -text".to_owned();
        if add_line(&file, &line)? {
            added.push(Added { file, line });
        }
    }
    Ok(added)
}

/// The files in a folder that git has with LF, and has checked out with CRLF.
pub fn converted(folder: &Path) -> Vec<PathBuf> {
    listed(folder).into_iter().filter(|file| file.differs).map(|file| file.path).collect()
}

/// What git says of one file's line endings.
struct Listed {
    path: PathBuf,
    /// Whether an attribute has git convert them.
    is_converted: bool,
    /// Whether they are not those of the index.
    differs: bool,
}

/// It is empty outside a repository, and without git.
fn listed(folder: &Path) -> Vec<Listed> {
    if repository_of(folder).is_none() {
        return Vec::new();
    }
    let listing = ["ls-files", "--eol", "-z", "--cached", "--others", "--exclude-standard"];
    let said = checkout::ask(folder, &listing).unwrap_or_default();
    let read = |line: &str| {
        let (about, path) = line.split_once('\t')?;
        Some(Listed {
            path: folder.join(path),
            is_converted: about.contains("attr/text") && !about.contains("eol=lf"),
            differs: about.contains("i/lf") && about.contains("w/crlf"),
        })
    };
    said.split('\0').filter_map(read).collect()
}

fn repository_of(path: &Path) -> Option<&Path> {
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
