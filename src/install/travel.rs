//! Paths for a project's config, which is committed and then used on other people's machines.

use std::env;
use std::path::Path;

use crate::clients::Client;

/// What VS Code and Cursor replace with the project's folder.
pub const WORKSPACE: &str = "${workspaceFolder}";

/// How a path is written.
#[derive(PartialEq)]
pub enum Written {
    /// From the project's folder, with forward slashes.
    InProject(String),
    /// A program's name, which `PATH` leads to.
    OnPath(String),
    /// It holds on this machine alone.
    Absolute(String),
}

/// Whether a client fills in [`WORKSPACE`]. The others start a path at their working folder.
pub fn knows_workspace(client: Client) -> bool {
    matches!(client, Client::Vscode | Client::Cursor)
}

/// A file or folder, from the project's folder if it lies in that.
pub fn path(absolute: &str) -> Written {
    let project = env::current_dir().unwrap_or_default();
    match Path::new(absolute).strip_prefix(&project) {
        Ok(inside) if project.parent().is_some() => {
            let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
            Written::InProject(parts.join("/"))
        }
        _ => Written::Absolute(absolute.into()),
    }
}

pub fn program(absolute: &str) -> Written {
    let written = path(absolute);
    if matches!(written, Written::InProject(_)) {
        return written;
    }
    // It may have been started through a link of another name.
    let started_as = env::args().next().unwrap_or_default();
    let names = [&started_as, absolute].map(|path| Path::new(path).file_name()?.to_str());
    match names.into_iter().flatten().find(|name| leads_to(name, absolute)) {
        Some(name) => Written::OnPath(name.trim_end_matches(env::consts::EXE_SUFFIX).into()),
        None => written,
    }
}

/// The file that a written program is, here.
pub fn locate(written: &str) -> std::path::PathBuf {
    if written.contains(['/', '\\']) {
        return written.replacen(WORKSPACE, ".", 1).into();
    }
    let suffix = env::consts::EXE_SUFFIX;
    let name = format!("{}{suffix}", written.trim_end_matches(suffix));
    let folders = env::var_os("PATH").unwrap_or_default();
    let mut found = env::split_paths(&folders).map(|folder| folder.join(&name));
    found.find(|file| file.is_file()).unwrap_or(name.into())
}

pub fn leads_to(written: &str, absolute: &str) -> bool {
    match (locate(written).canonicalize(), Path::new(absolute).canonicalize()) {
        (Ok(found), Ok(wanted)) => found == wanted,
        _ => false,
    }
}

/// What to tell the user, if the project's config would name something of this machine alone.
pub fn warning(command: &str, args: &[String]) -> Option<String> {
    let is_local =
        |arg: &&String| Path::new(arg).is_absolute() && matches!(path(arg), Written::Absolute(_));
    let (local, fix) = match program(command) {
        Written::Absolute(_) => (command, "put the server inside the project or on PATH"),
        _ => (args.iter().find(is_local)?.as_str(), "choose a folder inside the project"),
    };
    Some(format!(
        "warning: the project's config names `{local}`, which a teammate's machine will not have. \
         Before you commit it, {fix}, and install again"
    ))
}
