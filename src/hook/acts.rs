//! What a coding agent's tool call is about to do. The clients' tools have different names, and
//! one client may load another's hooks, so all of them are known to each.

use serde_json::Value;
use skillbake_tables::policy::Operation::{self, Delete, Read, Write};
use skillbake_tables::text::shell_word;

use super::Error;

const SHELL: &str =
    "bash shell powershell runinterminal runterminalcommand runshellcommand execcommand";
const WRITE: &str = "write edit multiedit notebookedit strreplace createfile createdirectory replacestringinfile \
    multireplacestringinfile inserteditintofile editnotebookfile editfiles writefile replace";
const READ: &str = "read notebookread readfile readmanyfiles";
/// They read a path only if they are given one.
const SEARCH: &str = "grep grepsearch searchfilecontent";

const PATH_KEYS: [&str; 8] = [
    "file_path",
    "filePath",
    "path",
    "notebook_path",
    "absolute_path",
    "dirPath",
    "files",
    "paths",
];
const CONTENT_KEYS: [&str; 6] =
    ["content", "new_string", "newString", "new_source", "newCode", "code"];

pub enum Act {
    File(Operation, String),
    /// Text that is about to be written.
    Content {
        path: String,
        text: String,
    },
    Shell {
        command: String,
        folder: Option<String>,
    },
}

impl Act {
    /// What is recorded of it: never content.
    pub fn subject(self) -> Option<String> {
        match self {
            Self::File(operation, path) => Some(format!("{} {path}", operation.name())),
            Self::Shell { command, .. } => Some(command),
            Self::Content { .. } => None,
        }
    }
}

/// The tool's name and its acts. A tool that is not known has none.
pub fn read(input: &Value) -> Result<(&str, Vec<Act>), Error> {
    let name = input["tool_name"].as_str().or(input["toolName"].as_str()).ok_or(Error::NoTool)?;
    let given = input.get("tool_input").or(input.get("toolArgs")).unwrap_or(&Value::Null);
    let parsed = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let arguments = parsed.as_ref().unwrap_or(given);
    let tool = name.to_lowercase().replace(['_', '-', ' '], "");
    let is = |names: &str| names.split(' ').any(|name| name == tool);
    let text =
        |keys: &[&str]| keys.iter().find_map(|key| arguments[key].as_str()).or(arguments.as_str());
    let mut acts = Vec::new();
    match () {
        () if is(SHELL) => {
            let words = arguments["command"].as_array().map(|words| {
                words.iter().filter_map(Value::as_str).map(shell_word).collect::<Vec<_>>().join(" ")
            });
            let folder = ["dir_path", "workdir", "directory"]
                .iter()
                .find_map(|key| arguments[key].as_str())
                .map(str::to_owned);
            if let Some(command) = words.or(text(&["command", "cmd"]).map(str::to_owned)) {
                // Codex also sends a patch through its shell.
                patch(
                    command.split_once("*** Begin Patch").map_or("", |(_, rest)| rest),
                    &mut acts,
                );
                acts.push(Act::Shell { command, folder });
            }
        }
        () if is("applypatch") => {
            patch(text(&["input", "command", "patch"]).unwrap_or_default(), &mut acts)
        }
        () if is(WRITE) => files(Write, arguments, "", &mut acts),
        () if is("delete deletefile") => files(Delete, arguments, "", &mut acts),
        () if is(READ) || is(SEARCH) => {
            files(Read, arguments, "", &mut acts);
            let patterns = ["include", "glob", "includePattern"]
                .iter()
                .flat_map(|key| strings(&arguments[key]));
            acts.extend(patterns.map(|path| Act::File(Read, path.into())));
        }
        () => return Ok((name, acts)),
    }
    let is_understood = is(SEARCH) || acts.iter().any(|act| !matches!(act, Act::Content { .. }));
    if is_understood { Ok((name, acts)) } else { Err(Error::NoAct(tool)) }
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
    lists
        .flatten()
        .filter(|edit| edit.is_object())
        .for_each(|edit| files(operation, edit, path, acts));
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
                acts.extend((verb == "Move to").then(|| Act::File(Delete, current.into())));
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
