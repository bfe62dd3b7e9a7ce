//! Tells what a tool made, and can make again, from what a person wrote.

use std::path::Path;

/// How the names of skillbake's own temporary files and folders start.
pub const TEMPORARY: &str = ".skillbake-tmp-";
/// Only one tool gives a folder such a name.
const FOLDERS: [&str; 11] = [
    ".git",
    ".hg",
    ".svn",
    "node_modules",
    "__pycache__",
    "__MACOSX",
    ".venv",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
];
/// A worktree and a submodule have a file named `.git`.
const FILES: [&str; 4] = [".DS_Store", "Thumbs.db", "desktop.ini", ".git"];
/// What a tool puts into a folder of any name: the tag of cargo and many others, and the marks of
/// Python's and conda's environments.
pub const MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
/// The build files of tools that write into `target`.
const BUILD_FILES: [&str; 5] =
    ["Cargo.toml", "pom.xml", "build.sbt", "project.clj", "dbt_project.yml"];

/// Whether a file or a folder is a cache.
pub fn is_cache(path: &Path, is_folder: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_cache_name(&name, is_folder) || (is_folder && (is_marked(path) || is_build_output(path)))
}

/// Whether the name alone says so.
pub fn is_cache_name(name: &str, is_folder: bool) -> bool {
    if name.starts_with(TEMPORARY) {
        return true;
    }
    if is_folder {
        return FOLDERS.contains(&name);
    }
    FILES.contains(&name) || name.ends_with(".pyc") || name.starts_with("._")
}

/// Whether a folder holds one of the [`MARKS`], and is no skill.
pub fn is_marked(folder: &Path) -> bool {
    MARKS.iter().any(|mark| folder.join(mark).exists()) && !is_skill(folder)
}

/// Whether a folder is the one that a build file beside it writes into, and is no skill.
pub fn is_build_output(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name == "target")
        && BUILD_FILES.iter().any(|file| folder.with_file_name(file).is_file())
        && !is_skill(folder)
}

fn is_skill(folder: &Path) -> bool {
    folder.join("SKILL.md").is_file()
}
