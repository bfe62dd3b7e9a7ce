//! The command line by which a client runs the hook.

use std::path::Path;

use serde_json::json;
use skillbake_tables::text::{path_word, shell_word};

use super::Entry;
use super::travel::{self, Written};
use crate::clients::{Client, Scope, spelling};

/// PowerShell takes a quoted program for a string, unless this stands before it.
const POWERSHELL_CALL: &str = "& ";
/// PowerShell takes each of these for a single quote.
const POWERSHELL_QUOTES: [&str; 5] = ["'", "‘", "’", "‚", "‛"];
/// Claude Code runs a hook in the folder that the agent has moved to. Other clients that load its
/// settings do not set the variable.
const CLAUDE_PROJECT: &str = "\"${CLAUDE_PROJECT_DIR:-.}\"/";
/// Codex runs a hook in the folder that it was started in, which may lie below the project's.
const GIT_PROJECT: &str = "\"$(git rev-parse --show-toplevel)\"/";

/// A project's hook has paths that travel, and blocks where its program is missing.
pub fn write(entry: &Entry, client: Client, scope: Scope) -> String {
    let as_given = |path: &str| Written::Absolute(path.into());
    let (program, path): (_, &dyn Fn(&str) -> Written) = match scope {
        Scope::Project => (travel::program(&entry.command), &travel::path),
        Scope::User => (as_given(&entry.command), &as_given),
    };
    let mut line = format!("{} hook {}", word(client, &program), spelling(&client));
    for flag in entry.args.chunks(2) {
        // Only these options mean something to a hook.
        if ["--audit", "--root"].contains(&flag[0].as_str()) {
            line += &format!(" {} {}", flag[0], word(client, &path(&flag[1])));
        }
    }
    if is_run_by_powershell(client) && line.starts_with(['\'', '"']) {
        line.insert_str(0, POWERSHELL_CALL);
    }
    if scope == Scope::User {
        return line;
    }
    let (Written::InProject(shown) | Written::OnPath(shown) | Written::Absolute(shown)) = &program;
    let message = format!(
        "skillbake: blocked, since {shown}, which enforces the policy of this project, is missing or \
         has failed. Put that server in place, or remove it from the hooks of the project."
    );
    let is_powershell = is_run_by_powershell(client);
    let mut steps = if is_powershell {
        format!("[Console]::Error.WriteLine({}); ", powershell_text(&message))
    } else {
        format!("echo {} >&2; ", shell_word(&message))
    };
    // Copilot CLI, which also loads Claude Code's hooks, shows only a reason that comes as JSON.
    if matches!(client, Client::Vscode | Client::ClaudeCode) {
        let reply =
            json!({"permissionDecision": "deny", "permissionDecisionReason": message}).to_string();
        let word = if is_powershell { powershell_text(&reply) } else { shell_word(&reply).into() };
        steps += &format!("echo {word}; ");
    }
    if is_powershell {
        format!("{line}; if (-not $?) {{ {steps}exit 2 }}")
    } else {
        format!("{line} || {{ {steps}exit 2; }}")
    }
}

/// Whether a line runs this server. Another server's policy must stay in force.
pub fn is_ours(entry: &Entry, client: Client, line: &str) -> bool {
    let Some((word, _)) = line.split_once(&format!(" hook {}", spelling(&client))) else {
        return false;
    };
    let word = word.trim_start_matches(POWERSHELL_CALL);
    let word = word.replacen(CLAUDE_PROJECT, "./", 1).replacen(GIT_PROJECT, "./", 1);
    if is_run_by_powershell(client) {
        let mut program = word.trim_matches('\'').to_owned();
        for quote in POWERSHELL_QUOTES {
            program = program.replace(&quote.repeat(2), quote);
        }
        return entry.supersedes(&program);
    }
    matches!(shlex::split(&word).as_deref(), Some([program]) if entry.supersedes(program))
}

fn word(client: Client, written: &Written) -> String {
    let quote = if is_run_by_powershell(client) { powershell_word } else { path_word };
    match (written, client) {
        (Written::OnPath(text) | Written::Absolute(text), _) => quote(text),
        (Written::InProject(path), Client::ClaudeCode) => {
            format!("{CLAUDE_PROJECT}{}", quote(path))
        }
        (Written::InProject(path), Client::Codex) if cfg!(unix) && Path::new(".git").exists() => {
            format!("{GIT_PROJECT}{}", quote(path))
        }
        (Written::InProject(path), _) => quote(&format!("./{path}")),
    }
}

/// Claude Code and git run their hooks with Git Bash.
fn is_run_by_powershell(client: Client) -> bool {
    cfg!(windows) && !matches!(client, Client::ClaudeCode | Client::Git)
}

fn powershell_word(path: &str) -> String {
    let path = path.replace('\\', "/");
    if path_word(&path) == path { path } else { powershell_text(&path) }
}

fn powershell_text(text: &str) -> String {
    let mut text = text.to_owned();
    for quote in POWERSHELL_QUOTES {
        text = text.replace(quote, &quote.repeat(2));
    }
    format!("'{text}'")
}
