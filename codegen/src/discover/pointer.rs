//! Links in a checkout that has none, as on Windows: git writes each as a file that holds its target.

use std::fs;
use std::path::{Path, PathBuf};

use skillbake_tables::decode;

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
///
/// Git ends the target with no newline, which tells it from a line of text. A main file can be
/// nothing else if all that it holds is a path, so there neither that nor a missing target matters.
pub fn read(file: &Path) -> Option<Pointer> {
    let target = target_of(file)?;
    let mut hops = 0;
    match resolve(file.parent()?, &target, &mut hops) {
        Some(real) => Some(Pointer::To(real)),
        None if is_main(file) && target.contains('/') && is_main(Path::new(&target)) => {
            Some(Pointer::Dangling)
        }
        None => None,
    }
}

fn target_of(file: &Path) -> Option<String> {
    let metadata = fs::symlink_metadata(file).ok()?;
    if !metadata.is_file() || metadata.len() > MAX_TARGET {
        return None;
    }
    let bytes = fs::read(file).ok()?;
    let (text, _) = decode::text(&bytes)?;
    let target = if is_main(file) { text.trim_end() } else { &text };
    let is_relative_path = !target.is_empty()
        && !target.starts_with('/')
        && !target.contains(|c: char| c.is_control() || matches!(c, ':' | '\\'));
    if is_relative_path { Some(target.into()) } else { None }
}

/// Any segment of the target may be such a file too.
fn resolve(folder: &Path, target: &str, hops: &mut usize) -> Option<PathBuf> {
    *hops += 1;
    if *hops > MAX_HOPS {
        return None;
    }
    let mut real = folder.to_owned();
    for segment in target.split('/').filter(|segment| !segment.is_empty()) {
        real = fs::canonicalize(real.join(segment)).ok()?;
        if let Some(next) = target_of(&real)
            && let Some(further) = resolve(real.parent()?, &next, hops)
        {
            real = further;
        }
    }
    if *hops > MAX_HOPS { None } else { Some(real) }
}

fn is_main(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
}
