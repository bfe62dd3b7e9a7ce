//! What a coding agent's tool call is about to do.

use serde_json::Value;
use skillbake_catalog::policy::Operation::{self, Delete, Read, Write};
use skillbake_judge::Shell;
use skillbake_text::shell_word;

use super::error::Error;
use super::tools::{
    self, COMMAND_KEYS, CONTENT_KEYS, FOLDER_KEYS, Kind, PATH_KEYS, PATTERN_KEYS, SKILL_KEYS,
};

/// Claude Code's event for a slash command, which loads a skill with no tool.
pub const SLASH_COMMAND: &str = "UserPromptExpansion";
const PATCH_START: &str = "*** Begin Patch";

pub enum Act {
    File(Operation, String),
    /// Reads the files that a list of globs matches.
    Search {
        folder: Option<String>,
        globs: String,
    },
    /// Text that is about to be written.
    Content {
        path: String,
        text: String,
    },
    Shell {
        shell: Shell,
        command: String,
        folder: String,
    },
    /// Loads the native skill of this name.
    Skill(String),
}

impl Act {
    /// What is recorded of it: never content.
    pub fn subject(self) -> Option<String> {
        match self {
            Self::File(operation, path) => Some(format!("{} {path}", operation.name())),
            Self::Search { folder: Some(folder), globs } => Some(format!("read {folder}/{globs}")),
            Self::Search { folder: None, globs } => Some(format!("read {globs}")),
            Self::Shell { command, .. } => Some(command),
            Self::Skill(name) => Some(format!("load {name}")),
            Self::Content { .. } => None,
        }
    }
}

/// The tool's name and its acts. A tool that is not known has none. `shell` is the client's.
pub fn read(input: &Value, shell: Shell) -> Result<(&str, Vec<Act>), Error> {
    let (name, given) = tool_call(input).ok_or(Error::NoTool)?;
    let Some(kind) = tools::kind(name) else { return Ok((name, Vec::new())) };
    let parsed = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let arguments = parsed.as_ref().unwrap_or(given);
    let mut acts = Vec::new();
    match kind {
        Kind::Shell | Kind::MaybeShell => command(shell, arguments, &mut acts),
        Kind::PowerShell => command(Shell::PowerShell, arguments, &mut acts),
        Kind::Task => task(shell, arguments, &mut acts),
        Kind::Patch | Kind::Write => {
            // Copilot CLI reports a patch as an edit.
            patch(
                text(arguments, &["input", "command", "patch", "patchText"]).unwrap_or_default(),
                &mut acts,
            );
            files(Write, arguments, "", &mut acts);
        }
        Kind::Editor if arguments["command"] == "view" => files(Read, arguments, "", &mut acts),
        Kind::Editor => files(Write, arguments, "", &mut acts),
        Kind::Delete => files(Delete, arguments, "", &mut acts),
        Kind::Skill => {
            acts.extend(text(arguments, &SKILL_KEYS).map(|name| Act::Skill(name.into())))
        }
        Kind::Read | Kind::MaybeRead => search(arguments, &mut acts),
    }
    let may_do_nothing = matches!(kind, Kind::MaybeShell | Kind::MaybeRead | Kind::Skill);
    if !may_do_nothing && acts.iter().all(|act| matches!(act, Act::Content { .. })) {
        return Err(Error::NoAct(name.into()));
    }
    Ok((name, acts))
}

/// The folder that the agent is in. Cursor may leave `cwd` empty, and runs a user's hook elsewhere.
pub fn working_folder(input: &Value) -> &str {
    let mut folders = strings(&input["cwd"]).chain(strings(&input["workspace_roots"]));
    let folder = folders.next().unwrap_or(".");
    // Cursor writes a workspace on Windows as `/c:/project`.
    match folder.as_bytes() {
        [b'/', _, b':', ..] if cfg!(windows) => &folder[1..],
        _ => folder,
    }
}

/// The tool's name and its arguments, under the keys that each client has for them.
fn tool_call(input: &Value) -> Option<(&str, &Value)> {
    if let Some(name) = input["tool_name"].as_str().or(input["toolName"].as_str()) {
        return Some((name, input.get("tool_input").unwrap_or(&input["toolArgs"])));
    }
    if let Some(action) = input["agent_action_name"].as_str() {
        return Some((action, &input["tool_info"]));
    }
    let event = input["hook_event_name"].as_str()?;
    ["beforeShellExecution", SLASH_COMMAND].contains(&event).then_some((event, input))
}

/// The first of these arguments that is given, or the whole input if that is one string.
fn text<'v>(arguments: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter().find_map(|key| arguments[key].as_str()).or(arguments.as_str())
}

fn folder(arguments: &Value) -> &str {
    FOLDER_KEYS.iter().find_map(|key| strings(&arguments[key]).next()).unwrap_or(".")
}

fn quoted(words: &Value) -> String {
    Vec::from_iter(strings(words).map(shell_word)).join(" ")
}

fn command(usual: Shell, arguments: &Value, acts: &mut Vec<Act>) {
    let (shell, command) = match text(arguments, &COMMAND_KEYS) {
        Some(command) => (named_shell(arguments).unwrap_or(usual), command.to_owned()),
        None if arguments["command"].is_array() => (Shell::Bash, quoted(&arguments["command"])),
        None => return,
    };
    // Codex also sends a patch through its shell.
    patch(command.split_once(PATCH_START).map_or("", |(_, rest)| rest), acts);
    acts.push(Act::Shell { shell, command, folder: folder(arguments).into() });
}

fn named_shell(arguments: &Value) -> Option<Shell> {
    match skillbake_files::paths::program(arguments["shell"].as_str()?).as_str() {
        "pwsh" | "powershell" => Some(Shell::PowerShell),
        _ => None,
    }
}

/// A task of VS Code. Its arguments go to the shell as they are, unless they hold a space.
fn task(shell: Shell, arguments: &Value, acts: &mut Vec<Act>) {
    let task = &arguments["task"];
    let Some(mut command) = task["command"].as_str().map(str::to_owned) else { return };
    for word in strings(&task["args"]) {
        command += " ";
        command += &if word.contains(' ') { shell_word(word) } else { word.into() };
    }
    let folder = task["options"]["cwd"].as_str().or(arguments["workspaceFolder"].as_str());
    let folder = folder.unwrap_or(".").replace("${workspaceFolder}", ".");
    acts.push(Act::Shell { shell, command: command.replace("${workspaceFolder}", "."), folder });
}

/// The paths that a tool reads, and the names that it seeks in them.
fn search(arguments: &Value, acts: &mut Vec<Act>) {
    files(Read, arguments, "", acts);
    let start = ["dir_path", "path"].iter().find_map(|key| arguments[key].as_str());
    if let Some(folder) = arguments["dir_path"].as_str() {
        acts.push(Act::File(Read, folder.into()));
    }
    for globs in PATTERN_KEYS.iter().flat_map(|key| strings(&arguments[key])) {
        let folder = start.map(|folder| format!("{folder:.4096}"));
        acts.push(Act::Search { folder, globs: globs.into() });
    }
}

/// The paths and the new text in a tool's input, and in the lists of edits inside it.
fn files(operation: Operation, input: &Value, outer: &str, acts: &mut Vec<Act>) {
    let paths: Vec<_> = PATH_KEYS.iter().flat_map(|key| strings(&input[key])).collect();
    let path = paths.first().copied().unwrap_or(outer);
    acts.extend(paths.iter().map(|path| Act::File(operation, (*path).into())));
    acts.extend(
        CONTENT_KEYS
            .iter()
            .flat_map(|key| strings(&input[key]))
            .map(|text| Act::Content { path: path.into(), text: text.into() }),
    );
    let lists = input.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_array());
    for edit in lists.flatten().filter(|edit| edit.is_object()) {
        files(operation, edit, path, acts);
    }
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .filter(|text| !text.is_empty())
}

fn patch(text: &str, acts: &mut Vec<Act>) {
    let mut current = "";
    for line in text.lines() {
        match (
            line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':')),
            acts.last_mut(),
        ) {
            (Some((verb @ ("Add File" | "Update File" | "Delete File" | "Move to"), path)), _) => {
                if verb == "Move to" {
                    acts.push(Act::File(Delete, current.into()));
                }
                current = path.trim();
                acts.push(Act::File(
                    if verb == "Delete File" { Delete } else { Write },
                    current.into(),
                ));
                acts.push(Act::Content { path: current.into(), text: String::new() });
            }
            (_, Some(Act::Content { text, .. })) => {
                text.extend(line.strip_prefix('+').into_iter().flat_map(|added| [added, "\n"]))
            }
            _ => {}
        }
    }
}
