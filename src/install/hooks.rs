//! Registers `hook` with a coding agent, or as git's pre-commit hook.

use std::path::Path;

use serde_json::{Value, json};
use skillbake_tables::disk::{self, Mode};
use skillbake_tables::text::path_word;

use super::{Action, Entry, Error, Message, Obstacle, json};
use crate::clients::{Client, spelling};
use crate::git;

/// What stands before the command in a pre-commit hook that `install` wrote.
const SCRIPT_START: &str = "#!/bin/sh\n# Written by skillbake's `install git --hook`.\nexec ";
/// PowerShell takes a quoted program for a string, unless this stands before it.
const POWERSHELL_CALL: &str = "& ";

/// The text of a coding agent's hook file, with our hook in it or without it.
pub fn set(text: &str, entry: &Entry, client: Client, wanted: bool) -> Result<String, Obstacle> {
    let handler = json!({"type": "command", "command": command(entry, client)});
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
    let command = command(entry, Client::Git);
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

fn command(entry: &Entry, client: Client) -> String {
    let name = spelling(&client);
    let mut words = vec![entry.command.as_str(), "hook", &name];
    for flag in entry.args.chunks(2) {
        // Only these options mean something to a hook.
        if ["--audit", "--root"].contains(&flag[0].as_str()) {
            words.extend(flag.iter().map(String::as_str));
        }
    }
    let quote = if is_run_by_powershell(client) { powershell_word } else { path_word };
    let line = words.into_iter().map(quote).collect::<Vec<_>>().join(" ");
    if is_run_by_powershell(client) && line.starts_with('\'') {
        return format!("{POWERSHELL_CALL}{line}");
    }
    line
}

/// Claude Code and git run their hooks with Git Bash.
fn is_run_by_powershell(client: Client) -> bool {
    cfg!(windows) && !matches!(client, Client::ClaudeCode | Client::Git)
}

fn powershell_word(path: &str) -> String {
    let path = path.replace('\\', "/");
    if path_word(&path) == path { path } else { format!("'{}'", path.replace('\'', "''")) }
}

/// Whether a hook's command line runs this server. Another server's policy must stay in force.
fn is_ours(entry: &Entry, client: Client, line: &str) -> bool {
    let Some((word, _)) = line.split_once(&format!(" hook {}", spelling(&client))) else {
        return false;
    };
    if is_run_by_powershell(client) {
        let word = word.trim_start_matches(POWERSHELL_CALL).trim_matches('\'');
        return entry.supersedes(&word.replace("''", "'"));
    }
    matches!(shlex::split(word).as_deref(), Some([program]) if entry.supersedes(program))
}
