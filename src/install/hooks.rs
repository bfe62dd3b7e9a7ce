//! Registers `hook` with a coding agent, or as git's pre-commit hook.

use std::path::Path;

use serde_json::{Value, json};
use skillbake_tables::disk::{self, Mode};

use super::hook_line::{self, is_ours};
use super::{Action, Entry, Error, Message, Obstacle, json};
use crate::clients::{Client, Scope};
use crate::git;

/// What stands before the command in a pre-commit hook that `install` wrote.
const SCRIPT_START: &str = "#!/bin/sh\n# Written by skillbake's `install git --hook`.\nexec ";

/// The text of a coding agent's hook file, with our hook in it or without it.
pub fn set(
    text: &str,
    entry: &Entry,
    client: Client,
    scope: Scope,
    wanted: bool,
) -> Result<String, Obstacle> {
    let mut handler = json!({"type": "command", "command": hook_line::write(entry, client, scope)});
    if client == Client::ClaudeCode {
        // Without this, a hook that is killed or times out lets the call through.
        handler["onFailure"] = "block".into();
    }
    let (event, group) = match client {
        Client::ClaudeCode => ("PreToolUse", json!({"matcher": "*", "hooks": [handler]})),
        Client::Gemini => ("BeforeTool", json!({"matcher": ".*", "hooks": [handler]})),
        Client::Codex => ("PreToolUse", json!({"matcher": "Bash|apply_patch", "hooks": [handler]})),
        _ => ("PreToolUse", handler),
    };
    let is_ours = |handler: &Value| {
        handler["command"].as_str().is_some_and(|line| is_ours(entry, client, line))
    };
    json::set_hook(text, event, if wanted { Some(&group) } else { None }, &is_ours)
}

pub fn pre_commit(entry: &Entry, action: Action, tell: &dyn Fn(Message)) -> Result<(), Error> {
    let command = hook_line::write(entry, Client::Git, Scope::User);
    let script = format!("{SCRIPT_START}{command}\n");
    if action == Action::Show {
        tell(Message::Result(script));
        return Ok(());
    }
    let folder = git::output(&["rev-parse", "--git-path", "hooks"])?;
    let file = Path::new(folder.trim_end()).join("pre-commit");
    let _guard = disk::lock(&file)?;
    let old = disk::read_if_there(&file)?;
    if let Some(old) = &old {
        let text = String::from_utf8_lossy(old);
        let line = text.strip_prefix(SCRIPT_START).unwrap_or_default();
        if line.lines().count() != 1 || !is_ours(entry, Client::Git, line) {
            return Err(Error::Left { file, cause: Obstacle::OtherScript(command) });
        }
    }
    let shown = file.display();
    let done = if action == Action::Remove && old.is_some() {
        std::fs::remove_file(&file).map_err(|error| disk::Error::new("remove", &file, error))?;
        format!("removed {shown}")
    } else if action == Action::Remove || old.as_deref() == Some(script.as_bytes()) {
        format!("{shown} needs no change")
    } else {
        disk::rewrite(&file, script.as_bytes(), Mode::Executable)?;
        format!("wrote {shown}")
    };
    tell(Message::Result(done));
    Ok(())
}
