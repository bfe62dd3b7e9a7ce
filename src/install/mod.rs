//! Adds this executable to a client's config, and keeps all else in that file.

mod config;
mod entry;
mod hook_line;
mod hooks;
mod json;
mod toml;
mod travel;

use std::path::PathBuf;

use skillbake_tables::disk;

use crate::clients::{self, Client, Scope, spelling};
use crate::git;
use config::Change;
pub use entry::{Entry, Flag};

/// What is asked for.
pub struct Request {
    pub client: Client,
    pub scope: Option<Scope>,
    pub with_hook: bool,
    pub action: Action,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Add,
    Remove,
    /// Say what would be added, and write nothing.
    Show,
}

/// What there is to tell the user, as it happens.
pub enum Message {
    Result(String),
    Note(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Client(#[from] clients::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error(transparent)]
    Git(#[from] git::Error),
    #[error("cannot find this executable: {0}")]
    Executable(#[source] std::io::Error),
    #[error("`{}` is not UTF-8, which a config needs; move it", .0.display())]
    Path(PathBuf),
    #[error("clients put --name before each tool's name: use letters, digits, `-` and `_`")]
    Name,
    #[error("`{}` was left as it is: {cause}", file.display())]
    Left { file: PathBuf, cause: Obstacle },
}

/// Why a file cannot be changed.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("it is not UTF-8; save it so, or add what --print shows by hand")]
    Encoding,
    #[error("it is read-only; add what --print shows where it is managed")]
    ReadOnly,
    #[error("it is not valid {format} ({cause}); correct it, or add what --print shows by hand")]
    Syntax { format: &'static str, cause: String },
    #[error("it is not a JSON object; correct it")]
    NotAnObject,
    #[error("its `{key}` is not {expected}; correct it")]
    Key { key: String, expected: &'static str },
    #[error(
        "it has another server named `{0}`; choose a name with --name, or pass --force to replace it"
    )]
    NameTaken(String),
    #[error(
        "it runs something other than this server; add or remove this line there:\n{0} || exit 1"
    )]
    OtherScript(String),
}

pub fn install(entry: &Entry, request: &Request, tell: &dyn Fn(Message)) -> Result<(), Error> {
    let &Request { client, scope, with_hook, action } = request;
    if client == Client::Git && with_hook {
        return hooks::pre_commit(entry, action, tell);
    }
    let wanted = action != Action::Remove;
    let server: Change<'_> = &|text| match client {
        Client::Codex => toml::set_server(text, entry, wanted, tell),
        _ => json::set_server(text, client, entry, wanted, tell),
    };
    let hook: Change<'_> =
        &|text| hooks::set(text, entry, client, clients::scope_of(client, scope), wanted);
    let mut edits = vec![(clients::config_file(client, scope)?, vec![server])];
    if with_hook {
        let file = clients::hook_file(client, scope)?;
        if wanted
            && clients::scope_of(client, scope) == Scope::Project
            && let travel::Written::Absolute(program) = travel::program(&entry.command)
        {
            tell(Message::Note(travel::warning(&file, &program)));
        }
        // Gemini keeps both in one file, which gets one backup.
        if edits[0].0 == file {
            edits[0].1.push(hook);
        } else {
            edits.push((file, vec![hook]));
        }
    }
    for (file, changes) in &edits {
        if action == Action::Show {
            config::show(file, changes, tell)?;
        } else if action == Action::Remove && !file.exists() {
            tell(Message::Result(format!("{} needs no change", file.display())));
        } else {
            config::edit(file, changes, tell)?;
        }
    }
    if action == Action::Add {
        if with_hook && client == Client::Codex {
            tell(Message::Result(
                "Codex runs a hook only once you have trusted it with /hooks".into(),
            ));
        }
        let (name, client) = (&entry.name, spelling(&client));
        tell(Message::Result(format!("`{name}` is registered; restart {client} to connect it")));
    }
    Ok(())
}
