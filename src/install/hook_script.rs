//! The hooks that are files of their own: git's pre-commit hook, and opencode's plugin.

use std::path::{Path, PathBuf};

use serde_json::json;
use skillbake_files::disk::{self, Mode};

use super::entry::Entry;
use super::error::{Error, Obstacle};
use super::hook_line::{HookLine, is_ours};
use super::request::{Action, Message};
use crate::clients::{self, Client, Scope};
use crate::process::git;

/// What stands before the command in a pre-commit hook that `install` wrote.
const SCRIPT_START: &str = "#!/bin/sh\n# Written by skillbake's `install git --hook`.\nexec ";
const PLUGIN: &str = include_str!("opencode.js");
const PLUGIN_START: &str = "// Written by skillbake's `install opencode --hook`.";
/// Where the plugin is told of its server.
const PLUGIN_BLANK: &str = r#"{ words: [], failure: "" }"#;

pub fn pre_commit(entry: &Entry, action: Action, tell: &dyn Fn(Message)) -> Result<(), Error> {
    let command = HookLine::new(entry, Client::Git, Scope::User).for_sh();
    let script = format!("{SCRIPT_START}{command}\n");
    if action == Action::Show {
        tell(Message::Result(script));
        return Ok(());
    }
    let folder = git_path(&["rev-parse", "--git-path", "hooks"])?;
    if action == Action::Add && is_shared(&folder)? {
        return Err(Error::SharedHooks(folder));
    }
    let check = |old: &str| {
        let line = old.strip_prefix(SCRIPT_START).unwrap_or_default();
        if line.lines().count() == 1 && is_ours(entry, Client::Git, line) {
            Ok(())
        } else {
            Err(Obstacle::OtherScript(command))
        }
    };
    put(&folder.join("pre-commit"), &script, Mode::Executable, action, check, tell)
}

/// Each server has a plugin of its own, so that no policy takes the place of another.
pub fn plugin(
    entry: &Entry,
    scope: Scope,
    action: Action,
    tell: &dyn Fn(Message),
) -> Result<(), Error> {
    let call = HookLine::new(entry, Client::Opencode, scope);
    let hook = json!({"words": call.words(), "failure": call.failure()});
    let script = PLUGIN.replacen(PLUGIN_BLANK, &hook.to_string(), 1);
    let file = clients::opencode_plugins(scope)?.join(format!("skillbake-{}.js", entry.name));
    put_plugin(&file, &script, PLUGIN_START, action, tell)
}

/// A file in the plugin's place is ours if it begins with `start`.
pub fn put_plugin(
    file: &Path,
    script: &str,
    start: &str,
    action: Action,
    tell: &dyn Fn(Message),
) -> Result<(), Error> {
    if action == Action::Show {
        tell(Message::Note(format!("This would be written to {}:", file.display())));
        tell(Message::Result(script.into()));
        return Ok(());
    }
    let check =
        |old: &str| if old.starts_with(start) { Ok(()) } else { Err(Obstacle::OtherPlugin) };
    put(file, script, Mode::Plain, action, check, tell)
}

/// Writes or removes a script, if `check` finds that the one in its place is ours.
fn put(
    file: &Path,
    script: &str,
    mode: Mode<'_>,
    action: Action,
    check: impl FnOnce(&str) -> Result<(), Obstacle>,
    tell: &dyn Fn(Message),
) -> Result<(), Error> {
    let shown = file.display();
    if action == Action::Remove && !file.exists() {
        tell(Message::Result(format!("{shown} needs no change")));
        return Ok(());
    }
    let _guard = disk::lock(file)?;
    let old = disk::read_if_there(file)?;
    if let Some(old) = &old {
        check(&String::from_utf8_lossy(old))
            .map_err(|cause| Error::Left { file: file.into(), cause })?;
    }
    let done = if action == Action::Remove {
        std::fs::remove_file(file).map_err(|error| disk::Error::new("remove", file, error))?;
        format!("removed {shown}")
    } else if old.as_deref() == Some(script.as_bytes()) {
        format!("{shown} needs no change")
    } else {
        disk::rewrite(file, script.as_bytes(), mode)?;
        format!("wrote {shown}")
    };
    tell(Message::Result(done));
    Ok(())
}

/// Whether other repositories may run the hooks in this folder.
fn is_shared(hooks: &Path) -> Result<bool, Error> {
    // Git fails if the setting is not there.
    let setting = git::output(&["config", "--show-scope", "--type=path", "core.hooksPath"]);
    if let Some((scope, path)) = setting.unwrap_or_default().split_once('\t')
        && matches!(scope, "global" | "system")
        && Path::new(path).has_root()
    {
        return Ok(true);
    }
    let git_folder = real(&git_path(&["rev-parse", "--git-common-dir"])?);
    let mut own = Vec::from_iter(git_path(&["rev-parse", "--show-toplevel"]).map(|top| real(&top)));
    // A linked worktree may use the hooks of the main one.
    if git_folder.ends_with(".git") {
        own.extend(git_folder.parent().map(PathBuf::from));
    }
    own.push(git_folder);
    let hooks = real(hooks);
    Ok(!own.iter().any(|folder| hooks.starts_with(folder)))
}

fn git_path(args: &[&str]) -> Result<PathBuf, Error> {
    Ok(git::output(args)?.trim_end_matches(['\n', '\r']).into())
}

/// Where the part of a path that exists leads.
fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    path.ancestors().find_map(|part| part.canonicalize().ok()).unwrap_or(path)
}
