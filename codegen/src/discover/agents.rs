//! Reads the folder of agent files that the config names.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::reader::{self, MAX_ENTRY};
use super::{Flaw, Folder, Found, Member};
use crate::glob::Globs;
use crate::source::{Origin, file_name};

/// `library` is the first layer's root, which a link here may lead into.
pub fn read_folder(folder: &Origin, library: &Origin, exclude: &Globs) -> Found {
    let origin_of = |path: &Path| {
        let inside = path.strip_prefix(&folder.disk).unwrap_or(path);
        folder.join(&inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    };
    let mut found = Found { inputs: vec![folder.disk.clone()], ..Found::default() };
    let mut walk = WalkDir::new(&folder.disk).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                found.flaw(
                    &origin_of(error.path().unwrap_or(&folder.disk)),
                    Flaw::Unreadable(cause),
                );
                continue;
            }
        };
        let (origin, is_folder) = (origin_of(entry.path()), entry.file_type().is_dir());
        let is_hidden_or_skill =
            file_name(&origin.relative).starts_with('.') || origin.disk.join("SKILL.md").exists();
        if is_hidden_or_skill || exclude.matches(&origin.relative) {
            if !is_hidden_or_skill {
                found.leave_out(&origin, "excluded");
            }
            if is_folder {
                walk.skip_current_dir();
            }
        } else if !is_folder {
            read_file(origin, [&folder.disk, &library.disk], &mut found);
        }
    }
    found.agents.sort_by(|a, b| a.origin.relative.cmp(&b.origin.relative));
    found
}

fn read_file(origin: Origin, bounds: [&Path; 2], found: &mut Found) {
    let path = file_name(&origin.relative).to_owned();
    if !path.to_lowercase().ends_with(".md") || path.eq_ignore_ascii_case("README.md") {
        return found.leave_out(&origin, "not an agent file");
    }
    if let Ok(real) = fs::canonicalize(&origin.disk) {
        if !bounds.iter().any(|bound| real.starts_with(bound)) {
            return found.flaw(&origin, Flaw::EscapingLink);
        }
        if !real.is_file() {
            return found.leave_out(&origin, "not a regular file");
        }
    }
    match reader::read(&origin, MAX_ENTRY) {
        Ok(source) => {
            let name = path[..path.len() - ".md".len()].trim_end_matches(".agent").to_owned();
            let main = Member { path, source };
            found.agents.push(Folder { origin, name, main, files: Vec::new() });
        }
        Err(flaw) => found.flaw(&origin, flaw),
    }
}
