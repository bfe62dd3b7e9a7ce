//! Adds this executable to a client's config, and keeps all else in that file.

mod backup;
mod error;
mod library;
mod prompt_hook;
mod travel;

mod remote;
mod request;

mod config;
mod entry;

mod fields;
mod hook_line;

mod hook_script;
mod json;
mod toml;

mod hooks;
mod registration;

use config::Change;
pub use entry::{Entry, Flag, entry_name};
pub use error::Error;
use error::Obstacle;
pub use prompt_hook::{Delivery, PromptHook, SUGGEST};
pub use registration::{Registered, Registration, registered};
pub use remote::{Access, Remote, USUAL_VARIABLE};
pub use request::{Action, Message, Request};
pub use travel::locate;

use crate::clients::{self, Client, Scope, spelling};

pub fn install(entry: &Entry, request: &Request, tell: &dyn Fn(Message)) -> Result<(), Error> {
    let &Request { client, scope, with_hook, suggests, action, .. } = request;
    if client == Client::Git && with_hook {
        return hook_script::pre_commit(entry, action, tell);
    }
    let scope = client.scope(scope);
    let wanted = action != Action::Remove;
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
    let prompt_hook = request.prompt_hook.clone().map(|hook| Registration::new(hook, scope));
    let prompt_hook = prompt_hook.transpose()?;
    let prompt_change = prompt_hook
        .as_ref()
        .map(|hook| (hook, move |text: &str| hook.set(text, wanted && suggests)));
    let mut in_own_file = None;
    if let Some((hook, change)) = &prompt_change {
        match edits.iter_mut().find(|(file, _)| *file == hook.file) {
            Some((_, changes)) => changes.push(change),
            None => in_own_file = Some(hook),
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
    match (in_own_file, action) {
        (Some(hook), _) if suggests => hook.apply(action, tell),
        (Some(hook), Action::Add | Action::Remove) => hook.apply(Action::Remove, tell),
        _ => {}
    }
    if wanted {
        for warning in warnings(entry, scope, with_hook || suggests) {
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
        if let Some(hook) = &prompt_hook
            && hook.exists()
        {
            tell(Message::Result(hook.next_step().into()));
        }
    }
    Ok(())
}

/// A client's config that holds only a host, for whoever has no executable to run `install` with.
#[cfg(feature = "http")]
pub fn config_for(client: Client, name: &str, host: Remote) -> Result<String, Error> {
    let entry = Entry { name: name.into(), remote: Some(host), ..Entry::default() };
    let change = server_change(&entry, client, client.scope(None), true, &|_| {})?;
    change("").map_err(|cause| Error::Left { file: std::path::PathBuf::new(), cause })
}

fn server_change(
    entry: &Entry,
    client: Client,
    scope: Scope,
    is_wanted: bool,
    tell: &dyn Fn(Message),
) -> Result<impl Fn(&str) -> Result<String, Obstacle>, Error> {
    let section = fields::section(client);
    let fields = fields::of(entry, client, scope)?;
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
    if let Some(Remote { access: Access::Token(variable), .. }) = &entry.remote {
        steps.push(format!(
            "It takes your token from the variable {variable}, so set that where you start it"
        ));
    }
    if let Some(Remote { access: Access::Client(_), .. }) = &entry.remote {
        steps.push(format!("To sign in, {}", client.sign_in_step(name)));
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
