//! The files that a client's skills folder should hold.

use skillbake_catalog::clients::{CODEX_SETTINGS, CODEX_USER_ONLY};

use super::manifest::Bans;
use crate::call::view::View;
use crate::clients::Client;
use crate::render::archive::{Original, portable};

/// Each skill that is not banned, in a folder of its name.
pub fn wanted_files(view: View, client: Client, bans: &Bans) -> Vec<Original<'static>> {
    let catalog = view.catalog;
    let mut wanted = Vec::new();
    let is_allowed = |skill: usize| !bans.contains_key(view.name(skill));
    for skill in view.skills().filter(|skill| is_allowed(*skill)) {
        let name = view.name(skill);
        for file in view.files(skill).filter(|file| is_allowed(file.owner.get())) {
            let path = catalog.str(file.path);
            // As it is served, `SKILL.md` has valid frontmatter and the name of its folder.
            let bytes =
                catalog.blob.bytes(if path == "SKILL.md" { file.served } else { file.original });
            let bytes =
                portable(catalog, file, client == Client::ClaudeCode).unwrap_or(bytes.into());
            wanted.push(Original {
                path: format!("{name}/{path}"),
                bytes,
                executable: file.executable.get(),
            });
        }
        let has_settings = view.files(skill).any(|file| catalog.str(file.path) == CODEX_SETTINGS);
        // Zed shares its folder with Codex.
        if matches!(client, Client::Codex | Client::Zed)
            && !view.has_for_model(skill)
            && !has_settings
        {
            let path = format!("{name}/{CODEX_SETTINGS}");
            wanted.push(Original { path, bytes: CODEX_USER_ONLY.into(), executable: false });
        }
    }
    wanted
}
