//! The entries of one folder, with each link followed to its end.

use std::fs;

use skillbake_files::caches;

use super::checkout::Checkouts;
use super::exclude::Excludes;
use super::gitignore::Ignores;
use super::pointer::{self, Pointer};
use super::{Flaw, Found, admit};
use crate::library::content::{Origin, file_name};

/// How a folder's entries are told apart.
pub struct Filter<'f> {
    pub exclude: &'f Excludes,
    pub ignores: &'f Ignores<'f>,
    /// Who is asked whether a file stands for a link, if one may.
    pub pointers: Option<&'f Checkouts>,
}

pub struct Child {
    /// Its `disk` is the real path, behind any link.
    pub origin: Origin,
    pub kind: Kind,
    pub is_link: bool,
    /// Whether git ignores it, under its own name.
    pub is_ignored: bool,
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

    /// A folder that is a cache by a mark inside it shows that only once it is listed.
    pub fn is_cache(&self) -> bool {
        let is_folder = self.kind == Kind::Folder;
        caches::is_cache_name(self.name(), is_folder)
            || (is_folder && caches::is_build_output(&self.origin.disk))
    }
}

/// By name, and without those that are excluded.
pub fn children(folder: &Origin, filter: &Filter<'_>, found: &mut Found) -> Vec<Child> {
    let entries = fs::read_dir(&folder.disk).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.unwrap_or_else(|error| {
        found.flaw(folder, Flaw::Unreadable(error.to_string()));
        Vec::new()
    });
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let scope = filter.ignores.scope(&folder.disk);
    let mut children = Vec::new();
    for entry in entries {
        let (name, file_type) = (entry.file_name(), entry.file_type().ok());
        let origin = folder.join(&name.to_string_lossy());
        let is_ignored = scope.ignores(&origin.disk, file_type.is_some_and(|it| it.is_dir()));
        let child = Child { is_ignored, ..follow(origin, file_type, filter.pointers) };
        let origin = &child.origin;
        if filter.exclude.excludes(&origin.relative, child.kind == Kind::Folder) {
            found.leave_out(origin, "excluded");
        } else if name.to_str().is_some_and(is_portable) {
            children.push(child);
        } else if is_ignored {
            found.leave_out(origin, admit::IGNORED);
        } else {
            let cause = "its name is not UTF-8, or holds a control character or a backslash";
            found.flaw(origin, Flaw::Unreadable(cause.into()));
        }
    }
    children
}

fn is_portable(name: &str) -> bool {
    !name.contains(|c: char| c.is_control() || c == '\\')
}

pub fn follow(
    mut origin: Origin,
    mut file_type: Option<fs::FileType>,
    pointers: Option<&Checkouts>,
) -> Child {
    let mut is_link = file_type.is_some_and(|file_type| file_type.is_symlink());
    if is_link {
        origin.disk = fs::canonicalize(&origin.disk).unwrap_or(origin.disk);
    }
    if let Some(checkouts) = pointers
        && !file_type.is_some_and(|file_type| file_type.is_dir())
    {
        match pointer::read(&origin.disk, checkouts) {
            Some(Pointer::To(real)) => (origin.disk, is_link) = (real, true),
            Some(Pointer::Dangling) => {
                return Child { origin, kind: Kind::Dangling, is_link: true, is_ignored: false };
            }
            None => {}
        }
    }
    if is_link {
        file_type = fs::metadata(&origin.disk).ok().map(|metadata| metadata.file_type());
    }
    let kind = match file_type {
        None => Kind::Dangling,
        Some(file_type) if file_type.is_dir() => Kind::Folder,
        Some(file_type) if file_type.is_file() => Kind::File,
        Some(_) => Kind::Special,
    };
    Child { origin, kind, is_link, is_ignored: false }
}
