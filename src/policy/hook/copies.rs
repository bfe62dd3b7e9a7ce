//! Sees a client load its native copy of one of this library's skills.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::Value;
use skillbake_catalog::Catalog;
use skillbake_catalog::policy::Operation;
use skillbake_files::{disk, paths};
use skillbake_text::shorten;

use super::acts::Act;
use crate::audit::Load;
use crate::audit::tool::EDITED;
use crate::clients::{self, Client, HookClient, Scope};
use crate::policy::verdict::Verdict;
use crate::sync::SyncedCopy;
use crate::{process, sync};

const MAIN_FILE: &str = "SKILL.md";
const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
const MAX_MANIFEST: u64 = 1 << 20;
/// A longer word of a command is no path.
const MAX_PATH: usize = 4096;
/// Each is looked for on the disk.
const MAX_LOADS: usize = 64;
/// What may stand for the home folder at the start of a path.
const HOME: [&str; 5] = ["~", "$HOME", "${HOME}", "$env:USERPROFILE", "%USERPROFILE%"];
/// The programs with which a model reads a file. Another, such as `git add`, loads nothing.
const READERS: [&str; 11] =
    ["cat", "sed", "head", "tail", "nl", "less", "more", "bat", "type", "gc", "get-content"];

/// Who acts, and where.
pub struct Session<'s> {
    pub catalog: &'static Catalog,
    pub client: HookClient,
    pub cwd: &'s Path,
    /// Whether a skill may come from another client's folder.
    pub reads_all_folders: bool,
}

enum Origin {
    Sync(SyncedCopy),
    Plugin,
}

impl Session<'_> {
    /// Denies any look at a withdrawn skill.
    pub fn judge(&self, act: &Act) -> Verdict {
        for withdrawal in self.catalog.withdrawals() {
            let name = self.catalog.str(withdrawal.name);
            if self.reaches(act, name).is_some() {
                return Verdict::withdrawn(name, self.catalog.str(withdrawal.reason));
            }
        }
        Verdict::default()
    }

    /// Denies only the load of a withdrawn skill, so its copy can still be removed or committed.
    pub fn judge_loads(&self, loads: &[Load]) -> Verdict {
        for withdrawal in self.catalog.withdrawals() {
            let name = self.catalog.str(withdrawal.name);
            if loads.iter().any(|load| load.skill == name) {
                return Verdict::withdrawn(name, self.catalog.str(withdrawal.reason));
            }
        }
        Verdict::default()
    }

    /// The skills whose `SKILL.md` an act gives to the model.
    pub fn loads(&self, act: &Act) -> Vec<Load> {
        let mut files = Vec::new();
        let mut found = BTreeMap::new();
        match act {
            Act::Skill(called) => {
                let skill = called_name(called).1;
                found.extend(self.calls(called, &skill).map(|source| (skill, source)));
            }
            Act::File(Operation::Read, path) => files.push(resolve(self.cwd, path)),
            Act::Shell { command, folder, .. } if command.contains(MAIN_FILE) => {
                files = files_read(command, self.cwd.join(folder));
            }
            _ => {}
        }
        for copy in files
            .iter()
            .filter(|it| it.ends_with(MAIN_FILE))
            .take(MAX_LOADS)
            .filter_map(|it| it.parent())
        {
            let skill = copy.file_name().unwrap_or_default().to_string_lossy().into_owned();
            found.extend(self.source(copy, &skill).map(|source| (skill, source)));
        }
        let own_digest = self.catalog.str(self.catalog.root().digest);
        let load = |(skill, source): (String, Origin)| {
            let copy_of = match source {
                Origin::Sync(SyncedCopy { is_edited: true, .. }) => Some(EDITED.into()),
                Origin::Sync(SyncedCopy { library, .. }) if library != own_digest => {
                    Some(shorten(&library, own_digest.len()).into())
                }
                _ if self.catalog.find(&skill).is_some() => None,
                _ => return None,
            };
            Some(Load { skill, copy_of })
        };
        found.into_iter().filter_map(load).collect()
    }

    /// Where this library's copy of a skill is from, if the act reaches it.
    fn reaches(&self, act: &Act, skill: &str) -> Option<Origin> {
        match act {
            Act::Skill(called) => self.calls(called, skill),
            Act::File(Operation::Read, path) => self.leads_into(self.cwd, path, skill),
            // Codex has no tool for skills, and reads one with its shell.
            Act::Shell { command, folder, .. } if command.contains(skill) => {
                let start = self.cwd.join(folder);
                words(command).find_map(|word| self.leads_into(&start, word, skill))
            }
            _ => None,
        }
    }

    /// The same, for a client that is asked for the skill `called`.
    fn calls(&self, called: &str, skill: &str) -> Option<Origin> {
        let (plugin, name) = called_name(called);
        if name != skill {
            return None;
        }
        if let Some(plugin) = plugin {
            return self.is_own_plugin(&plugin).then_some(Origin::Plugin);
        }
        // Some clients also read the others' folders.
        let mut copies = self.copies(&[self.client.client()], skill);
        if copies.is_empty() {
            if self.reads_all_folders {
                copies = self.copies(Client::value_variants(), skill);
            }
            copies.extend(running_plugin().map(|root| root.join("skills").join(skill)));
        }
        copies.iter().filter(|copy| copy.exists()).find_map(|copy| self.source(copy, skill))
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
        copies.retain(|copy| copy.join(MAIN_FILE).exists());
        copies
    }

    /// The same, for the path of any file in the copy.
    fn leads_into(&self, start: &Path, written: &str, skill: &str) -> Option<Origin> {
        if written.len() > MAX_PATH || !written.contains(skill) {
            return None;
        }
        let path = resolve(start, written);
        let mut folders = path.ancestors().skip(1).filter(|it| it.ends_with(skill) && it.is_dir());
        folders.find_map(|copy| self.source(copy, skill))
    }

    /// `copy` is a skill's folder, which may be another library's.
    fn source(&self, copy: &Path, skill: &str) -> Option<Origin> {
        let skills = copy.parent()?;
        if let Some(copy) = sync::copy_in(self.catalog, skills, skill) {
            return Some(Origin::Sync(copy));
        }
        self.is_own_plugin(&plugin_name(skills.parent()?)?).then_some(Origin::Plugin)
    }

    /// A published plugin has the name of the library, or that of the team whose server this is.
    fn is_own_plugin(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.catalog.str(self.catalog.root().name))
            || running_plugin().and_then(|root| plugin_name(&root)).is_some_and(|own| own == name)
    }
}

/// The plugin and the skill that a client's tool or a slash command names.
fn called_name(called: &str) -> (Option<String>, String) {
    let called = called.trim().trim_start_matches('/').to_lowercase();
    match called.split_once(':') {
        Some((plugin, skill)) => (Some(plugin.into()), skill.into()),
        None => (None, called),
    }
}

fn resolve(start: &Path, written: &str) -> PathBuf {
    let written = written.replace('\\', "/");
    let in_home = HOME.iter().find_map(|home| written.strip_prefix(home)?.strip_prefix('/'));
    match in_home.zip(process::home()) {
        Some((rest, home)) => home.join(paths::normalise(rest)),
        None => start.join(&written),
    }
}

/// The files that a command line prints, by a rough reading of it.
fn files_read(line: &str, mut folder: PathBuf) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for command in line.split([';', '|', '&', '\n']) {
        let is_reader = |word: &str| READERS.contains(&paths::program(word).as_str());
        let is_editing = words(command).any(|word| word.starts_with("-i") || word == "--in-place");
        if let Some(target) = command.trim().strip_prefix("cd ") {
            folder = resolve(&folder, target.trim().trim_matches(['"', '\'']));
        } else if words(command).any(is_reader) && !is_editing {
            let read = command.split('>').next().unwrap_or_default();
            let paths =
                words(read).filter(|word| word.ends_with(MAIN_FILE) && word.len() <= MAX_PATH);
            files.extend(paths.map(|path| resolve(&folder, path)).filter(|path| path.is_file()));
        }
    }
    files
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
