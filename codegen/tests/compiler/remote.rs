//! A repository at its usual addresses, each of which leads to a local folder.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::folder::{Folder, Ran, finish, skill};

pub const URL: &str = "https://git.test/acme/kit";
pub const RECORD: &str = "skills/.sources/acme-kit/.skillbake-source.json";

/// A folder in which the usual addresses of `acme/kit` lead to the repository `up`.
pub fn hosted(files: &[(&str, String)]) -> Folder {
    let folder = Folder::with(files);
    folder.commit("up");
    folder.git("up", "config uploadpack.allowFilter true");
    let mut config = format!("[url \"file://{}\"]\n", folder.path("up").display());
    for url in [URL, "https://github.com/acme/kit", "https://gitlab.com/acme/tree/kit"] {
        config += &format!("insteadOf = {url}\ninsteadOf = {url}.git\n");
    }
    folder.write("gitconfig", config.replace('\\', "/"));
    folder
}

pub fn command(folder: &Folder, line: &str) -> Command {
    for trace in ["packs", "commands"] {
        folder.write(trace, "");
    }
    let mut command = folder.command(line);
    command.env("GIT_CONFIG_GLOBAL", folder.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
    command
        .env("GIT_TRACE_PACKFILE", folder.path("packs"))
        .env("GIT_TRACE", folder.path("commands"));
    command.env("GIT_ALLOW_PROTOCOL", "file");
    command
}

pub fn run(folder: &Folder, line: &str) -> Ran {
    finish(&mut command(folder, line))
}

pub fn record(folder: &Folder, path: &str) -> Value {
    serde_json::from_str(&folder.read(path)).unwrap()
}

pub fn drinks() -> Folder {
    hosted(&[
        ("up/hot drinks/tea/SKILL.md", skill("tea")),
        ("up/cold/juice/SKILL.md", skill("juice")),
    ])
}

/// The bytes of the packs that the last command received.
pub fn received(folder: &Folder) -> usize {
    fs::read(folder.path("packs")).unwrap().len()
}
