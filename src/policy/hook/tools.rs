//! The coding agents' tools that touch files, run commands or load skills. One client may load
//! another's hooks, so all of them are known to each.

/// What a tool does with its arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Runs a command in the client's shell.
    Shell,
    PowerShell,
    /// Types into a terminal, or watches something. It may run no command.
    MaybeShell,
    Task,
    Patch,
    Write,
    Delete,
    Read,
    /// Reads a path only if it is given one.
    MaybeRead,
    /// Reads or writes, as its `command` says.
    Editor,
    /// Loads a native skill.
    Skill,
}

/// In lower case, and without `_` and `-`.
const TOOLS: [(Kind, &str); 11] = [
    (
        Kind::Shell,
        "bash shell localshell shellcommand runinterminal runterminalcommand runshellcommand execcommand \
         preruncommand beforeshellexecution",
    ),
    (Kind::PowerShell, "powershell"),
    (Kind::MaybeShell, "monitor sendtoterminal writebash writepowershell writestdin"),
    (Kind::Task, "createandruntask"),
    (Kind::Patch, "applypatch patch"),
    (
        Kind::Write,
        "write edit multiedit notebookedit create strreplace createfile createdirectory replacestringinfile \
         multireplacestringinfile inserteditintofile editnotebookfile editfiles writefile replace \
         editnotebook prewritecode",
    ),
    (Kind::Delete, "delete deletefile"),
    (
        Kind::Read,
        "read notebookread readfile readmanyfiles view viewimage readnotebookcelloutput \
         prereadcode",
    ),
    (Kind::MaybeRead, "grep rg grepsearch searchfilecontent artifact"),
    (Kind::Editor, "strreplaceeditor"),
    (Kind::Skill, "skill activateskill userpromptexpansion"),
];

pub const PATH_KEYS: [&str; 10] = [
    "file_path",
    "filePath",
    "path",
    "notebook_path",
    "target_notebook",
    "absolute_path",
    "dirPath",
    "files",
    "paths",
    "file_paths",
];
pub const CONTENT_KEYS: [&str; 9] = [
    "content",
    "new_string",
    "newString",
    "new_source",
    "newCode",
    "code",
    "file_text",
    "new_str",
    "insert_text",
];
/// The names of the files that a search looks in.
pub const PATTERN_KEYS: [&str; 4] = ["include", "glob", "includePattern", "include_pattern"];
pub const FOLDER_KEYS: [&str; 5] = ["working_directory", "dir_path", "workdir", "directory", "cwd"];
pub const COMMAND_KEYS: [&str; 5] = ["command", "command_line", "cmd", "input", "chars"];

pub const SKILL_KEYS: [&str; 3] = ["skill", "name", "command_name"];

pub fn kind(name: &str) -> Option<Kind> {
    let plain = name.to_lowercase().replace(['_', '-', ' '], "");
    let known = TOOLS.iter().find(|(_, names)| names.split(' ').any(|name| name == plain));
    Some(known?.0)
}
