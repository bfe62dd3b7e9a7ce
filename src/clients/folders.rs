//! Where each client keeps its config, its hooks and its native skills.

use std::env;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::client::{Client, HookClient, Scope, spelling};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} has no config for a project; use --scope user")]
    NoProjectConfig(String),
    #[error("git is no MCP client; pass --hook for its pre-commit hook")]
    NotMcp,
    #[error(
        "there is no hook for {0}; there is one for claude-code, vscode, copilot, gemini, codex, cursor, windsurf, opencode and git"
    )]
    NoHook(String),
    #[error("{0} reads no folder of skills; `install` connects a client to this server")]
    NoSkillsFolder(String),
    #[error("there is no home folder; set HOME, or use --scope project")]
    NoHome,
}

/// The clients' folders in the home folder that a variable moves: the usual name, the variable,
/// and what is joined to its value.
const MOVABLE: [(Client, &str, &str, &str); 4] = [
    (Client::ClaudeCode, "~/.claude", "CLAUDE_CONFIG_DIR", ""),
    (Client::Codex, "~/.codex", "CODEX_HOME", ""),
    (Client::Copilot, "~/.copilot", "COPILOT_HOME", ""),
    (Client::Gemini, "~/.gemini", "GEMINI_CLI_HOME", ".gemini"),
];

const DEVIN_HOOKS: &str = ".devin/hooks.json";

impl HookClient {
    /// The folder that the client was opened in, if it tells its hooks.
    pub fn opened_folder(self) -> Option<PathBuf> {
        let name = match self {
            Self::ClaudeCode => "CLAUDE_PROJECT_DIR",
            Self::Gemini => "GEMINI_PROJECT_DIR",
            Self::Vscode => "COPILOT_PROJECT_DIR",
            Self::Cursor => "CURSOR_PROJECT_DIR",
            Self::Codex | Self::Git | Self::Windsurf | Self::Opencode => return None,
        };
        variable(name).filter(|folder| folder.is_absolute())
    }
}

pub fn config_file(client: Client, scope: Scope) -> Result<PathBuf, Error> {
    let folder = || folder(client, scope);
    Ok(match (client, scope) {
        (Client::ClaudeCode, Scope::Project) => ".mcp.json".into(),
        (Client::ClaudeCode, Scope::User) => {
            moved(client).map_or_else(home, Ok)?.join(".claude.json")
        }
        (Client::ClaudeDesktop | Client::Windsurf, Scope::Project) => {
            return Err(Error::NoProjectConfig(spelling(&client)));
        }
        (Client::ClaudeDesktop, Scope::User) => desktop_config(folder()?),
        (Client::Cursor | Client::Vscode, _) | (Client::Copilot, Scope::Project) => {
            folder()?.join("mcp.json")
        }
        (Client::Copilot, Scope::User) => folder()?.join("mcp-config.json"),
        (Client::Codex, _) => folder()?.join("config.toml"),
        (Client::Gemini | Client::Zed, _) => folder()?.join("settings.json"),
        (Client::Windsurf, Scope::User) => {
            // Windsurf became Devin Desktop.
            let renamed = if cfg!(windows) { application_data()? } else { xdg()? }.join("devin");
            if renamed.is_dir() { renamed } else { folder()? }.join("mcp_config.json")
        }
        (Client::Opencode, _) => {
            let folder = if scope == Scope::User { folder()? } else { PathBuf::new() };
            let with_comments = folder.join("opencode.jsonc");
            if with_comments.exists() { with_comments } else { folder.join("opencode.json") }
        }
        (Client::Git, _) => return Err(Error::NotMcp),
    })
}

pub fn hook_file(client: Client, scope: Scope) -> Result<PathBuf, Error> {
    Ok(match client {
        Client::ClaudeCode | Client::Gemini => folder(client, scope)?.join("settings.json"),
        Client::Vscode | Client::Copilot => {
            folder(Client::Copilot, scope)?.join("hooks").join("skillbake.json")
        }
        // Windsurf became Devin Desktop, which prefers this file where there is one.
        Client::Windsurf if scope == Scope::Project && Path::new(DEVIN_HOOKS).exists() => {
            DEVIN_HOOKS.into()
        }
        Client::Codex | Client::Cursor | Client::Windsurf => {
            folder(client, scope)?.join("hooks.json")
        }
        _ => return Err(Error::NoHook(spelling(&client))),
    })
}

pub fn opencode_plugins(scope: Scope) -> Result<PathBuf, Error> {
    Ok(folder(Client::Opencode, scope)?.join("plugins"))
}

pub fn skills_folder(client: Client, scope: Scope) -> Result<PathBuf, Error> {
    let parent = match (client, scope) {
        (Client::ClaudeDesktop | Client::Git, _) => {
            return Err(Error::NoSkillsFolder(spelling(&client)));
        }
        (Client::Codex | Client::Zed, Scope::Project) => ".agents".into(),
        (Client::Codex | Client::Zed, Scope::User) => home()?.join(".agents"),
        (Client::Vscode, _) => folder(Client::Copilot, scope)?,
        _ => folder(client, scope)?,
    };
    Ok(parent.join("skills"))
}

/// The clients that have the same skills folder as this one, by its name or through a link.
pub fn readers(client: Client, skills: &Path) -> Vec<Client> {
    let project = skills.ancestors().nth(2).unwrap_or(skills);
    let own = resolved(skills);
    let shares = |other: Client| {
        let in_project = skills_folder(other, Scope::Project).map(|folder| project.join(folder));
        let folders = [in_project, skills_folder(other, Scope::User)];
        folders.iter().flatten().any(|folder| resolved(folder) == own)
    };
    let all = Client::value_variants().iter().copied();
    all.filter(|other| *other == client || shares(*other)).collect()
}

/// A path without its links, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let real = path.ancestors().find_map(|existing| {
        Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?))
    });
    real.unwrap_or(path)
}

/// The clients' own folders that a variable has moved, each with its usual name.
pub fn own_folders() -> Vec<(PathBuf, &'static str)> {
    MOVABLE.iter().filter_map(|(client, name, ..)| Some((moved(*client)?, *name))).collect()
}

/// A client's own folder.
fn folder(client: Client, scope: Scope) -> Result<PathBuf, Error> {
    let name = match (client, scope) {
        (Client::ClaudeCode, _) => ".claude",
        (Client::Copilot, Scope::Project) => ".github",
        _ => &format!(".{}", spelling(&client)),
    };
    if scope == Scope::Project {
        return Ok(name.into());
    }
    if let Some(folder) = moved(client) {
        return Ok(folder);
    }
    Ok(match client {
        Client::ClaudeDesktop => application_data()?.join("Claude"),
        Client::Vscode => application_data()?.join("Code").join("User"),
        Client::Windsurf => home()?.join(".codeium").join("windsurf"),
        Client::Zed if cfg!(windows) => application_data()?.join("Zed"),
        Client::Zed => xdg()?.join("zed"),
        Client::Opencode => match variable("OPENCODE_CONFIG_DIR") {
            Some(folder) => folder,
            None => xdg()?.join("opencode"),
        },
        _ => home()?.join(name),
    })
}

/// Claude Desktop's installer for Windows is an MSIX package, which has application data of its
/// own. It sees a file in the usual folder only as long as it has none of that name itself.
fn desktop_config(usual_folder: PathBuf) -> PathBuf {
    const FILE: &str = "claude_desktop_config.json";
    const PACKAGE: &str = "Claude_pzs8sxrjxfjjc";

    let usual = usual_folder.join(FILE);
    let local = if cfg!(windows) { variable("LOCALAPPDATA") } else { None };
    let Some(package) = local.map(|local| local.join("Packages").join(PACKAGE)) else {
        return usual;
    };
    let own = package.join("LocalCache").join("Roaming").join("Claude").join(FILE);
    if own.exists() || (package.is_dir() && !usual.exists()) { own } else { usual }
}

fn moved(client: Client) -> Option<PathBuf> {
    let (.., name, inside) = MOVABLE.iter().find(|(movable, ..)| *movable == client)?;
    Some(variable(name)?.join(inside))
}

fn application_data() -> Result<PathBuf, Error> {
    match variable("APPDATA") {
        Some(folder) if cfg!(windows) => Ok(folder),
        _ if cfg!(windows) => Ok(home()?.join("AppData").join("Roaming")),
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
