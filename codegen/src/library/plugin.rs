//! A plugin, and what a skill has from the one that it lies in.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::content::Content;

pub const FOLDER: &str = ".claude-plugin";
pub const MANIFEST: &str = ".claude-plugin/plugin.json";
/// Other kinds of program have a file of this name too.
pub const NEUTRAL_MANIFEST: &str = "plugin.json";
pub const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
/// What `publish` leaves beside its marketplace.
pub const PUBLISH_RECORD: &str = ".claude-plugin/skillbake-published.json";
/// Holds the skills of a plugin of `publish` that are not native, for `add` and for reviewers. No
/// client looks there.
pub const SERVED_SKILLS: &str = "served";

/// How one client lays a plugin out.
pub struct Form {
    pub manifest: &'static str,
    pub marketplace: Option<&'static str>,
    /// Whether `commands/` and `agents/` belong to the plugin.
    pub has_commands: bool,
    /// Whether the manifest's `skills` come beside those in `skills/`, and not in their place.
    pub adds_skills: bool,
}

/// Claude Code's, that of Agent Plugins, Codex's and Cursor's. Where a folder has several, the
/// first decides, since the others tend to name copies.
pub static FORMS: [Form; 4] = [
    Form {
        manifest: MANIFEST,
        marketplace: Some(MARKETPLACE),
        has_commands: true,
        adds_skills: true,
    },
    Form { manifest: NEUTRAL_MANIFEST, marketplace: None, has_commands: false, adds_skills: true },
    Form {
        manifest: ".codex-plugin/plugin.json",
        marketplace: Some(".agents/plugins/marketplace.json"),
        has_commands: false,
        adds_skills: false,
    },
    Form {
        manifest: ".cursor-plugin/plugin.json",
        marketplace: Some(".cursor-plugin/marketplace.json"),
        has_commands: true,
        adds_skills: false,
    },
];

/// What a plugin may have and a server never runs: its key, its usual files, and what it is.
pub const NEVER_RUN: [(&str, &str, &str); 9] = [
    ("bin", "bin/*", "`bin/` programs"),
    ("hooks", HOOKS, "hooks"),
    ("mcpServers", MCP_SERVERS, "MCP servers"),
    ("lspServers", LANGUAGE_SERVERS, "language servers"),
    ("monitors", "monitors/monitors.json", "monitors"),
    ("workflows", "workflows/*.js", "workflows"),
    ("outputStyles", "output-styles/*.md", "output styles"),
    ("themes", "themes/*.json", "themes"),
    ("settings", "settings.json", "settings"),
];
/// The files that no skill gets by naming them, since a server's credentials may stand there.
pub const NEVER_SHARED: [&str; 3] = [HOOKS, MCP_SERVERS, LANGUAGE_SERVERS];

const HOOKS: &str = "hooks/hooks.json";
const MCP_SERVERS: &str = ".mcp.json";
const LANGUAGE_SERVERS: &str = ".lsp.json";

#[derive(Default)]
pub struct Plugin {
    pub name: String,
    pub layer: usize,
    /// Its folder in the layer. The other paths start there too.
    pub root: String,
    pub version: Option<String>,
    pub license: Option<String>,
    pub author: Option<String>,
    /// The folders of its skills, if it has only those. Otherwise it has all below its root.
    pub only_skills: Option<Vec<String>>,
    /// Files, or folders of files.
    pub commands: Vec<String>,
    pub agents: Vec<String>,
    /// The keys of what it has and a server never runs, such as `hooks`.
    pub left_out: Vec<&'static str>,
}

/// A marketplace's entry for a plugin that lies elsewhere.
#[derive(Clone)]
pub struct Remote {
    pub name: String,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `add` reads it"))]
    pub entry: Map<String, Value>,
}

/// What a skill, a command or an agent has from around its own files.
#[derive(Default)]
pub struct Surroundings {
    /// Several plugins may list one skill.
    pub plugins: Vec<Arc<Plugin>>,
    /// Whether it is a plugin's command or agent, which is one file and no folder.
    pub is_one_file: bool,
    /// The references that would lead nowhere in a copy of the skill's folder.
    pub redirects: Vec<Redirect>,
    /// The references that lead to nothing that can be served.
    pub dead_ends: Vec<(Arc<Content>, Range<usize>)>,
    /// The nearest licence file above it, if it has none of its own.
    pub licence_file: Option<Arc<Content>>,
}

pub struct Redirect {
    /// The path in the skill of the file that has the reference.
    pub file: String,
    pub span: Range<usize>,
    /// The path in the layer that it means.
    pub target: String,
    /// Whether it starts with a variable, and so means the same in any file.
    pub has_variable: bool,
}

impl Plugin {
    /// What the lock file says of it.
    pub fn facts(&self) -> Value {
        let facts = [
            ("name", json!(self.name)),
            ("version", json!(self.version)),
            ("license", json!(self.license)),
            ("author", json!(self.author)),
            ("left_out", json!(self.left_out)),
        ];
        facts.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([])).collect()
    }
}

/// Where a text first has a `${user_config.KEY}`, whose value Claude Code asks a plugin's user for.
pub fn first_user_setting(text: &str) -> Option<Range<usize>> {
    let opening = "${user_config.";
    memchr::memmem::find_iter(text.as_bytes(), opening).find_map(|start| {
        let rest = &text[start + opening.len()..];
        let key_length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
        let is_whole = key_length > 0 && rest[key_length..].starts_with('}');
        is_whole.then_some(start..start + opening.len() + key_length + 1)
    })
}
