//! Paths as skills write them, resolved without a disk.

use std::path::Path;

/// Drops `.` and empty segments, applies `..`, and turns `\` into `/`. Any `..` that leads above
/// the start stays in front.
pub fn normalise(path: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." if kept.last().is_some_and(|last| *last != "..") => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    kept.join("/")
}

/// Whether a [normalised](normalise) path leads above its start.
pub fn escapes(path: &str) -> bool {
    path == ".." || path.starts_with("../")
}

/// The path without a leading variable that stands for the skill's own folder.
pub fn strip_base(path: &str) -> &str {
    let bases = [
        "{baseDir}",
        "${baseDir}",
        "${CLAUDE_SKILL_DIR}",
        "$CLAUDE_SKILL_DIR",
        "${SKILL_DIR}",
        "$SKILL_DIR",
    ];
    bases.iter().find_map(|base| path.strip_prefix(base)?.strip_prefix('/')).unwrap_or(path)
}

/// A program's name, however it is written: `/usr/bin/Git.exe` is `git`.
pub fn program(written: &str) -> String {
    let name = written.rsplit(['/', '\\']).next().unwrap_or(written).to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).into()
}

/// The folder of a skill under which it has the files that it shares with its plugin.
pub const SHARED: &str = "_plugin";

/// How a skill writes its own folder, with the slash after it.
pub const SKILL_FOLDER: &str = "${CLAUDE_SKILL_DIR}/";

/// What follows a leading variable that stands for the plugin's folder, if the path has one.
pub fn below_plugin_root(path: &str) -> Option<&str> {
    ["${CLAUDE_PLUGIN_ROOT}/", "$CLAUDE_PLUGIN_ROOT/"]
        .iter()
        .find_map(|root| path.strip_prefix(root))
}

/// What is left of a path below a folder, if it is there.
pub fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// The path of a file inside a folder, with `/`.
pub fn path_below(folder: &Path, file: &Path) -> String {
    let inside = file.strip_prefix(folder).unwrap_or(file);
    inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
