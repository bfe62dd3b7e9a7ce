//! Links in a checkout that has none, as on Windows: git writes each as a file that holds its target.

use std::fs;
use std::path::{Path, PathBuf};

use super::checkout::{Checkouts, Kind};

/// No longer target works on Windows.
const MAX_TARGET: u64 = 260;
/// Links may lead in a circle.
const MAX_HOPS: usize = 16;

pub enum Pointer {
    /// The real path that it leads to.
    To(PathBuf),
    Dangling,
}

/// What a regular file points to, if it stands for a link.
pub fn read(file: &Path, checkouts: &Checkouts) -> Option<Pointer> {
    let target = target_of(file, checkouts)?;
    let real = resolve(file.parent()?, &target, checkouts, &mut 0);
    Some(real.map_or(Pointer::Dangling, Pointer::To))
}

/// Git's index says which files are links, and is asked only about those that could be. A main
/// file that holds nothing but the path of another can only be a link, so it needs no git.
fn target_of(file: &Path, checkouts: &Checkouts) -> Option<PathBuf> {
    let metadata = fs::symlink_metadata(file).ok()?;
    if !metadata.is_file() || !(1..=MAX_TARGET).contains(&metadata.len()) {
        return None;
    }
    let text = fs::read_to_string(file).ok()?;
    let line = text.trim_end();
    if line.contains(char::is_control) {
        return None;
    }
    let is_relative = !line.starts_with('/') && !line.contains([':', '\\']);
    if is_main(file) && is_relative && line.contains('/') && is_main(Path::new(line)) {
        return Some(line.into());
    }
    let is_link = !text.ends_with('\n') && checkouts.kind(file) == Some(Kind::Link);
    if is_link { Some(text.into()) } else { None }
}

/// Any segment of the target may be such a file too.
fn resolve(
    folder: &Path,
    target: &Path,
    checkouts: &Checkouts,
    hops: &mut usize,
) -> Option<PathBuf> {
    *hops += 1;
    if *hops > MAX_HOPS {
        return None;
    }
    let mut real = folder.to_owned();
    for segment in target.components() {
        real = fs::canonicalize(real.join(segment)).ok()?;
        if let Some(next) = target_of(&real, checkouts) {
            real = resolve(real.parent()?, &next, checkouts, hops)?;
        }
    }
    Some(real)
}

fn is_main(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
}
