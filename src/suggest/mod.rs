//! A client's prompt hook: it names the skills that fit a prompt, and mostly says nothing.

mod event;
mod loading;
mod rivals;

mod statement;

pub use event::Event;
use loading::Loading;
use serde_json::json;
use skillbake_search::ranking::is_slash_command;
use statement::Offer;

use crate::call::view::View;
use crate::clients::{PromptClient, Scope};
use crate::install::{Delivery, PromptHook};
use crate::mcp::tools::rank;

pub struct Suggestion {
    /// The client that asked, which may run another's hook.
    pub client: PromptClient,
    /// The skills that it names.
    pub skills: Vec<usize>,
    /// In the client's form.
    pub output: String,
}

/// What to answer to a prompt's event.
pub fn suggest(view: View, hook: &PromptHook, event: &Event) -> Option<Suggestion> {
    let prompt = event.prompt()?;
    let client = asking_client(hook, event)?;
    if is_slash_command(prompt) {
        return None;
    }
    let fitting = rank(view, prompt).suggestions(|skill| view.has_for_model(skill));
    if fitting.is_empty() {
        return None;
    }
    let folder = client.opened_folder().or_else(|| std::env::current_dir().ok())?;
    if rivals::speak_instead(hook, client, &folder) {
        return None;
    }
    let offer = |skill: usize| {
        let name = view.name(skill);
        let loading = Loading::of(view.catalog, hook, client, &folder, name)?;
        let description = view.catalog.str(view.entry(skill).description);
        Some(Offer { skill, name, description, loading })
    };
    let mut offers: Vec<_> = fitting.into_iter().filter_map(offer).collect();
    let text = statement::fit(&mut offers)?;
    let skills = offers.iter().map(|offer| offer.skill).collect();
    Some(Suggestion { client, skills, output: reply(client, text) })
}

/// Cursor and Copilot CLI also run the hooks in Claude Code's settings. Cursor shows no answer to
/// its model. Copilot CLI has the server and the skills of Claude Code's project, but not its user's.
fn asking_client(hook: &PromptHook, event: &Event) -> Option<PromptClient> {
    if event.is_from_cursor() {
        return None;
    }
    // A plugin has a file of hooks for each client.
    if hook.delivery == Delivery::Publish {
        return Some(hook.client);
    }
    if hook.client != PromptClient::ClaudeCode || PromptClient::Copilot.opened_folder().is_none() {
        return Some(hook.client);
    }
    if hook.scope == Some(Scope::User) { None } else { Some(PromptClient::Copilot) }
}

fn reply(client: PromptClient, text: String) -> String {
    let reply = match client {
        PromptClient::Opencode => return text + "\n",
        PromptClient::Copilot => json!({"additionalContext": text}),
        // Codex drops the text if any other key stands beside these.
        _ => {
            json!({"hookSpecificOutput": {"hookEventName": client.event(), "additionalContext": text}})
        }
    };
    // PowerShell may pass the output through a code page.
    let mut ascii = String::new();
    for unit in reply.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii + "\n"
}
