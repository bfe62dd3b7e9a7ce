//! The clients by name, and what a user must know of each.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Gemini,
    Windsurf,
    Zed,
    Opencode,
    Copilot,
    /// Only with --hook
    Git,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum HookClient {
    ClaudeCode,
    // Copilot CLI loads the hooks of VS Code, and takes the same answers.
    #[value(alias = "copilot")]
    Vscode,
    Gemini,
    Codex,
    Git,
    Cursor,
    Windsurf,
    Opencode,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Scope {
    User,
    Project,
}

impl Client {
    pub fn scope(self, given: Option<Scope>) -> Scope {
        match (given, self) {
            (Some(scope), _) => scope,
            (None, Self::ClaudeCode | Self::Vscode) => Scope::Project,
            (None, _) => Scope::User,
        }
    }

    /// Its name, and where a person finds the config of its usual scope, on any machine.
    #[cfg(feature = "http")]
    pub fn description(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::ClaudeCode => ("Claude Code", ".mcp.json in your project"),
            Self::ClaudeDesktop => ("Claude Desktop", "its settings, under Connectors"),
            Self::Cursor => ("Cursor", "~/.cursor/mcp.json"),
            Self::Vscode => ("VS Code", ".vscode/mcp.json in your project"),
            Self::Codex => ("Codex", "~/.codex/config.toml"),
            Self::Gemini => ("Gemini CLI", "~/.gemini/settings.json"),
            Self::Windsurf => ("Windsurf", "its mcp_config.json"),
            Self::Zed => ("Zed", "its settings.json"),
            Self::Opencode => ("opencode", "~/.config/opencode/opencode.json"),
            Self::Copilot => ("Copilot CLI", "~/.copilot/mcp-config.json"),
            Self::Git => return None,
        })
    }

    /// What its user must still do before its model can use a new server.
    pub fn trust_step(self, scope: Scope) -> Option<&'static str> {
        Some(match (self, scope) {
            (Self::ClaudeCode, Scope::Project) => {
                "approve the server when it asks whether to use this project's .mcp.json"
            }
            (Self::Codex, Scope::Project) => {
                "trust this project when it asks, or it ignores the project's config"
            }
            (Self::Gemini, _) => {
                "trust the folder when it asks, or it starts no server. With -p, it lists the tools only if the entry has \"trust\": true"
            }
            (Self::Copilot, _) => {
                "trust the folder when it asks. Start it with --allow-all-mcp-server-instructions, or its model is not told when to use a skill"
            }
            (Self::Vscode, _) => "confirm that you trust the server when it first starts",
            (Self::Cursor, _) => "turn the server on in its MCP settings",
            (Self::Zed, Scope::Project) => "trust this worktree when it asks",
            _ => return None,
        })
    }

    /// How its user signs in at the host of this name.
    pub fn sign_in_step(self, server: &str) -> String {
        match self {
            Self::ClaudeCode | Self::Copilot => format!("type /mcp in it, and choose {server}"),
            Self::Codex => format!("run `codex mcp login {server}`"),
            Self::Gemini => format!("type `/mcp auth {server}` in it"),
            Self::Opencode => format!("run `opencode mcp auth {server}`"),
            _ => "let it open your browser when it first connects".into(),
        }
    }

    /// Whether it keeps its model from a native skill that is for the user alone.
    pub fn knows_user_only_skills(self) -> bool {
        !matches!(self, Self::Gemini | Self::Opencode | Self::Windsurf)
    }
}

impl HookClient {
    pub fn client(self) -> Client {
        match self {
            Self::ClaudeCode => Client::ClaudeCode,
            Self::Vscode => Client::Vscode,
            Self::Gemini => Client::Gemini,
            Self::Codex => Client::Codex,
            Self::Git => Client::Git,
            Self::Cursor => Client::Cursor,
            Self::Windsurf => Client::Windsurf,
            Self::Opencode => Client::Opencode,
        }
    }
}

/// How a value is written on the command line.
pub fn spelling(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}
