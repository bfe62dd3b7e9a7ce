//! The clients that are known, and where each keeps its config.

use std::env;
use std::path::PathBuf;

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
    /// Only with --hook
    Git,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum HookClient {
    ClaudeCode,
    Vscode,
    Gemini,
    Codex,
    Git,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Scope {
    User,
    Project,
}

/// How a value is written on the command line.
pub fn spelling(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} has no config for a project; use --scope user")]
    NoProjectConfig(String),
    #[error("git is no MCP client; pass --hook for its pre-commit hook")]
    NotMcp,
    #[error(
        "there is no hook for {0}; there is one for claude-code, vscode, gemini, codex and git"
    )]
    NoHook(String),
    #[error("there is no home folder; set HOME, or use --scope project")]
    NoHome,
}

pub fn scope_of(client: Client, given: Option<Scope>) -> Scope {
    given.unwrap_or(if matches!(client, Client::ClaudeCode | Client::Vscode) {
        Scope::Project
    } else {
        Scope::User
    })
}

impl HookClient {
    /// The folder that the client was opened in, if it tells its hooks.
    pub fn opened_folder(self) -> Option<PathBuf> {
        let name = match self {
            Self::ClaudeCode => "CLAUDE_PROJECT_DIR",
            Self::Gemini => "GEMINI_PROJECT_DIR",
            Self::Vscode | Self::Codex | Self::Git => return None,
        };
        variable(name).filter(|folder| folder.is_absolute())
    }
}

/// The clients' own folders that a variable has moved, each with its usual name.
pub fn own_folders() -> Vec<(PathBuf, &'static str)> {
    let moved = [
        (variable("CLAUDE_CONFIG_DIR"), "~/.claude"),
        (variable("CODEX_HOME"), "~/.codex"),
        (variable("COPILOT_HOME"), "~/.copilot"),
        (variable("GEMINI_CLI_HOME").map(|home| home.join(".gemini")), "~/.gemini"),
    ];
    moved.into_iter().filter_map(|(folder, name)| Some((folder?, name))).collect()
}

pub fn config_file(client: Client, scope: Option<Scope>) -> Result<PathBuf, Error> {
    let file = match (client, scope_of(client, scope)) {
        (Client::ClaudeCode, Scope::Project) => ".mcp.json".into(),
        (Client::ClaudeCode, Scope::User) => {
            variable("CLAUDE_CONFIG_DIR").unwrap_or(home()?).join(".claude.json")
        }
        (Client::ClaudeDesktop, Scope::User) => {
            application_data()?.join("Claude/claude_desktop_config.json")
        }
        (Client::Cursor, scope) => base(scope)?.join(".cursor/mcp.json"),
        (Client::Vscode, Scope::Project) => ".vscode/mcp.json".into(),
        (Client::Vscode, Scope::User) => application_data()?.join("Code/User/mcp.json"),
        (Client::Codex, scope) => codex(scope)?.join("config.toml"),
        (Client::Gemini, scope) => base(scope)?.join(".gemini/settings.json"),
        (Client::Windsurf, Scope::User) => match xdg()?.join("devin") {
            // Windsurf became Devin Desktop.
            renamed if renamed.is_dir() => renamed.join("mcp_config.json"),
            _ => home()?.join(".codeium/windsurf/mcp_config.json"),
        },
        (Client::Zed, Scope::Project) => ".zed/settings.json".into(),
        (Client::Zed, Scope::User) if cfg!(windows) => {
            application_data()?.join("Zed/settings.json")
        }
        (Client::Zed, Scope::User) => xdg()?.join("zed/settings.json"),
        (Client::Opencode, scope) => {
            let folder =
                if scope == Scope::User { xdg()?.join("opencode") } else { PathBuf::new() };
            Some(folder.join("opencode.jsonc"))
                .filter(|file| file.exists())
                .unwrap_or(folder.join("opencode.json"))
        }
        (Client::ClaudeDesktop | Client::Windsurf, Scope::Project) => {
            return Err(Error::NoProjectConfig(spelling(&client)));
        }
        (Client::Git, _) => {
            return Err(Error::NotMcp);
        }
    };
    Ok(file)
}

pub fn hook_file(client: Client, scope: Option<Scope>) -> Result<PathBuf, Error> {
    Ok(match (client, scope_of(client, scope)) {
        (Client::ClaudeCode, Scope::Project) => ".claude/settings.json".into(),
        (Client::ClaudeCode, Scope::User) => {
            variable("CLAUDE_CONFIG_DIR").unwrap_or(home()?.join(".claude")).join("settings.json")
        }
        (Client::Vscode, Scope::Project) => ".github/hooks/skillbake.json".into(),
        (Client::Vscode, Scope::User) => home()?.join(".copilot/hooks/skillbake.json"),
        (Client::Gemini, scope) => base(scope)?.join(".gemini/settings.json"),
        (Client::Codex, scope) => codex(scope)?.join("hooks.json"),
        _ => {
            return Err(Error::NoHook(spelling(&client)));
        }
    })
}

fn base(scope: Scope) -> Result<PathBuf, Error> {
    if scope == Scope::User { home() } else { Ok(PathBuf::new()) }
}

fn codex(scope: Scope) -> Result<PathBuf, Error> {
    match (scope, variable("CODEX_HOME")) {
        (Scope::User, Some(folder)) => Ok(folder),
        _ => Ok(base(scope)?.join(".codex")),
    }
}

fn application_data() -> Result<PathBuf, Error> {
    match variable("APPDATA") {
        Some(folder) if cfg!(windows) => Ok(folder),
        _ if cfg!(target_os = "macos") => Ok(home()?.join("Library/Application Support")),
        _ => xdg(),
    }
}

fn xdg() -> Result<PathBuf, Error> {
    variable("XDG_CONFIG_HOME").map_or_else(|| Ok(home()?.join(".config")), Ok)
}

fn home() -> Result<PathBuf, Error> {
    crate::process::home().ok_or(Error::NoHome)
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
