//! Reads the folder of agent files that the config names.

use std::fs;

use serde_spanned::Spanned;

use super::{Flaw, Folder, Globs, MAX_ENTRY, Member, Sources, beside, read};
use crate::config::{Invalid, folder_key};
use crate::report::LeftOut;
use crate::source::Origin;

pub fn read_folder(
    sources: &mut Sources,
    path: &Spanned<String>,
    exclude: &Globs,
) -> Result<(), Invalid> {
    let named = beside(&sources.layers[0].root, path.get_ref());
    let disk =
        fs::canonicalize(&named.disk).ok().filter(|disk| disk.is_dir()).ok_or_else(|| {
            Invalid::at(
                path,
                format!("there is no folder `{path}`"),
                "the path starts at the folder of skillbake.toml",
            )
        })?;
    sources.inputs.push(disk.clone());
    let bounds = [disk.clone(), sources.layers[0].root.disk.clone()];
    let mut pending = vec![Origin { relative: folder_key(path.get_ref()), disk, ..named }];
    while let Some(folder) = pending.pop() {
        let entries = fs::read_dir(&folder.disk).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.map_err(|error| {
            sources.flaws.push((folder.clone(), Flaw::Unreadable(error.to_string())))
        });
        for entry in entries.unwrap_or_default() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let origin = folder.join(&name);
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let reason = match fs::canonicalize(&origin.disk) {
                _ if name.starts_with('.') || origin.disk.join("SKILL.md").exists() => continue,
                _ if exclude.matches(&origin.relative) => "excluded",
                _ if is_folder => {
                    pending.push(origin);
                    continue;
                }
                _ if !name.to_lowercase().ends_with(".md")
                    || name.eq_ignore_ascii_case("README.md") =>
                {
                    "not an agent file"
                }
                Ok(real) if !bounds.iter().any(|bound| real.starts_with(bound)) => {
                    sources.flaws.push((origin, Flaw::EscapingLink));
                    continue;
                }
                Ok(real) if !real.is_file() => "not a regular file",
                _ => {
                    add(sources, origin, name);
                    continue;
                }
            };
            sources.left_out.push(LeftOut { path: origin.shown, reason: reason.into() });
        }
    }
    sources.agents.sort_by(|a, b| a.origin.relative.cmp(&b.origin.relative));
    Ok(())
}

fn add(sources: &mut Sources, origin: Origin, path: String) {
    match read(&origin, MAX_ENTRY) {
        Ok(source) => {
            let name = path[..path.len() - ".md".len()].trim_end_matches(".agent").to_owned();
            sources.agents.push(Folder {
                origin,
                name,
                entry: Member { path, source },
                files: Vec::new(),
            });
        }
        Err(flaw) => sources.flaws.push((origin, flaw)),
    }
}
