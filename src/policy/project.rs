//! The project that paths are judged against, as this machine has it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use skillbake_judge::{Disk, Project};

use crate::{clients, process};

/// Outside git, a folder that holds one of these is a project.
const MARKS: [&str; 10] = [
    ".claude",
    ".codex",
    ".cursor",
    ".devin",
    ".gemini",
    ".github",
    ".mcp.json",
    ".opencode",
    ".vscode",
    ".windsurf",
];
/// Linux follows no more on one path.
const MAX_LINKS: usize = 40;

struct RealDisk;

/// For the server, which reads no disk.
pub fn lexical(root: &Path) -> Project {
    with_surroundings(Project::new(root, &[root], None))
}

/// For a hook. `cwd` follows the agent's `cd`, so the root is sought above it. `opened` is the
/// folder that the client was opened in, if the client tells.
pub fn on_disk(root: Option<&Path>, opened: Option<&Path>, cwd: &Path) -> Project {
    let roots = match root {
        Some(root) => vec![root],
        None => roots(opened, cwd),
    };
    with_surroundings(Project::new(cwd, &roots, Some(&RealDisk)))
}

fn with_surroundings(mut project: Project) -> Project {
    if let Some(home) = process::home() {
        project.add_alias(&home, "~");
    }
    for (folder, usual_name) in clients::own_folders() {
        project.add_alias(&folder, usual_name);
    }
    project.add_temporary(&std::env::temp_dir());
    project
}

/// The outermost first.
fn roots<'p>(opened: Option<&'p Path>, cwd: &'p Path) -> Vec<&'p Path> {
    let mut roots = projects_around(cwd);
    if let Some(opened) = opened {
        let mut own = projects_around(opened);
        own.push(opened);
        // The agent may have gone to another project. A worktree is not another.
        roots.retain(|root| {
            own.iter().any(|own| root.starts_with(own)) || RealDisk.is_worktree(root)
        });
        roots.extend(own);
    }
    if roots.is_empty() {
        roots.push(cwd);
    }
    roots.sort_by_key(|root| (root.as_os_str().len(), *root));
    roots.dedup();
    roots
}

/// The projects that a folder lies in, up to the first that is a repository of its own.
fn projects_around(start: &Path) -> Vec<&Path> {
    let home = process::home();
    let mut projects = Vec::new();
    for folder in start.ancestors() {
        let git = folder.join(".git").metadata();
        // The home folder holds the clients' settings, and is no project for that.
        let is_home = home.as_ref().is_some_and(|home| home.starts_with(folder));
        let has = |mark: &&str| {
            let mark = folder.join(mark);
            start.starts_with(&mark) || mark.exists()
        };
        if git.is_ok() || (!is_home && MARKS.iter().any(has)) {
            projects.push(folder);
        }
        if git.is_ok_and(|git| git.is_dir()) {
            break;
        }
    }
    projects
}

impl Disk for RealDisk {
    /// It also follows a link to a file that does not exist yet.
    fn resolve(&self, path: &Path) -> PathBuf {
        let mut pending: Vec<_> = path.iter().rev().map(OsStr::to_owned).collect();
        let (mut real, mut links) = (PathBuf::new(), 0);
        // How many of the last parts of `real` do not exist.
        let mut missing = 0_usize;
        while let Some(part) = pending.pop() {
            if part == ".." {
                real.pop();
                missing = missing.saturating_sub(1);
                continue;
            }
            real.push(part);
            if missing > 0 {
                missing += 1;
                continue;
            }
            match real.read_link() {
                Ok(target) if links < MAX_LINKS => {
                    links += 1;
                    real.pop();
                    pending.extend(target.iter().rev().map(OsStr::to_owned));
                }
                Err(error) if error.kind() == std::io::ErrorKind::NotFound && real.has_root() => {
                    missing = 1
                }
                _ => {}
            }
        }
        if cfg!(windows) { with_long_names(real) } else { real }
    }

    fn is_worktree(&self, folder: &Path) -> bool {
        folder.join(".git").is_file()
    }
}

/// Windows also knows a file by a short name, such as `GITHUB~1`.
fn with_long_names(path: PathBuf) -> PathBuf {
    let expand = |existing: &Path| {
        Some(std::fs::canonicalize(existing).ok()?.join(path.strip_prefix(existing).ok()?))
    };
    path.ancestors().find_map(expand).unwrap_or(path)
}
