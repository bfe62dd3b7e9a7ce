//! The entries of one folder, with each link followed to its end.

use std::fs;

use super::{Flaw, Found, admit};
use crate::glob::Globs;
use crate::source::{Origin, file_name};

pub struct Child {
    /// Its `disk` is the real path, behind any link.
    pub origin: Origin,
    pub kind: Kind,
    pub is_link: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    Folder,
    Dangling,
    Special,
}

impl Child {
    pub fn name(&self) -> &str {
        file_name(&self.origin.relative)
    }

    pub fn is_cache(&self) -> bool {
        admit::is_cache(self.name(), &self.origin.disk, self.kind == Kind::Folder)
    }
}

/// By name, and without those that are excluded.
pub fn children(folder: &Origin, exclude: &Globs, found: &mut Found) -> Vec<Child> {
    let entries = fs::read_dir(&folder.disk).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.unwrap_or_else(|error| {
        found.flaw(folder, Flaw::Unreadable(error.to_string()));
        Vec::new()
    });
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let mut children = Vec::new();
    for entry in entries {
        let name = entry.file_name();
        let origin = folder.join(&name.to_string_lossy());
        if exclude.matches(&origin.relative) {
            found.leave_out(&origin, "excluded");
        } else if name.to_str().is_some_and(is_portable) {
            children.push(follow(origin, entry.file_type().ok()));
        } else {
            let cause = "its name is not UTF-8, or holds a control character or a backslash";
            found.flaw(&origin, Flaw::Unreadable(cause.into()));
        }
    }
    children
}

fn is_portable(name: &str) -> bool {
    !name.contains(|c: char| c.is_control() || c == '\\')
}

fn follow(mut origin: Origin, mut file_type: Option<fs::FileType>) -> Child {
    let is_link = file_type.is_some_and(|file_type| file_type.is_symlink());
    if is_link {
        origin.disk = fs::canonicalize(&origin.disk).unwrap_or(origin.disk);
        file_type = fs::metadata(&origin.disk).ok().map(|metadata| metadata.file_type());
    }
    let kind = match file_type {
        None => Kind::Dangling,
        Some(file_type) if file_type.is_dir() => Kind::Folder,
        Some(file_type) if file_type.is_file() => Kind::File,
        Some(_) => Kind::Special,
    };
    Child { origin, kind, is_link }
}
