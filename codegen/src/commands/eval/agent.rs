//! How each agent is started: headless, with its own permissions, and with no skill and no MCP
//! server but the one under test. All of that is said in options, or in the run's own folder.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use clap::ValueEnum;
use serde_json::{Map, Value, json};
use skillbake_catalog::clients::EVAL_VARIABLE;
use skillbake_files::digest::Digest;
use skillbake_files::{disk, scratch, untrusted};

use super::error::Error;
use super::process::{self, Ran};

/// What the agent calls the server under test.
pub const SERVER: &str = "skill-library";
const SERVER_VARIABLE: &str = "SKILLBAKE_SERVER";
const LISTING_LIMIT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
    Opencode,
}

pub struct Agent {
    /// Nothing, for `--command`.
    pub client: Option<Client>,
    program: PathBuf,
    options: Vec<OsString>,
    /// The user's MCP servers, for a client that turns them off only by name.
    own_servers: Vec<String>,
}

/// One start of the agent.
pub struct Task<'t> {
    pub prompt: &'t str,
    pub folder: &'t Path,
    pub server: Option<&'t Path>,
    /// Whether it may write files in its folder unasked.
    pub may_edit: bool,
    pub limit: Duration,
}

impl Agent {
    pub fn of_client(client: Client, options: Vec<OsString>) -> Result<Self, Error> {
        let name = if client == Client::ClaudeCode { "claude".into() } else { spelling(client) };
        let options = options.into_iter().map(from_anywhere).collect();
        Ok(Self { client: Some(client), program: locate(&name)?, options, own_servers: Vec::new() })
    }

    /// `line` is a program's path, or its name with its arguments.
    pub fn of_command(line: &str, more: Vec<OsString>) -> Result<Self, Error> {
        let words = if Path::new(line).is_file() { None } else { shlex::split(line) };
        let words = words.unwrap_or(vec![line.into()]);
        let program = locate(words.first().map_or("", String::as_str))?;
        let options = words.iter().skip(1).map(OsString::from).chain(more).map(from_anywhere);
        Ok(Self { client: None, program, options: options.collect(), own_servers: Vec::new() })
    }

    pub fn name(&self) -> String {
        self.client.map_or("command".into(), spelling)
    }

    /// It changes with the options, and with a program of the user's own.
    pub fn digest(&self) -> String {
        let mut words = Vec::from_iter(self.options.iter().map(Path::new));
        if self.client.is_none() {
            words.push(&self.program);
        }
        let identify = |word: &Path| match disk::read(word) {
            Ok(content) if word.is_absolute() => Digest::of(&content).hex(),
            _ => word.to_string_lossy().into(),
        };
        Digest::of_json(&(self.name(), Vec::from_iter(words.into_iter().map(identify)))).to_string()
    }

    /// Asks the client which servers its user has.
    pub fn learn_own_servers(&mut self) -> Result<(), Error> {
        let (words, key): (&[&str], _) = match self.client {
            Some(Client::Codex) => (&["mcp", "list", "--json", "--disable", "plugins"], None),
            Some(Client::Copilot) => (&["mcp", "list", "--json"], Some("mcpServers")),
            Some(Client::Opencode) => (&["debug", "config"], Some("mcp")),
            _ => return Ok(()),
        };
        let folder = scratch::Folder::temporary().map_err(Error::Scratch)?;
        let failed = |cause: String| Error::NoServerList(self.name(), cause);
        let ran = process::run(self.command_in(folder.path()).args(words), "", LISTING_LIMIT)?;
        let listed = ran.output.map_err(|cause| failed(format!("it {cause}")))?;
        let listed: Value =
            serde_json::from_str(&listed).map_err(|_| failed("it printed no JSON".into()))?;
        self.own_servers = match key.map_or(&listed, |key| &listed[key]) {
            Value::Object(servers) => servers.keys().cloned().collect(),
            Value::Array(servers) => {
                servers.iter().filter_map(|it| Some(it["name"].as_str()?.into())).collect()
            }
            _ => Vec::new(),
        };
        Ok(())
    }

    pub fn run(&self, task: &Task<'_>) -> Result<Ran, Error> {
        let mut command = self.command_in(task.folder);
        match self.client {
            None => drop(command.envs(task.server.map(|path| (SERVER_VARIABLE, path)))),
            Some(Client::ClaudeCode) => claude_code(&mut command, task),
            Some(Client::Codex) => codex(&mut command, task, &self.own_servers),
            Some(Client::Gemini) => gemini(&mut command, task)?,
            Some(Client::Copilot) => copilot(&mut command, task, &self.own_servers),
            Some(Client::Opencode) => opencode(&mut command, task, &self.own_servers)?,
        }
        Ok(process::run(command.args(&self.options), task.prompt, task.limit)?)
    }

    fn command_in(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.program);
        // opencode takes its folder from `PWD`.
        command.current_dir(folder).env("PWD", folder);
        command.env(EVAL_VARIABLE, "1").env_remove(SERVER_VARIABLE);
        command
    }
}

pub fn spelling(client: Client) -> String {
    client.to_possible_value().expect("no client is skipped").get_name().into()
}

fn claude_code(command: &mut Command, task: &Task<'_>) {
    command.args([
        "--print",
        "--no-session-persistence",
        "--disable-slash-commands",
        "--strict-mcp-config",
    ]);
    if let Some(server) = task.server {
        let config = json!({"mcpServers": {SERVER: {"command": server.to_string_lossy()}}});
        command.arg(format!("--mcp-config={config}")).arg(format!("--allowedTools=mcp__{SERVER}"));
    }
    if task.may_edit {
        command.arg("--permission-mode=acceptEdits");
    }
}

fn codex(command: &mut Command, task: &Task<'_>, own_servers: &[String]) {
    command.args(["exec", "--ephemeral", "--skip-git-repo-check", "--disable", "plugins"]);
    command.args(["--sandbox", if task.may_edit { "workspace-write" } else { "read-only" }]);
    // A JSON string is a TOML string too.
    let mut servers =
        Vec::from_iter(own_servers.iter().map(|name| format!("{}={{enabled=false}}", json!(name))));
    if let Some(server) = task.server {
        let path = json!(server.to_string_lossy());
        servers.push(format!(
            "{SERVER}={{command={path},required=true,default_tools_approval_mode=\"approve\"}}"
        ));
    }
    command.args(["--config", "skills.include_instructions=false", "--config"]);
    command.arg(format!("mcp_servers={{{}}}", servers.join(",")));
}

fn gemini(command: &mut Command, task: &Task<'_>) -> Result<(), Error> {
    // With `--skip-trust`, it would not read the folder's settings.
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true").args(["--extensions=none", "--prompt="]);
    command.arg(format!("--allowed-mcp-server-names={SERVER}"));
    if task.may_edit {
        command.arg("--approval-mode=auto_edit");
    }
    let mut settings = json!({"skills": {"enabled": false}});
    if let Some(server) = task.server {
        settings["mcpServers"] =
            json!({SERVER: {"command": server.to_string_lossy(), "trust": true}});
    }
    write_settings(task, ".gemini/settings.json", &settings)
}

fn copilot(command: &mut Command, task: &Task<'_>, own_servers: &[String]) {
    command.args(["--silent", "--no-ask-user", "--disable-builtin-mcps", "--excluded-tools=skill"]);
    command.args(own_servers.iter().map(|name| format!("--disable-mcp-server={name}")));
    if let Some(server) = task.server {
        let config =
            json!({"mcpServers": {SERVER: {"command": server.to_string_lossy(), "args": []}}});
        command
            .arg(format!("--additional-mcp-config={config}"))
            .arg(format!("--allow-tool={SERVER}"));
        command.arg("--allow-all-mcp-server-instructions");
    }
    if task.may_edit {
        command.arg("--allow-tool=write");
    }
}

fn opencode(command: &mut Command, task: &Task<'_>, own_servers: &[String]) -> Result<(), Error> {
    command.arg("run");
    let mut servers =
        Map::from_iter(own_servers.iter().map(|name| (name.clone(), json!({"enabled": false}))));
    if let Some(server) = task.server {
        servers
            .insert(SERVER.into(), json!({"type": "local", "command": [server.to_string_lossy()]}));
    }
    write_settings(task, "opencode.json", &json!({"mcp": servers, "permission": {"skill": "deny"}}))
}

/// An argument that names a file must still name it in the case's folder.
fn from_anywhere(word: OsString) -> OsString {
    match std::path::absolute(&word) {
        Ok(path) if path.is_file() => path.into(),
        _ => word,
    }
}

fn write_settings(task: &Task<'_>, path: &str, settings: &Value) -> Result<(), Error> {
    untrusted::create(&task.folder.join(path), settings.to_string().as_bytes(), false)
        .map_err(Error::Scratch)
}

/// On Windows, npm installs a command as `NAME.cmd`, which the system does not look for.
fn locate(name: &str) -> Result<PathBuf, Error> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };
    let mut folders = Vec::new();
    if !name.contains(std::path::is_separator) {
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    }
    if folders.is_empty() || Path::new(name).extension().is_some() {
        folders.push(".".into());
    }
    let mut places = folders
        .iter()
        .flat_map(|folder| endings.iter().map(move |it| folder.join(format!("{name}{it}"))));
    let found = places.find(|path| path.is_file()).and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| Error::NoProgram(name.into()))
}
