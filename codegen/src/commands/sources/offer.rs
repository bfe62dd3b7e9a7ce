//! Reads a fetched source in rounds. Each round fetches all that the last reading has shown to be
//! needed, until a reading rests on no stand-in.

use std::collections::BTreeSet;

use super::choose;
use super::error::Error;
use super::fetch::Fetched;
use crate::library::content::file_name;
use crate::library::upstream::Upstream;
use crate::parse::Library;

/// A document may name another without end. After so many rounds, all are fetched at once.
const MAX_ROUNDS: usize = 3;
/// An error names no more submodules than this.
const MAX_SUBMODULES: usize = 5;

/// What the source has. Each entry's main file and licence are real, and its other files need not be.
pub fn outline(fetched: &mut Fetched<'_>, asked: &Upstream) -> Result<Library, Error> {
    loop {
        let offered = choose::read(&fetched.folder, asked)?;
        if !fetched.fill(&main_files(&offered))? {
            return Ok(offered);
        }
    }
}

/// The source as read with every file of what is asked for, and the entries that are chosen.
pub fn complete(
    fetched: &mut Fetched<'_>,
    mut offered: Library,
    asked: &Upstream,
) -> Result<(Library, BTreeSet<usize>), Error> {
    let mut rounds = 0;
    loop {
        let chosen = entries(fetched, &offered, asked)?;
        let mut needed = Vec::from_iter(choose::files(&offered, &chosen).into_keys());
        // A stand-in may have a flaw that its file has not.
        needed.extend(offered.flaws.iter().map(|(origin, _)| origin.relative.clone()));
        if rounds >= MAX_ROUNDS && needed.iter().any(|path| fetched.is_awaited(path)) {
            let documents = fetched.awaited().filter(|path| path.to_lowercase().ends_with(".md"));
            needed.extend(documents.map(str::to_owned));
        }
        if !fetched.fill(&needed)? {
            return Ok((offered, chosen));
        }
        offered = outline(fetched, asked)?;
        rounds += 1;
    }
}

/// The entries that are asked for. What seems to be missing may lie in a submodule.
pub fn entries(
    fetched: &Fetched<'_>,
    offered: &Library,
    asked: &Upstream,
) -> Result<BTreeSet<usize>, Error> {
    choose::entries(offered, asked).map_err(|mut error| {
        if let Error::Missing { name, help, .. } = &mut error {
            help.extend(submodules(fetched, name).iter().map(|line| format!("\n{line}")));
            return error;
        }
        let lines = submodules(fetched, "");
        // A plugin that is listed elsewhere is not missing, and `add` follows it.
        if lines.is_empty() || matches!(error, Error::Elsewhere(_)) {
            return error;
        }
        Error::WithSubmodules(Box::new(error), lines.join("\n"))
    })
}

/// A line on each submodule, the likeliest to hold `name` first.
pub fn submodules(fetched: &Fetched<'_>, name: &str) -> Vec<String> {
    let mut all = Vec::from_iter(&fetched.submodules);
    all.sort_by_key(|it| file_name(&it.path) != name && !name.starts_with(&it.path));
    let named = all.iter().take(MAX_SUBMODULES).map(|it| {
        format!("`{}` is a submodule; {}", skillbake_text::visible(&it.path), it.how_to_take())
    });
    let mut lines = Vec::from_iter(named);
    if all.len() > MAX_SUBMODULES {
        lines.push(format!("Its .gitmodules lists {} more", all.len() - MAX_SUBMODULES));
    }
    lines
}

/// A manifest may put its commands and agents anywhere, so only a reading finds them all.
fn main_files(offered: &Library) -> Vec<String> {
    let entries = offered.entries.iter().flat_map(|it| it.with_copies());
    let origins = (entries.map(|entry| &entry.origin))
        .chain(offered.broken.iter().map(|(folder, _)| &folder.origin))
        .chain(offered.clashes.iter().map(|clash| &clash.loser));
    origins.map(|origin| origin.relative.clone()).collect()
}
