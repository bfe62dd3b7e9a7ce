//! A version of the library as a server in a temporary folder, and what that server has served.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use serde_spanned::Spanned;
use skillbake_files::digest::Digest;
use skillbake_files::{disk, scratch};

use super::error::Error;
use super::process;
use crate::analysis::risk;
use crate::check::CheckedLibrary;
use crate::commands::build::Server;
use crate::commands::evals_folder::FOLDER;
use crate::config::Audit;
use crate::emit::Image;
use crate::template::Template;

const HOOK_LIMIT: Duration = Duration::from_secs(30);

pub struct Side {
    pub checked: CheckedLibrary,
    /// Each entry's, less its evals.
    digests: Vec<String>,
    folder: scratch::Folder,
}

impl Side {
    pub fn new(mut checked: CheckedLibrary) -> Result<Self, Error> {
        let folder = scratch::Folder::temporary().map_err(Error::Scratch)?;
        let library = &mut checked.library;
        // An agent could otherwise read what is expected of it.
        for entry in &mut library.entries {
            let of_skills = entry.files.iter().filter_map(|it| it.path.strip_suffix("SKILL.md"));
            let folders = Vec::from_iter(of_skills.chain([""]).map(|it| format!("{it}{FOLDER}/")));
            entry.files.retain(|file| !folders.iter().any(|it| file.path.starts_with(it)));
        }
        checked.analysis.acts = risk::of_files(library);
        let dir = folder.path().join("audit").to_string_lossy().into_owned();
        library.setup.config.audit =
            Some(Audit { dir: Some(Spanned::new(0..0, dir)), arguments: Some(false) });
        (library.setup.lock_file, library.setup.evals) = (None, Vec::new());
        let digests = checked.lock().entries().map(|(_, entry)| entry.digest.clone()).collect();
        Ok(Self { checked, digests, folder })
    }

    /// What a skill's runs depend on. It is the same for all the skills that this side lacks.
    pub fn digest_for(&self, skill: &str) -> String {
        let library = &self.checked.library;
        let needed = library.index.named(skill).map_or(Vec::new(), |at| library.closure(at));
        Digest::of_json(&Vec::from_iter(needed.into_iter().map(|at| &self.digests[at]))).to_string()
    }

    pub fn server(&self) -> PathBuf {
        self.folder.path().join(format!("skills-server{}", std::env::consts::EXE_SUFFIX))
    }

    pub fn bake(&self, template: &Template) -> Result<(), Error> {
        let (mut image, path) = (Image::of(&self.checked)?, self.server());
        let executable = Server::new(&mut image, template, &path, &[])?.executable;
        Ok(disk::replace(&path, &executable, disk::Mode::BuiltProgram)?)
    }

    /// What the prompt hook of `install` tells a client's model of a prompt, if anything.
    pub fn suggestion(
        &self,
        client: &str,
        name: &str,
        prompt: &str,
    ) -> Result<Option<String>, Error> {
        let mut command = Command::new(self.server());
        command.args(["suggest", client, "--name", name]).current_dir(self.folder.path());
        // With no home, it finds no hook of the user's to give way to.
        command.env_clear().envs(std::env::var_os("SystemRoot").map(|it| ("SystemRoot", it)));
        let ran = process::run(&mut command, &json!({"prompt": prompt}).to_string(), HOOK_LIMIT)?;
        let said = ran.output.map_err(|cause| Error::Server(format!("it {cause}")))?;
        let reply: Value = serde_json::from_str(&said).unwrap_or_default();
        let nested = &reply["hookSpecificOutput"];
        let text = nested["additionalContext"].as_str().or(reply["additionalContext"].as_str());
        Ok(Some(text.unwrap_or(&said).trim().to_owned()).filter(|text| !text.is_empty()))
    }

    /// The skills in the audit log, which is then emptied.
    pub fn take_loads(&self) -> BTreeSet<String> {
        let audit = self.folder.path().join("audit");
        let loads = loads_in(&audit.join("logs/tool-calls.log"));
        let _ = fs::remove_dir_all(audit);
        loads
    }
}

fn loads_in(log: &Path) -> BTreeSet<String> {
    let mut skills = BTreeSet::new();
    for line in fs::read_to_string(log).unwrap_or_default().lines() {
        let record: Value = serde_json::from_str(line).unwrap_or_default();
        if record["outcome"] == "refused" || record["tool"] == "hook/suggest" {
            continue;
        }
        let included = record["includes"].as_array().into_iter().flatten();
        skills.extend(
            included.chain([&record]).filter_map(|it| it["skill"].as_str().map(String::from)),
        );
    }
    skills
}
