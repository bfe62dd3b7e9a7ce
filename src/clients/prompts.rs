//! The clients that have a prompt hook, and how the model of each comes by a skill.

use std::path::PathBuf;

use clap::ValueEnum;
use skillbake_catalog::clients::Listing;

use super::client::{Client, HookClient};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PromptClient {
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
    Opencode,
}

impl PromptClient {
    pub fn of(client: Client) -> Option<Self> {
        Self::value_variants().iter().copied().find(|it| it.client() == client)
    }

    pub fn client(self) -> Client {
        match self {
            Self::ClaudeCode => Client::ClaudeCode,
            Self::Codex => Client::Codex,
            Self::Gemini => Client::Gemini,
            Self::Copilot => Client::Copilot,
            Self::Opencode => Client::Opencode,
        }
    }

    /// The event of a prompt. opencode has a plugin in place of a file of hooks.
    pub fn event(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::Codex | Self::Copilot => "UserPromptSubmit",
            Self::Gemini => "BeforeAgent",
            Self::Opencode => "chat.message",
        }
    }

    /// The events before a native skill is loaded, each with the pattern of its tool's name.
    pub fn load_events(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::ClaudeCode => &[("PreToolUse", "Skill"), ("UserPromptExpansion", "*")],
            Self::Codex => &[("PreToolUse", "Bash")],
            Self::Gemini => &[("BeforeTool", "activate_skill")],
            Self::Copilot => &[("PreToolUse", "skill")],
            Self::Opencode => &[],
        }
    }

    pub fn hook_client(self) -> HookClient {
        match self {
            Self::ClaudeCode => HookClient::ClaudeCode,
            Self::Codex => HookClient::Codex,
            Self::Gemini => HookClient::Gemini,
            Self::Copilot => HookClient::Vscode,
            Self::Opencode => HookClient::Opencode,
        }
    }

    /// The folder that the client was opened in, if it tells its hooks.
    pub fn opened_folder(self) -> Option<PathBuf> {
        self.hook_client().opened_folder()
    }

    /// What its model calls a server's tool.
    pub fn tool_name(self, server: &str, tool: &str) -> String {
        match self {
            Self::ClaudeCode => format!("mcp__{server}__{tool}"),
            Self::Codex => format!("mcp__{}__{tool}", server.replace('-', "_")),
            Self::Gemini => format!("mcp_{server}_{tool}"),
            Self::Copilot => format!("{server}-{tool}"),
            Self::Opencode => format!("{server}_{tool}"),
        }
    }

    /// The tool that loads a skill from the client's own folder, and the argument for its name.
    /// The model of Codex reads the skill's file.
    pub fn skill_tool(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::ClaudeCode => Some(("Skill", "skill")),
            Self::Gemini => Some(("activate_skill", "name")),
            Self::Copilot => Some(("skill", "skill")),
            Self::Opencode => Some(("skill", "name")),
            Self::Codex => None,
        }
    }

    /// Nothing, if it describes every skill.
    pub fn listing(self) -> Option<Listing> {
        match self {
            Self::ClaudeCode => Some(Listing::CLAUDE_CODE),
            Self::Codex => Some(Listing::CODEX),
            Self::Copilot => Some(Listing::COPILOT),
            Self::Gemini | Self::Opencode => None,
        }
    }
}
