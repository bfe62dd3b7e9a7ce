//! Reads the folder of agent files that the config names.

use std::path::Path;

use walkdir::WalkDir;

use super::exclude::Excludes;
use super::gitignore::{Honour, Ignores};
use super::listing::{self, Child, Kind};
use super::modes::Modes;
use super::reader::{self, MAX_ENTRY};
use super::{Flaw, Folder, Found, Member, Setup, admit};
use crate::library::content::{Origin, file_name};

pub fn read_folder(folder: &Origin, setup: &Setup, exclude: &Excludes) -> Found {
    let read = |honour| walk(folder, setup, exclude, Ignores::new(folder, honour));
    let found = read(if setup.is_checkout { Honour::All } else { Honour::Nothing });
    // Like a layer, the folder was named, so it is wanted even if git ignores all that it holds.
    if setup.is_checkout && found.agents.is_empty() { read(Honour::AllButBlankets) } else { found }
}

fn walk(folder: &Origin, setup: &Setup, exclude: &Excludes, ignores: Ignores<'_>) -> Found {
    let origin_of = |path: &Path| {
        let inside = path.strip_prefix(&folder.disk).unwrap_or(path);
        folder.join(&inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    };
    let mut found = Found { inputs: vec![folder.disk.clone()], ..Found::default() };
    let mut walk = WalkDir::new(&folder.disk).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                found.flaw(
                    &origin_of(error.path().unwrap_or(&folder.disk)),
                    Flaw::Unreadable(cause),
                );
                continue;
            }
        };
        let (origin, is_folder) = (origin_of(entry.path()), entry.file_type().is_dir());
        let is_hidden_or_skill =
            file_name(&origin.relative).starts_with('.') || origin.disk.join("SKILL.md").exists();
        if is_hidden_or_skill {
            // It is no agent, and nobody would expect it to be.
        } else if exclude.covers(&origin.relative, is_folder) {
            found.leave_out(&origin, "excluded");
        } else if ignores.covers(&folder.disk, &origin.disk, is_folder) {
            found.leave_out(&origin, admit::IGNORED);
        } else if is_folder {
            continue;
        } else {
            let file = listing::follow(origin.clone(), Some(entry.file_type()), setup.checkouts());
            // A link may lead into the first layer too.
            read_file(file, [&folder.disk, &setup.layers[0].root.disk], setup.modes(0), &mut found);
        }
        if is_folder {
            walk.skip_current_dir();
        }
    }
    found.append(ignores.finish());
    found.agents.sort_by(|a, b| a.origin.relative.cmp(&b.origin.relative));
    found
}

fn read_file(
    Child { origin, kind, .. }: Child,
    bounds: [&Path; 2],
    modes: Modes<'_>,
    found: &mut Found,
) {
    let path = file_name(&origin.relative).to_owned();
    if !path.to_lowercase().ends_with(".md") || path.eq_ignore_ascii_case("README.md") {
        return found.leave_out(&origin, "not an agent file");
    }
    if !bounds.iter().any(|bound| origin.disk.starts_with(bound)) {
        return found.flaw(&origin, Flaw::EscapingLink);
    }
    if matches!(kind, Kind::Folder | Kind::Special) {
        return found.leave_out(&origin, "not a regular file");
    }
    match reader::read_member(&origin, MAX_ENTRY, modes) {
        Ok(content) => {
            let name = path[..path.len() - ".md".len()].trim_end_matches(".agent").to_owned();
            let main = Member { path, content };
            found.agents.push(Folder {
                origin,
                name,
                main,
                files: Vec::new(),
                around: Default::default(),
            });
        }
        Err(flaw) => found.flaw(&origin, flaw),
    }
}
