//! What both a server's `sync` and the compiler's `publish` must know of the clients.

use crate::names;

/// Where Codex looks for a skill's settings.
pub const CODEX_SETTINGS: &str = "agents/openai.yaml";
/// The settings that keep Codex's model from a skill.
pub const CODEX_USER_ONLY: &[u8] = b"policy:\n  allow_implicit_invocation: false\n";
/// What stands before the part for sh, in a line for both shells.
pub const SH_START: &str = "<#`; skillbake_hook() { ";
/// `skillbake eval` sets it for an agent, and the user's own prompt hooks are then silent.
pub const EVAL_VARIABLE: &str = "SKILLBAKE_EVAL";
/// The folder of a plugin that holds its native skills.
pub const PLUGIN_SKILLS: &str = "skills";

/// How much of its native skills a client describes to its model, in characters. It varies with the
/// model's context, so these are for the usual models.
#[derive(Clone, Copy)]
pub struct Listing {
    /// What all skills may take together.
    pub room: usize,
    /// What a skill takes beside its name and description.
    pub overhead: usize,
}

impl Listing {
    /// Claude Code's.
    pub const CLAUDE_CODE: Self = Self { room: 8000, overhead: 5 };
    /// Codex's.
    pub const CODEX: Self = Self { room: 20_000, overhead: 40 };
    /// Copilot CLI's.
    pub const COPILOT: Self = Self { room: 15_000, overhead: 95 };

    /// The room that one skill takes.
    pub fn size(self, name: &str, description: &str) -> usize {
        name.len() + description.chars().count() + self.overhead
    }
}

/// A hook's line for a client that has one key for every system.
///
/// To sh, the part for PowerShell is a comment between backticks, and to PowerShell the part for sh
/// is a comment between `<#` and `#>`. Cursor gives a hook its input by adding to the line: a pipe
/// before it in PowerShell, which `set` takes, and a here-document after it in sh, which the
/// function takes.
pub fn for_both_shells(sh: &str, powershell: &str) -> String {
    format!(
        "set hookInput -Description `#; {powershell}; {SH_START}{sh}; }}; skillbake_hook \\#>&1"
    )
}

/// The name of a published plugin's server. Codex and Copilot CLI have one set of names for the
/// servers of all plugins.
pub fn plugin_server(library: &str, plugin: &str) -> String {
    let library = names::canonical(library).to_lowercase();
    if library == plugin { library } else { format!("{library}-{plugin}") }
}

/// The MCP endpoint that the address of a team's host means, if a client's config may hold it.
pub fn host_url(address: &str) -> Option<String> {
    let rest = address.strip_prefix("https://").or(address.strip_prefix("http://"))?;
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    // A credential could stand before `@` or after `?`, and clients expand `$` and `{`.
    if host.is_empty() || address.contains(|c: char| c.is_whitespace() || "@?#${".contains(c)) {
        return None;
    }
    let url = address.trim_end_matches('/');
    Some(if path.is_empty() { format!("{url}/mcp") } else { url.into() })
}

/// Whether what is sent to an endpoint crosses a network unencrypted.
pub fn is_in_the_clear(url: &str) -> bool {
    let Some(rest) = url.strip_prefix("http://") else { return false };
    let is_host =
        |host: &&str| rest.strip_prefix(*host).is_some_and(|after| after.starts_with([':', '/']));
    !["localhost", "127.0.0.1", "[::1]"].iter().any(is_host)
}
