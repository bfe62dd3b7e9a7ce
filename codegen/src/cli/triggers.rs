//! `test` and `search`, which try a library's search with no build.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;

use super::args::{Library, Search};
use super::{check, terminal};
use crate::commands::triggers::suite::Chosen;
use crate::commands::triggers::{query, suite};
use crate::library::selection::Selection;
use crate::report::text;
use crate::{config, gate};

const DEFAULT_LIBRARY: &str = "skills";

pub fn test(mut library: Library, mut names: Vec<String>, top: usize) -> Result<ExitStatus> {
    if let [word] = &library.dirs[..]
        && !word.exists()
        && word != Path::new(DEFAULT_LIBRARY)
        && word.components().count() == 1
        && (Path::new(DEFAULT_LIBRARY).is_dir() || root_around(&fs::canonicalize(".")?).is_some())
    {
        names.push(word.to_string_lossy().into_owned());
        library.dirs[0] = DEFAULT_LIBRARY.into();
    }
    let part = widen(&mut library);
    let chosen = if names.is_empty() {
        part.map_or(Chosen::All, Chosen::Folder)
    } else {
        Chosen::Named(names)
    };
    let outcome = gate::check(&library.selection())?;
    if !outcome.report.summary.passed {
        check::note_errors(&outcome.report);
    }
    let Some(library) = outcome.passed() else { return Ok(ExitStatus::Failure) };
    let results = suite::ask(&library, &chosen, top)?;
    terminal::print(&results.text)?;
    Ok(ExitStatus::of_check(results.passed))
}

pub fn search(options: Search) -> Result<ExitStatus> {
    let Search { query, mut library, agent, teams, limit } = options;
    if query.trim().is_empty() {
        bail!("the query is empty; give a few words, or a prompt as a user would write it");
    }
    widen(&mut library);
    let is_missing = |dir: &&PathBuf| !dir.exists() && *dir != Path::new(DEFAULT_LIBRARY);
    if let Some(dir) = library.dirs.iter().find(is_missing) {
        bail!("there is no folder `{}`; put a query of several words in quotes", dir.display());
    }
    let outcome = gate::check(&library.selection())?;
    if !outcome.can_be_searched() {
        check::note_errors(&outcome.report);
    } else if !outcome.report.summary.passed {
        let summary = text::summary(&outcome.report);
        terminal::note(&format!("{summary}; `skillbake check` shows them"));
    }
    let Some(library) = outcome.for_search() else { return Ok(ExitStatus::Failure) };
    terminal::finish(&query::search(&library, &query, agent.as_deref(), &teams, limit.into())?)
}

/// Where the first folder is only a part of a library, puts that library in its place, since a
/// skill competes with all the others. Returns the part's real path.
fn widen(library: &mut Library) -> Option<PathBuf> {
    let first = library.dirs.first()?;
    let here = fs::canonicalize(".").ok()?;
    let means_here = first == Path::new(DEFAULT_LIBRARY) && !first.exists();
    let named = if means_here { here.clone() } else { fs::canonicalize(first).ok()? };
    let around = root_around(&named);
    if around == Some(named.as_path()) {
        if means_here {
            library.dirs[0] = ".".into();
        }
        return None;
    }
    let mut inside = named.ancestors().take_while(|folder| Some(*folder) != around);
    let skill = inside.find(|folder| is_skill(folder));
    let part = skill.unwrap_or(&named);
    let mut roots = Vec::from_iter(
        around.map(|root| Path::new(".").join(root.strip_prefix(&here).unwrap_or(root))),
    );
    // A layer lies outside its library's folder.
    if skill.is_some() && Path::new(DEFAULT_LIBRARY).join(config::FILE).exists() {
        roots.push(DEFAULT_LIBRARY.into());
    }
    library.dirs[0] = roots.into_iter().find(|root| serves(root, part))?;
    Some(part.to_owned())
}

/// A library that cannot be read may well serve the folder, and the check then says what is wrong.
fn serves(root: &Path, folder: &Path) -> bool {
    let selection = Selection { dirs: vec![root.into()], ..Selection::default() };
    let Ok(library) = gate::read_unchecked(&selection) else { return true };
    let is_broken = library.broken.iter().any(|(it, _)| it.origin.disk.starts_with(folder));
    is_broken || library.skills().iter().any(|skill| suite::lies_in(skill, folder))
}

/// The nearest folder with a config, or else the folder `skills` above a skill.
fn root_around(folder: &Path) -> Option<&Path> {
    let configured = folder.ancestors().find(|above| above.join(config::FILE).exists());
    configured.or_else(|| {
        let skill = folder.ancestors().find(|above| is_skill(above))?;
        skill.ancestors().find(|above| above.ends_with(DEFAULT_LIBRARY))
    })
}

fn is_skill(folder: &Path) -> bool {
    folder.join("SKILL.md").is_file()
}
