//! What a plugin says of itself. Claude Code reads its own files, and Codex and Copilot CLI read
//! those of Agent Plugins 1.0.

use serde_json::{Value, json};
use skillbake_catalog::oauth::ClientId;

use super::address::{Host, Repository};
use super::hooks::{CODEX_FILE, LAUNCHER};
use super::record::File;
use crate::library::plugin::MANIFEST;

/// For an administrator to merge into a client's own file of this name.
pub const MANAGED_SETTINGS: &str = "managed-settings.json";
const NEUTRAL_MANIFEST: &str = "plugin.json";
const SCHEMAS: &str = "https://agent-plugins.org/schemas/1.0.0";

pub struct Identity<'i> {
    pub plugin: &'i str,
    pub library: &'i str,
    pub has_hooks: bool,
}

impl Identity<'_> {
    pub fn manifests(&self, version: &str) -> [File<'static>; 2] {
        let Self { plugin, library, has_hooks } = *self;
        let audience = if plugin == library { String::new() } else { format!(" for {plugin}") };
        let manifest = json!({
            "name": plugin,
            "version": version,
            "description": format!("The approved skills of {library}{audience}"),
            "author": {"name": library},
        });
        let mut neutral = manifest.clone();
        neutral["$schema"] = format!("{SCHEMAS}/plugin.schema.json").into();
        if has_hooks {
            neutral["extensions"] = json!({"com.openai": {"hooks": format!("./{CODEX_FILE}")}});
        }
        [File::json(MANIFEST, &manifest), File::json(NEUTRAL_MANIFEST, &neutral)]
    }
}

/// The configs that start the plugin's own program.
pub fn local_server(name: &str, options: &[&str]) -> [File<'static>; 2] {
    let neutral = json!({
        "type": "stdio",
        "command": format!("./{LAUNCHER}"),
        "args": options,
        // It would otherwise run in the plugin's folder, where an update would lose an audit log.
        "cwd": "${PLUGIN_DATA}",
    });
    let command = format!("${{CLAUDE_PLUGIN_ROOT}}/{LAUNCHER}");
    server(name, &json!({"command": command, "args": options}), &neutral)
}

/// The configs that name a host. Agent Plugins has no way to name a token or a client.
pub fn remote_server(
    name: &str,
    Host(url): &Host,
    client: Option<&ClientId>,
) -> [File<'static>; 2] {
    let mut for_claude = json!({"type": "http", "url": url});
    match client {
        Some(client) => for_claude["oauth"] = client.for_claude_code(),
        None => for_claude["headers"] = json!({"Authorization": "Bearer ${SKILLBAKE_TOKEN:-}"}),
    }
    server(name, &for_claude, &json!({"type": "streamable-http", "url": url}))
}

/// Git must neither change a line ending nor pass a file over, whatever the repository's own rules.
pub fn for_git() -> [File<'static>; 2] {
    [
        File::plain(".gitattributes", b"* -text\n".as_slice()),
        File::plain(".gitignore", b"!*\n".as_slice()),
    ]
}

pub fn managed_settings(
    plugin: &str,
    marketplace: &str,
    repository: Option<&Repository>,
) -> File<'static> {
    let mut settings = json!({"enabledPlugins": {format!("{plugin}@{marketplace}"): true}});
    if let Some(repository) = repository {
        let known = json!({"source": repository.source(), "autoUpdate": true});
        settings["extraKnownMarketplaces"] = json!({marketplace: known});
    }
    File::json(MANAGED_SETTINGS, &settings)
}

fn server(name: &str, for_claude: &Value, neutral: &Value) -> [File<'static>; 2] {
    let schema = format!("{SCHEMAS}/mcp.schema.json");
    [
        File::json(".mcp.json", &json!({"mcpServers": {name: for_claude}})),
        File::json("mcp.json", &json!({"$schema": schema, "mcpServers": {name: neutral}})),
    ]
}
