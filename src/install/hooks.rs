//! Registers `hook` in a coding agent's settings.

use serde_json::{Value, json};

use super::entry::Entry;
use super::error::Obstacle;
use super::hook_line::{HookLine, is_ours};
use super::json;
use crate::clients::{Client, Scope};

/// The text of a coding agent's hook file, with our hook in it or without it.
pub fn set(
    text: &str,
    entry: &Entry,
    client: Client,
    scope: Scope,
    wanted: bool,
) -> Result<String, Obstacle> {
    let (events, group) = group(client, &HookLine::new(entry, client, scope));
    let is_ours = |handler: &Value| {
        handler["command"].as_str().is_some_and(|line| is_ours(entry, client, line))
    };
    let mut text = text.to_owned();
    if client == Client::Cursor && wanted {
        text = json::set_default(&text, "version", &json!(1))?;
    }
    for event in events {
        text = json::set_hook(&text, event, wanted.then_some(&group), &is_ours)?;
    }
    Ok(text)
}

/// The events that come before an act, and what is listed under each.
fn group(client: Client, call: &HookLine) -> (&'static [&'static str], Value) {
    let (sh, powershell, both) = (call.for_sh(), call.for_powershell(), call.for_both_shells());
    match client {
        Client::ClaudeCode => {
            // Without `onFailure`, a hook that is killed or times out lets the call through.
            let handler = json!({"type": "command", "command": both, "onFailure": "block"});
            (&["PreToolUse", "UserPromptExpansion"], json!({"matcher": "*", "hooks": [handler]}))
        }
        Client::Gemini => {
            let handler = json!({"type": "command", "command": both});
            (&["BeforeTool"], json!({"matcher": ".*", "hooks": [handler]}))
        }
        Client::Codex => {
            let handler = json!({"type": "command", "command": sh, "commandWindows": powershell});
            (&["PreToolUse"], json!({"matcher": "Bash|apply_patch", "hooks": [handler]}))
        }
        Client::Cursor => (&["preToolUse"], json!({"command": both, "failClosed": true})),
        Client::Windsurf => (
            &["pre_read_code", "pre_write_code", "pre_run_command"],
            json!({"command": sh, "powershell": powershell}),
        ),
        // On Windows, VS Code reads `windows`, and Copilot CLI reads `powershell`.
        _ => (
            &["PreToolUse"],
            json!({"type": "command", "command": sh, "windows": powershell, "powershell": powershell}),
        ),
    }
}
