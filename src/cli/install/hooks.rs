//! Registers `hook` with a coding agent, or as git's pre-commit hook.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillbake_tables::text::path_word;

use super::{Change, Entry, json};
use crate::cli::args::{Client, Install, spelling};
use crate::cli::{hook, print};
use crate::disk::{self, Mode};

const MARK: &str = "# Written by skillbake's `install git --hook`.";
/// A quote inside a quoted word of `sh`.
const POSIX_QUOTE: &str = r"'\''";
const POWERSHELL_CALL: &str = "& ";

/// The change to a coding agent's hook file.
pub fn change<'e>(entry: &'e Entry, options: &'e Install) -> Change<'e> {
    let handler = json!({"type": "command", "command": command(entry, options.client)});
    let (event, group) = match options.client {
        Client::ClaudeCode => ("PreToolUse", json!({"matcher": "*", "hooks": [handler]})),
        Client::Gemini => ("BeforeTool", json!({"matcher": ".*", "hooks": [handler]})),
        Client::Codex => ("PreToolUse", json!({"matcher": "Bash|apply_patch", "hooks": [handler]})),
        _ => ("PreToolUse", handler),
    };
    let is_ours = |handler: &Value| {
        handler["command"].as_str().is_some_and(|line| is_ours(entry, options.client, line))
    };
    Box::new(move |text| json::set_hook(text, event, (!options.remove).then_some(&group), &is_ours))
}

pub fn pre_commit(entry: &Entry, options: &Install) -> Result<(), String> {
    let command = command(entry, Client::Git);
    let script = format!("#!/bin/sh\n{MARK}\nexec {command}\n");
    if options.print {
        return print(&script).map(drop);
    }
    let file: PathBuf =
        Path::new(hook::git(&["rev-parse", "--git-path", "hooks"])?.trim_end()).join("pre-commit");
    let shown = file.display();
    let is_only_ours = |old: &str| {
        let line = old.strip_prefix(&format!("#!/bin/sh\n{MARK}\nexec "));
        line.is_some_and(|line| line.lines().count() == 1 && is_ours(entry, Client::Git, line))
    };
    let done = match disk::read(&file)? {
        Some(old) if !is_only_ours(&String::from_utf8_lossy(&old)) => {
            return Err(format!(
                "`{shown}` was left as it is: it runs something other than this server; add or remove this line there:\n{command} || exit 1"
            ));
        }
        Some(_) if options.remove => std::fs::remove_file(&file)
            .map(|()| format!("removed {shown}"))
            .map_err(|error| format!("cannot remove `{shown}`: {error}"))?,
        old if options.remove || old.as_deref() == Some(script.as_bytes()) => {
            format!("{shown} needs no change")
        }
        _ => disk::replace(&file, script.as_bytes(), Mode::Executable)
            .map(|()| format!("wrote {shown}"))?,
    };
    print(&(done + "\n")).map(drop)
}

fn command(entry: &Entry, client: Client) -> String {
    // Only these options mean something to a hook.
    let flags = entry
        .args
        .chunks(2)
        .filter(|flag| ["--audit", "--root"].contains(&flag[0].as_str()))
        .flatten();
    let name = spelling(&client);
    let words =
        [entry.command.as_str(), "hook", &name].into_iter().chain(flags.map(String::as_str));
    let line = words.map(path_word).collect::<Vec<_>>().join(" ");
    if !is_run_by_powershell(client) {
        return line;
    }
    // PowerShell doubles a quote, and takes a quoted program for a string unless it is called.
    let call = if line.starts_with('\'') { POWERSHELL_CALL } else { "" };
    format!("{call}{}", line.replace(POSIX_QUOTE, "''"))
}

/// Claude Code and git run their hooks with Git Bash.
fn is_run_by_powershell(client: Client) -> bool {
    cfg!(windows) && !matches!(client, Client::ClaudeCode | Client::Git)
}

/// Whether a hook's command line runs this server. Another server's policy must stay in force.
fn is_ours(entry: &Entry, client: Client, line: &str) -> bool {
    let Some((word, _)) = line.split_once(&format!(" hook {}", spelling(&client))) else {
        return false;
    };
    let quote = if is_run_by_powershell(client) { "''" } else { POSIX_QUOTE };
    let parts = word.trim_start_matches(POWERSHELL_CALL).split(quote);
    let program = parts.map(|part| part.replace('\'', "")).collect::<Vec<_>>().join("'");
    entry.supersedes(&program)
}
