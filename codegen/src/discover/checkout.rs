//! What git knows of a checkout's files, and a file system may not: links and execute bits.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

/// A git hook has these set, and they would lead git to that hook's repository.
const OF_A_HOOK: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// What git has at a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    Executable,
    Link,
    Submodule,
}

/// The repositories that files lie in, submodules included. Git is asked each question once for a
/// repository, when a file first needs the answer. Every path is a real one.
#[derive(Default)]
pub struct Checkouts {
    by_folder: Mutex<HashMap<OsString, Option<Arc<Checkout>>>>,
}

#[derive(Default)]
struct Checkout {
    root: PathBuf,
    keeps_modes: OnceLock<bool>,
    index: OnceLock<HashMap<PathBuf, Kind>>,
}

impl Kind {
    /// `mode` is as git prints it.
    pub fn of_mode(mode: &str) -> Self {
        match mode {
            "100755" => Self::Executable,
            "120000" => Self::Link,
            "160000" => Self::Submodule,
            _ => Self::File,
        }
    }
}

impl Checkouts {
    /// What the index says of a file, if git tracks it and can be asked.
    pub fn kind(&self, file: &Path) -> Option<Kind> {
        let checkout = self.around(file.parent()?)?;
        let index = checkout.index.get_or_init(|| checkout.read_index().unwrap_or_default());
        index.get(file.strip_prefix(&checkout.root).ok()?).copied()
    }

    /// Whether a file lies in a repository.
    pub fn holds(&self, file: &Path) -> bool {
        file.parent().and_then(|folder| self.around(folder)).is_some()
    }

    /// A file's execute bit, unless the system has none or its repository says not to trust it.
    pub fn execute_bit(&self, file: &Path, about: &Metadata) -> Option<bool> {
        let bit = execute_bit(about)?;
        let checkout = file.parent().and_then(|folder| self.around(folder));
        if checkout.is_none_or(|checkout| checkout.keeps_modes()) { Some(bit) } else { None }
    }

    fn around(&self, folder: &Path) -> Option<Arc<Checkout>> {
        if let Some(known) = self.by_folder.lock().unwrap().get(folder.as_os_str()) {
            return known.clone();
        }
        let found = if folder.join(".git").exists() {
            Some(Arc::new(Checkout { root: folder.into(), ..Checkout::default() }))
        } else {
            folder.parent().and_then(|parent| self.around(parent))
        };
        self.by_folder.lock().unwrap().entry(folder.into()).or_insert(found).clone()
    }
}

impl Checkout {
    fn keeps_modes(&self) -> bool {
        *self.keeps_modes.get_or_init(|| {
            let setting = ask(&self.root, &["config", "--bool", "core.fileMode"]);
            setting.is_none_or(|setting| setting.trim() != "false")
        })
    }

    fn read_index(&self) -> Option<HashMap<PathBuf, Kind>> {
        let listing = ask(&self.root, &["ls-files", "--stage", "-z"])?;
        let entry = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            Some((path.into(), Kind::of_mode(about.split(' ').next()?)))
        };
        Some(listing.split('\0').filter_map(entry).collect())
    }
}

/// The repository may be a stranger's. Its config could name a program as its file monitor,
/// or as the way to fetch what a sparse index lacks, so both are turned off.
pub fn ask(folder: &Path, args: &[&str]) -> Option<String> {
    let mut git = git_in(folder);
    git.args(["-c", "core.fsmonitor="]).args(args).env("GIT_ALLOW_PROTOCOL", "");
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into())
}

/// The user's git, for the repository that a folder lies in.
pub fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder);
    for variable in OF_A_HOOK {
        command.env_remove(variable);
    }
    command
}

/// A file's execute bit, if the system has one.
pub fn execute_bit(about: &Metadata) -> Option<bool> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::mode(&about.permissions()) & 0o100 != 0);
    #[cfg(not(unix))]
    {
        let _ = about;
        None
    }
}
