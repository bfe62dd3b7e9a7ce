//! How a client's model loads one skill.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillbake_catalog::clients::{PLUGIN_SKILLS, plugin_server};
use skillbake_catalog::{Catalog, ToolsMode, tools};

use crate::clients::{self, PromptClient, Scope};
use crate::install::{Delivery, PromptHook, entry_name};

pub enum Loading {
    Call { tool: String, arguments: Value },
    Read(PathBuf),
}

impl Loading {
    /// Nothing, if the client does not have the skill. `folder` is where the client runs.
    pub fn of(
        catalog: &Catalog,
        hook: &PromptHook,
        client: PromptClient,
        folder: &Path,
        skill: &str,
    ) -> Option<Self> {
        match hook.delivery {
            Delivery::Install => {
                let server = entry_name(catalog, hook.name.as_deref(), &hook.role);
                Some(Self::from_server(catalog, hook, client, &server, skill))
            }
            Delivery::Publish => Self::from_plugin(catalog, hook, client, skill),
            Delivery::Sync => Some(Self::native(client, skill, synced_file(hook, folder, skill)?)),
        }
    }

    /// `skill_load` is listed beside the skills' own tools too, and unlike them needs only a name.
    fn from_server(
        catalog: &Catalog,
        hook: &PromptHook,
        client: PromptClient,
        server: &str,
        skill: &str,
    ) -> Self {
        let load = json!({"name": skill});
        let (tool, arguments) = match hook.tools.unwrap_or(catalog.tools_mode()) {
            ToolsMode::Single => (
                tools::SINGLE.name,
                json!({"action": "call_tool", "name": tools::LOAD.name, "arguments": load}),
            ),
            _ => (tools::LOAD.name, load),
        };
        Self::Call { tool: client.tool_name(server, tool), arguments }
    }

    /// Claude Code puts a plugin's name before those of its server and its skills. Copilot CLI takes
    /// that form only for a skill that two plugins have, and then tells its model so.
    fn from_plugin(
        catalog: &Catalog,
        hook: &PromptHook,
        client: PromptClient,
        skill: &str,
    ) -> Option<Self> {
        let (plugin, is_prefixed) = (hook.name.as_deref()?, client == PromptClient::ClaudeCode);
        if !catalog.entries()[catalog.find(skill)?].is_native.get() {
            let server = plugin_server(catalog.str(catalog.root().name), plugin);
            let server = if is_prefixed { format!("plugin_{plugin}_{server}") } else { server };
            return Some(Self::from_server(catalog, hook, client, &server, skill));
        }
        let program = std::env::current_exe().ok()?;
        let file = program.ancestors().nth(2)?.join(PLUGIN_SKILLS).join(skill).join("SKILL.md");
        let name = if is_prefixed { format!("{plugin}:{skill}") } else { skill.into() };
        Some(Self::native(client, &name, file))
    }

    fn native(client: PromptClient, skill: &str, file: PathBuf) -> Self {
        match client.skill_tool() {
            Some((tool, key)) => Self::Call { tool: tool.into(), arguments: json!({key: skill}) },
            None => Self::Read(file),
        }
    }
}

/// The server may have gained the skill since the last `sync`.
fn synced_file(hook: &PromptHook, folder: &Path, skill: &str) -> Option<PathBuf> {
    let client = hook.client.client();
    let scope = client.scope(hook.scope);
    let file = clients::skills_folder(client, scope).ok()?.join(skill).join("SKILL.md");
    // A client may have been started below the project's folder.
    let depth = if scope == Scope::Project { usize::MAX } else { 1 };
    folder.ancestors().take(depth).map(|above| above.join(&file)).find(|file| file.is_file())
}
