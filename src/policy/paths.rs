//! Where a path leads, and which globs cover it. Letter case never counts, since on macOS and
//! Windows it makes no other file.

use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use skillbake_tables::paths::normalise;

use super::windows::{self, has_drive};

/// The folders that paths are judged against, all absolute and normalised.
pub struct Project {
    /// Where a relative path starts.
    pub cwd: String,
    /// The root under each of its names, the outermost first.
    roots: Vec<String>,
    home: Option<String>,
    pub follows_links: bool,
}

/// A path under every name that a glob may know it by.
pub struct Place {
    pub absolute: String,
    /// From the root, unless the path or a link in it leaves that.
    pub inside: Option<String>,
    /// Whether it is a device or a temporary file, which anything may write.
    pub is_scratch: bool,
    /// In lower case: from each root, from the home folder, and absolute.
    relative_names: Vec<String>,
    outer_names: Vec<String>,
    /// Whether it is a root, or a folder above one.
    holds_root: bool,
}

impl Project {
    pub fn lexical(root: &Path) -> Self {
        let root = absolute("/", &root.to_string_lossy());
        let home = crate::process::home();
        Self {
            cwd: root.clone(),
            roots: vec![root],
            home: home.map(|home| absolute("/", &home.to_string_lossy())),
            follows_links: false,
        }
    }

    /// For a hook, which may read the disk. An agent's `cwd` follows its `cd`, so without a
    /// root the repository around it is one too.
    pub fn on_disk(root: Option<&Path>, cwd: &Path) -> Self {
        let repository = || cwd.ancestors().find(|folder| folder.join(".git").exists());
        let named = root.map_or_else(
            || Vec::from_iter(repository().into_iter().chain([cwd])),
            |root| vec![root],
        );
        let names = named.into_iter().flat_map(|root| [root.to_owned(), resolve(root)]);
        let mut roots: Vec<_> = names.map(|root| absolute("/", &root.to_string_lossy())).collect();
        roots.dedup();
        Self { roots, follows_links: true, ..Self::lexical(cwd) }
    }

    /// The folder that `cd` leads to.
    pub fn enter(&self, cwd: &str, path: &str) -> String {
        absolute(cwd, &self.expand_home(path))
    }

    pub fn place(&self, cwd: &str, path: &str) -> Place {
        let path = self.expand_home(path);
        let mut targets = vec![absolute(cwd, &path)];
        if self.follows_links {
            targets.push(absolute("/", &resolve(&Path::new(cwd).join(&path)).to_string_lossy()));
            targets.dedup();
        }
        let from_roots = |target: &'_ String| {
            self.roots.iter().filter_map(|root| below(target, root)).collect::<Vec<_>>()
        };
        let stays = targets.iter().all(|target| !from_roots(target).is_empty());
        let from_home = targets.iter().filter_map(|target| {
            Some(normalise(&format!("~/{}", below(target, self.home.as_ref()?)?)))
        });
        let temporary = [
            absolute("/", &std::env::temp_dir().to_string_lossy()),
            "/tmp".into(),
            "/private/tmp".into(),
        ];
        let is_scratch = |target: &String| {
            let is_device = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"]
                .contains(&target.as_str())
                || target.starts_with("/dev/fd/");
            is_device
                || temporary.iter().any(|folder| {
                    below(target, folder).is_some_and(|rest| !rest.is_empty())
                        && below(&self.roots[0], folder).is_none()
                })
        };
        Place {
            inside: if stays { from_roots(&targets[0]).into_iter().next() } else { None },
            // `/dev/stdout` is a link to wherever the stream goes.
            is_scratch: targets.iter().all(is_scratch)
                || (targets[0].starts_with("/dev/") && is_scratch(&targets[0])),
            relative_names: targets
                .iter()
                .flat_map(from_roots)
                .map(|name| name.to_lowercase())
                .collect(),
            outer_names: from_home.chain(targets.clone()).map(|name| name.to_lowercase()).collect(),
            holds_root: self.roots.iter().any(|root| below(root, &targets[0]).is_some()),
            absolute: targets.swap_remove(0),
        }
    }

    fn expand_home(&self, path: &str) -> String {
        let rest =
            path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        rest.map_or(path.into(), |rest| format!("{}{rest}", self.home.as_deref().unwrap_or("/~")))
    }
}

impl Place {
    /// Whether a glob matches the path, or a folder above it.
    pub fn is_under(&self, glob: &str) -> bool {
        self.names(glob)
            .any(|(glob, name)| glob_match(glob, name) || glob_match(format!("{glob}/**"), name))
    }

    /// Whether the path, as a shell pattern if it `expands`, takes in what a glob names by its
    /// fixed start. If `recursive`, a folder above that does too: `rm -r .github`.
    pub fn reaches(&self, glob: &str, recursive: bool, expands: bool) -> bool {
        let is_anchored = !glob.starts_with("**/") && !is_outer(glob);
        (recursive && self.holds_root && is_anchored)
            || self.names(glob).any(|(glob, name)| {
                let (glob, name) = glob
                    .strip_prefix("**/")
                    .map_or((glob, name), |last| (last, name.rsplit('/').next().unwrap_or(name)));
                // `src/*` need not hold a name that is protected wherever it is. `id_*` asks for one.
                let expands = expands && (is_anchored || name.starts_with(|c| !"*?[".contains(c)));
                let fixed: Vec<_> = glob
                    .split('/')
                    .take_while(|part| !part.contains(['*', '?', '[', '{']))
                    .collect();
                let parts: Vec<_> = name.trim_end_matches('/').split('/').collect();
                // A shell's `*` passes over hidden files.
                let takes = |(part, fixed): (&&str, &&str)| {
                    part == fixed
                        || (expands
                            && glob_match(part, fixed)
                            && (part.starts_with('.') || !fixed.starts_with('.')))
                };
                let is_deep_enough = if recursive && parts.len() <= fixed.len() {
                    true
                } else {
                    fixed.len() == glob.split('/').count() && parts.len() >= fixed.len()
                };
                is_deep_enough && parts.iter().zip(&fixed).all(takes)
            })
    }

    /// The names that a glob is held against. `/build` may mean the root's, as in `.gitignore`.
    fn names<'p>(&'p self, glob: &'p str) -> impl Iterator<Item = (&'p str, &'p str)> {
        let outer = self
            .outer_names
            .iter()
            .filter(move |_| is_outer(glob) || (self.inside.is_none() && glob.starts_with("**/")));
        let relative = self
            .relative_names
            .iter()
            .filter(move |_| !glob.starts_with('~'))
            .map(move |name| (glob.strip_prefix('/').unwrap_or(glob), name.as_str()));
        relative.chain(outer.map(move |name| (glob, name.as_str())))
    }
}

/// A compiled glob as a person would write it.
pub fn shown(glob: &str) -> &str {
    glob.strip_prefix("**/").unwrap_or(glob)
}

fn is_outer(glob: &str) -> bool {
    glob.starts_with(['/', '~']) || has_drive(glob)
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
fn below(path: &str, folder: &str) -> Option<String> {
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    let ignores_case = has_drive(path) || cfg!(any(windows, target_os = "macos"));
    let is_same = start == folder || (ignores_case && start.eq_ignore_ascii_case(folder));
    (is_same && (rest.is_empty() || rest.starts_with('/')))
        .then(|| rest.trim_start_matches('/').into())
}

/// Follows every link on the way, also one to a file that does not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let mut pending: Vec<_> = path.iter().rev().map(std::ffi::OsStr::to_owned).collect();
    let (mut real, mut links) = (PathBuf::new(), 0);
    while let Some(part) = pending.pop() {
        if part == ".." {
            real.pop();
            continue;
        }
        real.push(part);
        if links < 40
            && let Ok(target) = real.read_link()
        {
            links += 1;
            real.pop();
            pending.extend(target.iter().rev().map(std::ffi::OsStr::to_owned));
        }
    }
    if cfg!(windows) { windows::with_long_names(real) } else { real }
}
