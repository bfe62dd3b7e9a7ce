//! The folders that paths are judged against, and where a path leads from them.

use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use skillbake_files::paths::normalise;

use super::place::{Names, Place};
use super::windows::{self, has_drive};

/// No system opens a longer path.
pub const MAX_PATH: usize = 4096;

/// Where coding agents keep their plans and memories, which are theirs to write.
const NOTE_FOLDERS: [&str; 7] = [
    "~/.claude/plans/**",
    "~/.claude/projects/*/memory/**",
    "~/.claude/agent-memory/**",
    "~/.claude/{tasks,todos}/**",
    "~/.codex/memories/**",
    "~/.copilot/session-state/**",
    "~/.gemini/tmp/**",
];

/// Each folder in one of these is a worktree.
const WORKTREE_FOLDERS: [&str; 3] = ["/.claude/worktrees", "/.gemini/worktrees", "/.worktrees"];

/// What a judge that may read the disk learns from it.
pub trait Disk: Sync {
    /// The path with every link on the way followed.
    fn resolve(&self, path: &Path) -> PathBuf;

    fn is_worktree(&self, folder: &Path) -> bool;
}

/// Every path in it is absolute and normalised.
pub struct Project {
    /// Where a relative path starts.
    pub cwd: String,
    /// Without one, only a path's text is judged.
    pub disk: Option<&'static dyn Disk>,
    /// The outermost first.
    roots: Vec<String>,
    /// Folders, each with the name that a rule knows it by, such as `~`.
    aliases: Vec<(String, &'static str)>,
    temporary: Vec<String>,
}

impl Project {
    pub fn new(cwd: &Path, roots: &[&Path], disk: Option<&'static dyn Disk>) -> Self {
        let mut project = Self {
            cwd: whole(cwd),
            disk,
            roots: Vec::new(),
            aliases: Vec::new(),
            temporary: Vec::new(),
        };
        project.roots = roots.iter().flat_map(|root| project.spellings(root)).collect();
        project.add_temporary(Path::new("/tmp"));
        project.add_temporary(Path::new("/private/tmp"));
        project
    }

    /// Lets rules know a folder as `name`. The first that is named `~` is the home folder.
    pub fn add_alias(&mut self, folder: &Path, name: &'static str) {
        for spelling in self.spellings(folder) {
            self.aliases.push((spelling, name));
        }
    }

    /// Lets anything write in a folder, unless the project itself lies there.
    pub fn add_temporary(&mut self, folder: &Path) {
        let spellings = self.spellings(folder);
        let holds_root =
            |folder: &String| self.roots.iter().any(|root| below(root, folder).is_some());
        if !spellings.iter().any(holds_root) {
            self.temporary.extend(spellings);
        }
    }

    /// The absolute path, with no link followed.
    pub fn enter(&self, cwd: &str, path: &str) -> String {
        absolute(cwd, &self.expand_home(path))
    }

    pub fn is_root(&self, folder: &str) -> bool {
        let is_root = |folder: &str| self.roots.iter().any(|root| below(folder, root) == Some(""));
        match self.disk {
            Some(disk) if self.below_root(folder).is_none() && folder.len() <= MAX_PATH => {
                is_root(&in_real_folder(disk, folder.as_ref()))
            }
            _ => is_root(folder),
        }
    }

    /// Whether two absolute paths are one, however each spells the home folder.
    pub fn is_same(&self, one: &str, other: &str) -> bool {
        one == other
            || self.below_home(one).is_some_and(|rest| self.below_home(other) == Some(rest))
    }

    pub fn place(&self, cwd: &str, path: &str) -> Place {
        let path = self.expand_home(path);
        let written = absolute(cwd, &path);
        // Where the name itself is, and where it leads.
        let (mut entry, mut real) = (written.clone(), written.clone());
        if let Some(disk) = self.disk
            && written.len() <= MAX_PATH
        {
            // A program may shorten a path that is too long before it opens it.
            let opened = Path::new(cwd).join(if path.len() <= MAX_PATH { &path } else { &written });
            real = whole(&disk.resolve(&opened));
            if real != written && self.below_root(&written).is_none() {
                entry = in_real_folder(disk, &opened);
            }
        }
        let mut targets = vec![&written, &entry, &real];
        targets.dedup();
        let names: Vec<_> = targets.iter().map(|target| self.names(target)).collect();
        let is_scratch = |wanted: &String| {
            let mut named = targets.iter().zip(&names);
            named.any(|(target, names)| *target == wanted && self.is_scratch(target, names))
        };
        let holds_root = |folder: &str| self.roots.iter().any(|root| below(root, folder).is_some());
        Place {
            inside: self.below_root(&real).and(self.below_root(&entry)).map(str::to_owned),
            // `/dev/stdout` is a link to wherever the stream goes.
            is_scratch: is_device(&written) || (is_scratch(&entry) && is_scratch(&real)),
            holds_root: holds_root(&written) || holds_root(&entry),
            names,
            absolute: written,
        }
    }

    fn below_root<'p>(&self, path: &'p str) -> Option<&'p str> {
        self.roots.iter().find_map(|root| below(path, root))
    }

    fn below_home<'p>(&self, path: &'p str) -> Option<&'p str> {
        let mut homes = self.aliases.iter().filter(|(_, name)| *name == "~");
        homes.find_map(|(home, _)| below(path, home))
    }

    fn names(&self, target: &str) -> Names {
        let from_roots = self.roots.iter().filter_map(|root| below(target, root));
        let mut relative: Vec<_> = from_roots.collect();
        if let Some(longest) = relative.first() {
            relative.extend(self.below_worktrees(target, target.len() - longest.len()));
        }
        let from_aliases = self.aliases.iter().filter_map(|(folder, name)| {
            Some(normalise(&format!("{name}/{}", below(target, folder)?)))
        });
        Names {
            relative: relative.into_iter().map(str::to_lowercase).collect(),
            outer: from_aliases.chain([target.into()]).map(|name| name.to_lowercase()).collect(),
        }
    }

    /// The path from each worktree that it lies in. Those before the byte `start` do not count.
    fn below_worktrees<'t>(&self, target: &'t str, start: usize) -> Vec<&'t str> {
        const MAX_DEPTH: usize = 6;
        let is_worktree = |folder: &str| {
            let parent = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
            WORKTREE_FOLDERS.iter().any(|usual| parent.ends_with(usual))
                || self.disk.is_some_and(|disk| disk.is_worktree(folder.as_ref()))
        };
        let ends = target[start..].match_indices('/').map(|(at, _)| start + at).take(MAX_DEPTH);
        ends.filter(|end| is_worktree(&target[..*end])).map(|end| &target[end + 1..]).collect()
    }

    fn is_scratch(&self, target: &str, names: &Names) -> bool {
        let is_in = |folder: &String| below(target, folder).is_some_and(|rest| !rest.is_empty());
        let is_note = |name: &String| {
            NOTE_FOLDERS.iter().any(|folder| glob_match(folder, format!("{name}/")))
        };
        is_device(target) || self.temporary.iter().any(is_in) || names.outer.iter().any(is_note)
    }

    /// A folder as it is written and, if that differs, as it really is.
    fn spellings(&self, folder: &Path) -> Vec<String> {
        let mut spellings = vec![whole(folder)];
        spellings.extend(self.disk.map(|disk| whole(&disk.resolve(folder))));
        if cfg!(target_os = "macos") {
            spellings.extend(across_private(&spellings[0]));
        }
        spellings.dedup();
        spellings
    }

    fn expand_home(&self, path: &str) -> String {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                let home = self.aliases.iter().find(|(_, name)| *name == "~");
                format!("{}{rest}", home.map_or("/~", |(folder, _)| folder))
            }
            _ => path.into(),
        }
    }
}

/// The path with the links above its last name followed.
fn in_real_folder(disk: &dyn Disk, path: &Path) -> String {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => whole(&disk.resolve(folder).join(name)),
        _ => whole(&disk.resolve(path)),
    }
}

/// A folder's other spelling on macOS, where `/tmp` and `/var` are always links into `/private`.
fn across_private(folder: &str) -> Option<String> {
    let short = folder.strip_prefix("/private").unwrap_or(folder);
    if ["/tmp", "/var"].iter().all(|link| below(short, link).is_none()) {
        return None;
    }
    Some(if short == folder { format!("/private{folder}") } else { short.into() })
}

fn is_device(path: &str) -> bool {
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"].contains(&path)
        || path.starts_with("/dev/fd/")
}

fn whole(path: &Path) -> String {
    absolute("/", &path.to_string_lossy())
}

fn absolute(cwd: &str, path: &str) -> String {
    let path = path.strip_prefix(r"\\?\").or(path.strip_prefix("file://")).unwrap_or(path);
    let path: &str = &if cfg!(windows) { windows::plain(cwd, path) } else { path.into() };
    let whole = if path.starts_with(['/', '\\']) || has_drive(path) {
        path.into()
    } else {
        format!("{cwd}/{path}")
    };
    let (drive, rest) = whole.split_at(if has_drive(&whole) { 2 } else { 0 });
    let rest = normalise(rest);
    let parts: Vec<_> = rest.split('/').skip_while(|part| *part == "..").collect();
    format!("{drive}/{}", parts.join("/"))
}

/// What is left of a path below a folder, if it is there.
fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    let ignores_case = has_drive(path) || cfg!(any(windows, target_os = "macos"));
    let is_same = start == folder || (ignores_case && start.eq_ignore_ascii_case(folder));
    if !is_same || !(rest.is_empty() || rest.starts_with('/')) {
        return None;
    }
    Some(rest.trim_start_matches('/'))
}
