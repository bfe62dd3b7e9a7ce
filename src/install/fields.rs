//! A server's entry, in the form that each client's config has.

use serde_json::{Value, json};
use skillbake_catalog::oauth::{CALLBACK, CALLBACK_PORT, ClientId};

use super::entry::{Entry, Fields};
use super::error::Error;
use super::remote::{Access, Remote, has_our_client_id};
use super::travel::{self, WORKSPACE, Written};
use crate::clients::{Client, Scope, spelling};

/// The keys that say how a server is reached. Any other key of an entry is the user's.
const OWN_KEYS: [&str; 5] = ["type", "command", "args", "url", "serverUrl"];
const TOKEN_KEYS: [&str; 2] = ["headers", "bearer_token_env_var"];
const SIGN_IN_KEYS: [&str; 4] = ["oauth", "auth", "oauthClientId", "oauthPublicClient"];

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

/// The keys that an entry must lose, if it changes from stdio to HTTP or back, to another host, or
/// between a token and sign-in. One host's token must not be sent to the next.
pub fn outdated(old: &Value, new: &Fields) -> Vec<&'static str> {
    let has_same_transport = old.get("command").is_some() == new.contains_key("command");
    let has_same_host = ["url", "serverUrl"].iter().all(|key| old.get(*key) == new.get(*key));
    let mut keys = Vec::new();
    if !has_same_transport || !has_same_host {
        keys = [&OWN_KEYS[..], &TOKEN_KEYS, &SIGN_IN_KEYS].concat();
    } else {
        keys.push("bearer_token_env_var");
        if TOKEN_KEYS.iter().any(|key| new.contains_key(*key)) || has_our_client_id(old) {
            keys.extend(SIGN_IN_KEYS);
        }
    }
    keys.retain(|key| !new.contains_key(*key));
    keys
}

/// Whether an entry must lose its header with a token. A client that has one does not sign in. With
/// `--no-token`, one stays that `install` cannot have written.
pub fn loses_token(old: &Value, new: &Fields) -> bool {
    let header = old["headers"]["Authorization"].as_str().unwrap_or_default();
    let is_from_variable =
        ["Bearer ${", "Bearer {env:"].iter().any(|start| header.starts_with(start));
    !new.contains_key("headers")
        && (is_from_variable || SIGN_IN_KEYS.iter().any(|key| new.contains_key(*key)))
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

fn over_http(Remote { url, access }: &Remote, client: Client) -> Result<Value, Error> {
    let mut fields = match client {
        Client::ClaudeDesktop | Client::Git => return Err(Error::NoHost(spelling(&client))),
        Client::Codex | Client::Cursor | Client::Zed => json!({"url": url}),
        Client::Windsurf => json!({"serverUrl": url}),
        Client::Opencode => json!({"type": "remote", "url": url}),
        _ => json!({"type": "http", "url": url}),
    };
    let variable = match access {
        Access::AsAsked => return Ok(fields),
        Access::Client(id) => return with_sign_in(fields, client, id),
        Access::Token(variable) => variable,
    };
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

fn with_sign_in(mut fields: Value, client: Client, id: &ClientId) -> Result<Value, Error> {
    match client {
        Client::ClaudeCode => fields["oauth"] = id.for_claude_code(),
        Client::Codex => {
            fields["oauth"] =
                json!({"client_id": id, "callback_url": CALLBACK, "callback_port": CALLBACK_PORT});
        }
        Client::Gemini => {
            fields["oauth"] = json!({"enabled": true, "clientId": id, "redirectUri": CALLBACK});
        }
        Client::Opencode => fields["oauth"] = json!({"clientId": id, "redirectUri": CALLBACK}),
        Client::Copilot => {
            fields["oauthClientId"] = json!(id);
            fields["oauthPublicClient"] = true.into();
            fields["auth"] = json!({"redirectPort": CALLBACK_PORT});
        }
        Client::Vscode => fields["oauth"] = json!({"clientId": id}),
        Client::Zed => fields["oauth"] = json!({"client_id": id}),
        Client::Cursor => fields["auth"] = json!({"CLIENT_ID": id}),
        Client::Windsurf | Client::ClaudeDesktop | Client::Git => {
            return Err(Error::NoClientId(spelling(&client)));
        }
    }
    Ok(fields)
}
