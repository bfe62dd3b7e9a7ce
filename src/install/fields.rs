//! A server's entry, in the form that each client's config has.

use serde_json::{Value, json};

use super::entry::{Entry, Fields};
use super::error::Error;
use super::remote::Remote;
use super::travel::{self, WORKSPACE, Written};
use crate::clients::{Client, Scope, spelling};

/// The keys that say how a server is reached. Any other key of an entry is the user's.
const OWN_KEYS: [&str; 7] =
    ["type", "command", "args", "url", "serverUrl", "headers", "bearer_token_env_var"];

/// The key under which a config has its servers.
pub fn section(client: Client) -> &'static str {
    match client {
        Client::Vscode => "servers",
        Client::Zed => "context_servers",
        Client::Opencode => "mcp",
        Client::Codex => "mcp_servers",
        _ => "mcpServers",
    }
}

pub fn of(entry: &Entry, client: Client, scope: Scope) -> Result<Fields, Error> {
    let fields = match &entry.remote {
        Some(remote) => over_http(remote, client)?,
        None => on_stdio(entry, client, scope),
    };
    Ok(fields.as_object().cloned().unwrap_or_default())
}

/// The keys that an entry must lose, if it changes from stdio to HTTP or back, or to another host.
/// One host's token must not be sent to the next.
pub fn outdated(old: &Value, new: &Fields) -> Vec<&'static str> {
    let has_same_transport = old.get("command").is_some() == new.contains_key("command");
    let has_same_host = ["url", "serverUrl"].iter().all(|key| old.get(*key) == new.get(*key));
    if has_same_transport && has_same_host {
        return Vec::new();
    }
    OWN_KEYS.into_iter().filter(|key| !new.contains_key(*key)).collect()
}

fn on_stdio(entry: &Entry, client: Client, scope: Scope) -> Value {
    let start = if travel::knows_workspace(client) { WORKSPACE } else { "." };
    let word = |written| match written {
        Written::InProject(path) => format!("{start}/{path}"),
        Written::OnPath(text) | Written::Absolute(text) => text,
    };
    let (command, args) = match scope {
        Scope::User => (entry.command.clone(), entry.args.clone()),
        Scope::Project => (
            word(travel::program(&entry.command)),
            entry.args.iter().map(|arg| word(travel::path(arg))).collect(),
        ),
    };
    match client {
        Client::Vscode => json!({"type": "stdio", "command": command, "args": args}),
        Client::Opencode => json!({"type": "local", "command": ([vec![command], args].concat())}),
        _ => json!({"command": command, "args": args}),
    }
}

fn over_http(Remote { url, variable }: &Remote, client: Client) -> Result<Value, Error> {
    let mut fields = match client {
        Client::ClaudeDesktop | Client::Git => return Err(Error::NoHost(spelling(&client))),
        Client::Codex | Client::Cursor | Client::Zed => json!({"url": url}),
        Client::Windsurf => json!({"serverUrl": url}),
        Client::Opencode => json!({"type": "remote", "url": url}),
        _ => json!({"type": "http", "url": url}),
    };
    let Some(variable) = variable else { return Ok(fields) };
    let reference = match client {
        Client::Codex => {
            fields["bearer_token_env_var"] = variable.as_str().into();
            return Ok(fields);
        }
        Client::Zed => return Err(Error::NoRemote(spelling(&client))),
        Client::Cursor | Client::Vscode | Client::Windsurf => format!("${{env:{variable}}}"),
        Client::Opencode => format!("{{env:{variable}}}"),
        _ => format!("${{{variable}}}"),
    };
    fields["headers"] = json!({"Authorization": format!("Bearer {reference}")});
    Ok(fields)
}
