//! The files that a client's skills folder should hold.

use skillbake_catalog::clients::{CODEX_SETTINGS, CODEX_USER_ONLY};
use skillbake_catalog::skill_folder::{self, Remedy};

use super::manifest::Bans;
use crate::call::view::View;
use crate::clients::Client;
use crate::render::archive::{Original, portable};

/// Whether a skill belongs in a folder of these clients. One for the user alone does not, if one of
/// them would offer it to its model.
pub fn belongs(view: View, skill: usize, readers: &[Client], bans: &Bans) -> bool {
    let is_safe = view.has_for_model(skill) || readers.iter().all(|it| it.knows_user_only_skills());
    is_safe && !bans.contains_key(view.name(skill))
}

/// Each skill that [`belongs`], in a folder of its name. `readers` are the clients whose skills
/// folder it is.
pub fn wanted_files(view: View, readers: &[Client], bans: &Bans) -> Vec<Original<'static>> {
    let catalog = view.catalog;
    let remedy = match readers {
        [Client::ClaudeCode] => None,
        _ if readers.contains(&Client::ClaudeCode) => Some(Remedy::Explain),
        _ => Some(Remedy::Rewrite),
    };
    let mut wanted = Vec::new();
    let is_allowed = |skill: usize| !bans.contains_key(view.name(skill));
    for skill in view.skills().filter(|skill| belongs(view, *skill, readers, bans)) {
        let (name, first) = (view.name(skill), wanted.len());
        for file in view.files(skill).filter(|file| is_allowed(file.owner.get())) {
            let path = catalog.str(file.path);
            // As it is served, `SKILL.md` has valid frontmatter and the name of its folder.
            let bytes =
                catalog.blob.bytes(if path == "SKILL.md" { file.served } else { file.original });
            wanted.push(Original {
                path: format!("{name}/{path}"),
                bytes: portable(catalog, file).map_or(bytes, str::as_bytes).into(),
                executable: file.executable.get(),
            });
        }
        if let Some(remedy) = remedy {
            let files = wanted[first..].iter_mut();
            let files = files.map(|file| (&file.path[name.len() + 1..], &mut file.bytes));
            skill_folder::adapt(remedy, files.collect());
        }
        let has_settings = view.files(skill).any(|file| catalog.str(file.path) == CODEX_SETTINGS);
        if readers.contains(&Client::Codex) && !view.has_for_model(skill) && !has_settings {
            let path = format!("{name}/{CODEX_SETTINGS}");
            wanted.push(Original { path, bytes: CODEX_USER_ONLY.into(), executable: false });
        }
    }
    wanted
}
