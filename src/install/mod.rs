//! Adds this executable to a client's config, and keeps all else in that file.

mod backup;
mod library;
mod remote;
mod travel;

mod config;

mod entry;
mod fields;
mod hook_line;
mod hook_script;
mod hooks;
mod json;
mod toml;

use std::path::PathBuf;

use config::Change;
pub use entry::{Entry, Flag};
pub use remote::{Remote, USUAL_VARIABLE};
use skillbake_files::disk;

use crate::clients::{self, Client, Scope, spelling};
use crate::process::git;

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
    #[error(
        "--url takes an address such as https://skills.example.com/mcp, with no credential or query in it"
    )]
    Url,
    #[error("--token-env takes the name of a variable, in capitals, and not the token itself")]
    Variable,
    #[error(
        "the config of {0} cannot take a host's token from a variable; add the host in its settings, or install without --url"
    )]
    NoRemote(String),
    #[error(
        "the config of {0} cannot name a host; add the host in its settings, or install without --url"
    )]
    NoHost(String),
    #[error(
        "git takes its hooks from `{}`, where a hook could judge other repositories too. Give this repository its own with `git config core.hooksPath .git/hooks`, which stops the shared ones from running here, and install again",
        .0.display()
    )]
    SharedHooks(PathBuf),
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
        "its `{0}` serves another library or agent; choose a name with --name, or pass --force to replace it"
    )]
    OtherLibrary(String),
    #[error(
        "it runs something other than this server; add or remove this line there:\n{0} || exit 1"
    )]
    OtherScript(String),
    #[error("`install` did not write it; move it, or choose another name with --name")]
    OtherPlugin,
}

pub fn install(entry: &Entry, request: &Request, tell: &dyn Fn(Message)) -> Result<(), Error> {
    let &Request { client, scope, with_hook, action } = request;
    if client == Client::Git && with_hook {
        return hook_script::pre_commit(entry, action, tell);
    }
    let (scope, wanted) = (client.scope(scope), action != Action::Remove);
    let server: Change<'_> = &server_change(entry, client, scope, wanted, tell)?;
    // Copilot CLI and VS Code share one file of hooks.
    let hook_client = if client == Client::Copilot { Client::Vscode } else { client };
    let hook: Change<'_> = &|text| hooks::set(text, entry, hook_client, scope, wanted);
    // Windsurf takes a hook from a project, but no server.
    let is_hook_alone = with_hook && client == Client::Windsurf && scope == Scope::Project;
    let has_plugin = with_hook && client == Client::Opencode;
    let mut edits = Vec::new();
    if !is_hook_alone {
        edits.push((clients::config_file(client, scope)?, vec![server]));
    }
    if with_hook && !has_plugin {
        let file = clients::hook_file(client, scope)?;
        // Gemini keeps both in one file, which gets one backup.
        match edits.first_mut() {
            Some((config, changes)) if *config == file => changes.push(hook),
            _ => edits.push((file, vec![hook])),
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
    if has_plugin {
        hook_script::plugin(entry, scope, action, tell)?;
    }
    if wanted {
        for warning in warnings(entry, scope, with_hook) {
            tell(Message::Note(warning));
        }
    }
    if action == Action::Add && is_hook_alone {
        let step =
            "Windsurf takes only the hook from a project; `--scope user` connects the server";
        tell(Message::Result(step.into()));
    } else if action == Action::Add {
        for step in next_steps(entry, client, scope, with_hook) {
            tell(Message::Result(step));
        }
    }
    Ok(())
}

/// A client's config that holds only a host, for whoever has no executable to run `install` with.
#[cfg(feature = "http")]
pub fn config_for(client: Client, name: &str, host: Remote) -> Result<String, Error> {
    let entry = Entry { name: name.into(), remote: Some(host), ..Entry::default() };
    let change = server_change(&entry, client, client.scope(None), true, &|_| {})?;
    change("").map_err(|cause| Error::Left { file: PathBuf::new(), cause })
}

fn server_change(
    entry: &Entry,
    client: Client,
    scope: Scope,
    is_wanted: bool,
    tell: &dyn Fn(Message),
) -> Result<impl Fn(&str) -> Result<String, Obstacle>, Error> {
    let (section, fields) = (fields::section(client), fields::of(entry, client, scope)?);
    Ok(move |text: &str| match client {
        Client::Codex => toml::set_server(text, section, entry, &fields, is_wanted, tell),
        _ => json::set_server(text, section, entry, &fields, is_wanted, tell),
    })
}

fn warnings(entry: &Entry, scope: Scope, with_hook: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    if scope == Scope::Project && (with_hook || entry.remote.is_none()) {
        warnings.extend(travel::warning(&entry.command, &entry.args));
    }
    if entry.remote.as_ref().is_some_and(Remote::is_exposed) {
        warnings.push(
            "warning: over http://, anyone on the network can read the token; use https://".into(),
        );
    }
    warnings
}

fn next_steps(entry: &Entry, client: Client, scope: Scope, with_hook: bool) -> Vec<String> {
    let (name, program) = (&entry.name, spelling(&client));
    let mut steps = vec![format!("`{name}` is registered; restart {program} to connect it")];
    if let Some(Remote { variable: Some(variable), .. }) = &entry.remote {
        steps.push(format!(
            "It takes your token from the variable {variable}, so set that where you start it"
        ));
    }
    let is_in_project = matches!(travel::program(&entry.command), travel::Written::InProject(_));
    if scope == Scope::Project
        && entry.remote.is_none()
        && is_in_project
        && !travel::knows_workspace(client)
    {
        steps.push(
            "It finds the server only when it starts in this folder; `--scope user` works in any"
                .into(),
        );
    }
    steps.extend(client.trust_step(scope).map(|step| format!("Then {step}")));
    if with_hook && client == Client::Codex {
        steps.push("Codex runs a hook only once you have trusted it with /hooks".into());
    }
    steps
}
