//! The files that a case's folder starts with.

use std::path::{Path, PathBuf};

use skillbake_files::{caches, disk, paths, untrusted};
use walkdir::WalkDir;

use crate::commands::evals_folder::FOLDER;

const MAX_BYTES: u64 = 64 << 20;
/// An agent takes its settings, hooks and servers from these, and would run what they say unasked.
const AGENTS_OWN: [&str; 10] = [
    ".agents",
    ".claude",
    ".codex",
    ".copilot",
    ".env",
    ".gemini",
    ".mcp.json",
    ".opencode",
    "opencode.json",
    "opencode.jsonc",
];
const WORKFLOWS: &str = ".github/workflows/";

pub struct Input {
    /// In the case's folder.
    pub path: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("names the file `{0}`, which is not in the skill's folder; its path starts there")]
    Missing(String),
    #[error("has the file `{0}`, which an agent or git would take for its own settings; rename it")]
    Settings(String),
    #[error("has two files that would both be `{0}`; name each by its whole path in the prompt")]
    Twice(String),
    #[error("has over 64 MiB of files")]
    TooLarge,
    #[error("has a file that cannot be used: {0}")]
    Disk(#[from] disk::Error),
}

/// A file or a folder keeps the path that the prompt names it by. Otherwise it keeps its path below
/// `evals/files/`, or only its name.
pub fn read(skill: &Path, listed: &[String], prompt: &str) -> Result<Vec<Input>, Fault> {
    let (mut inputs, mut room) = (Vec::<Input>::new(), MAX_BYTES);
    for written in listed {
        let path = paths::normalise(written);
        let source = find(skill, &path).ok_or_else(|| Fault::Missing(written.clone()))?;
        let below_files = path.trim_start_matches("evals/").strip_prefix("files/");
        let name = path.rsplit('/').next().unwrap_or_default();
        let start = if prompt.contains(&path) { &path } else { below_files.unwrap_or(name) };
        let walk = WalkDir::new(&source).sort_by_file_name().into_iter();
        let files = walk.filter_entry(|it| {
            it.depth() == 0 || !caches::is_cache(it.path(), it.file_type().is_dir())
        });
        for file in files.flatten().filter(|file| file.file_type().is_file()) {
            let inside = file.path().strip_prefix(&source).unwrap_or(Path::new(""));
            let path = paths::normalise(&format!("{start}/{}", inside.to_string_lossy()));
            if untrusted::confined(&path).is_none() || is_settings(&path) {
                return Err(Fault::Settings(path));
            }
            if inputs.iter().any(|input| input.path.eq_ignore_ascii_case(&path)) {
                return Err(Fault::Twice(path));
            }
            let size = file.metadata().map_or(0, |about| about.len());
            room = room.checked_sub(size).ok_or(Fault::TooLarge)?;
            inputs.push(Input { path, bytes: disk::read(file.path())? });
        }
    }
    Ok(inputs)
}

/// Whether an agent could take its orders from a file of this path.
fn is_settings(path: &str) -> bool {
    let path = path.to_lowercase();
    is_agents_own(&path) || (path.starts_with(".github/") && !path.starts_with(WORKFLOWS))
}

/// Whether a path in a case's folder is one that only agents use.
pub fn is_agents_own(path: &str) -> bool {
    let path = path.to_lowercase();
    path.split('/').any(|part| AGENTS_OWN.contains(&part.trim_end_matches(['.', ' '])))
}

/// Authors write a path from the skill's folder, or else from `evals/`. No link may lead out.
fn find(skill: &Path, path: &str) -> Option<PathBuf> {
    let skill = skill.canonicalize().ok()?;
    let real = [skill.join(path), skill.join(FOLDER).join(path)]
        .into_iter()
        .find_map(|it| it.canonicalize().ok())?;
    if real.starts_with(&skill) && real != skill { Some(real) } else { None }
}
