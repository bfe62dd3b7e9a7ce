//! Denies the load of a native copy of a withdrawn skill, if the copy came from this library.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::Value;
use skillbake_catalog::Catalog;
use skillbake_catalog::policy::Operation;
use skillbake_files::{disk, paths};

use super::acts::Act;
use crate::clients::{self, Client, HookClient, Scope};
use crate::policy::verdict::Verdict;
use crate::{process, sync};

const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
const MAX_MANIFEST: u64 = 1 << 20;
/// A longer word of a command is no path.
const MAX_PATH: usize = 4096;
/// What may stand for the home folder at the start of a path.
const HOME: [&str; 5] = ["~", "$HOME", "${HOME}", "$env:USERPROFILE", "%USERPROFILE%"];

/// Who acts, and where.
pub struct Session<'s> {
    pub catalog: &'static Catalog,
    pub client: HookClient,
    pub cwd: &'s Path,
}

impl Session<'_> {
    pub fn judge(&self, act: &Act) -> Verdict {
        for withdrawal in self.catalog.withdrawals() {
            let name = self.catalog.str(withdrawal.name);
            let is_loaded = match act {
                Act::Skill(called) => self.calls(called, name),
                Act::File(Operation::Read, path) => self.leads_into(self.cwd, path, name),
                // Codex has no tool for skills, and reads one with its shell.
                Act::Shell { command, folder, .. } if command.contains(name) => {
                    let start = self.cwd.join(folder);
                    words(command).any(|word| self.leads_into(&start, word, name))
                }
                _ => false,
            };
            if is_loaded {
                return Verdict::withdrawn(name, self.catalog.str(withdrawal.reason));
            }
        }
        Verdict::default()
    }

    /// Whether a client that is asked for `called` would load this library's copy of a skill.
    fn calls(&self, called: &str, skill: &str) -> bool {
        let called = called.trim().trim_start_matches('/').to_lowercase();
        if let Some((plugin, inside)) = called.split_once(':') {
            return inside == skill && self.is_own_plugin(plugin);
        }
        if called != skill {
            return false;
        }
        // Some clients also read the others' folders.
        let mut copies = self.copies(&[self.client.client()], skill);
        if copies.is_empty() {
            copies = self.copies(Client::value_variants(), skill);
            copies.extend(running_plugin().map(|root| root.join("skills").join(skill)));
        }
        copies.iter().any(|copy| copy.exists() && self.is_ours(copy, skill))
    }

    /// The folders in which these clients find a skill of this name.
    fn copies(&self, clients: &[Client], skill: &str) -> Vec<PathBuf> {
        let opened = self.client.opened_folder();
        let mut copies = Vec::new();
        for &client in clients {
            copies.extend(clients::skills_folder(client, Scope::User).map(|it| it.join(skill)));
            if let Ok(in_project) = clients::skills_folder(client, Scope::Project) {
                let projects = self.cwd.ancestors().chain(opened.as_deref());
                copies.extend(projects.map(|project| project.join(&in_project).join(skill)));
            }
        }
        copies.retain(|copy| copy.join("SKILL.md").exists());
        copies
    }

    /// Whether a path is that of a file inside this library's copy of a skill.
    fn leads_into(&self, start: &Path, written: &str, skill: &str) -> bool {
        if written.len() > MAX_PATH || !written.contains(skill) {
            return false;
        }
        let written = written.replace('\\', "/");
        let in_home = HOME.iter().find_map(|home| written.strip_prefix(home)?.strip_prefix('/'));
        let path = match in_home.zip(process::home()) {
            Some((rest, home)) => home.join(paths::normalise(rest)),
            None => start.join(&written),
        };
        let mut folders = path.ancestors().skip(1);
        folders.any(|it| it.ends_with(skill) && it.is_dir() && self.is_ours(it, skill))
    }

    /// `copy` is a skill's folder.
    fn is_ours(&self, copy: &Path, skill: &str) -> bool {
        let Some(skills) = copy.parent() else { return false };
        let plugin = || plugin_name(skills.parent()?);
        sync::has_copy(self.catalog, skills, skill)
            || plugin().is_some_and(|name| self.is_own_plugin(&name))
    }

    /// A published plugin has the name of the library, or that of the team whose server this is.
    fn is_own_plugin(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.catalog.str(self.catalog.root().name))
            || running_plugin().and_then(|root| plugin_name(&root)).is_some_and(|own| own == name)
    }
}

/// What may be a path in a command: each word, and all that stands between two quotes.
fn words(command: &str) -> impl Iterator<Item = &str> {
    let is_quote = |c: char| matches!(c, '"' | '\'');
    let ends_word = move |c: char| c.is_whitespace() || is_quote(c) || ";|&<>()=".contains(c);
    command.split(ends_word).chain(command.split(is_quote))
}

/// The plugin that this executable lies in.
fn running_plugin() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    let root = program.ancestors().find(|folder| folder.join(PLUGIN_MANIFEST).is_file())?;
    Some(root.into())
}

fn plugin_name(root: &Path) -> Option<String> {
    let bytes = disk::read_if_there_within(&root.join(PLUGIN_MANIFEST), MAX_MANIFEST).ok()??;
    Some(serde_json::from_slice::<Value>(&bytes).ok()?["name"].as_str()?.into())
}
