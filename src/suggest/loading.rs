//! How a client's model loads one skill.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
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
            Delivery::Install => Some(Self::from_server(catalog, hook, client, skill)),
            Delivery::Sync => Some(Self::native(client, skill, synced_file(hook, folder, skill)?)),
        }
    }

    /// `skill_load` is listed beside the skills' own tools too, and unlike them needs only a name.
    fn from_server(
        catalog: &Catalog,
        hook: &PromptHook,
        client: PromptClient,
        skill: &str,
    ) -> Self {
        let server = entry_name(catalog, hook.name.as_deref(), &hook.role);
        let load = json!({"name": skill});
        let (tool, arguments) = match hook.tools.unwrap_or(catalog.tools_mode()) {
            ToolsMode::Single => (
                tools::SINGLE.name,
                json!({"action": "call_tool", "name": tools::LOAD.name, "arguments": load}),
            ),
            _ => (tools::LOAD.name, load),
        };
        Self::Call { tool: client.tool_name(&server, tool), arguments }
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
