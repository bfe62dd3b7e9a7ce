//! Lets one hook speak where a library has several, as after both `install` and `sync`.
//!
//! Each keeps its own line, so that any can be removed without a change to the others.

use std::cmp::Reverse;
use std::env;
use std::path::Path;

use skillbake_catalog::names::UNNAMED_SERVER;

use crate::clients::{self, PromptClient, Scope};
use crate::install::{self, Delivery, PromptHook, Registered};

/// The lowest speaks.
#[derive(PartialEq, PartialOrd)]
struct Precedence<'h> {
    is_for_one_agent: bool,
    is_for_teams: bool,
    teams: Reverse<usize>,
    is_of_another_client: bool,
    /// A client ignores a project's hooks until the project is trusted.
    is_of_project: bool,
    /// A server has every skill, and can record its use.
    is_synced: bool,
    name: Option<&'h str>,
}

/// Whether `client`, running in `folder`, also runs a hook for these skills that comes first.
pub fn speak_instead(own: &PromptHook, client: PromptClient, folder: &Path) -> bool {
    let Some(own_scope) = own.scope else { return false };
    let mut places = vec![(client, Scope::User)];
    if own_scope == Scope::Project || !own.role.is_whole() {
        places.push((client, Scope::Project));
        if client == PromptClient::Copilot {
            places.push((PromptClient::ClaudeCode, Scope::Project));
        }
    }
    places.into_iter().any(|(owner, scope)| {
        let project = if scope == Scope::Project { project_of(owner, folder) } else { folder };
        install::registered(owner, scope, project).iter().any(|other| {
            other.hook.role.covers(&own.role)
                && precedence(&other.hook, client) < precedence(own, client)
                && runs_same_library(other, own, project)
        })
    })
}

fn precedence(hook: &PromptHook, client: PromptClient) -> Precedence<'_> {
    Precedence {
        is_for_one_agent: hook.role.agent.is_some(),
        is_for_teams: !hook.role.teams.is_empty(),
        teams: Reverse(hook.role.own_teams().count()),
        is_of_another_client: hook.client != client,
        is_of_project: hook.scope == Some(Scope::Project),
        is_synced: hook.delivery == Delivery::Sync,
        name: hook.name.as_deref(),
    }
}

/// Codex and opencode also take a project's hooks when they are started below its folder.
fn project_of(client: PromptClient, folder: &Path) -> &Path {
    let hooks = match client {
        PromptClient::Codex => clients::hook_file(client.client(), Scope::Project).ok(),
        PromptClient::Opencode => clients::opencode_plugins(Scope::Project).ok(),
        _ => None,
    };
    let found = hooks.and_then(|hooks| folder.ancestors().find(|it| it.join(&hooks).exists()));
    found.unwrap_or(folder)
}

/// A hook whose program is missing says nothing. Many libraries have the default name.
fn runs_same_library(other: &Registered, own: &PromptHook, project: &Path) -> bool {
    let program = project.join(install::locate(&other.program));
    let with_suffix = program.with_added_extension(env::consts::EXE_EXTENSION);
    let Ok(program) = with_suffix.canonicalize().or_else(|_| program.canonicalize()) else {
        return false;
    };
    let has_same_name = other.hook.name == own.name && own.name.as_deref() != Some(UNNAMED_SERVER);
    has_same_name
        || env::current_exe().and_then(|it| it.canonicalize()).is_ok_and(|it| it == program)
}
