//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use skillbake_catalog::ToolsMode;
use skillbake_catalog::oauth::ClientId;
use skillbake_exit::ExitStatus;
use skillbake_text::help;

use crate::call::view::View;
use crate::clients::{Client, HookClient, PromptClient, Scope};
use crate::install::{Delivery, PromptHook, USUAL_VARIABLE};
use crate::process::log;

pub const JOBS: [help::Job; 5] = [
    ("Look inside", &["list", "search", "call", "extract"]),
    ("Gate", &["verify", "scan", "hook"]),
    ("Ship", &["install", "sync", "serve", "token", "export"]),
    ("Suggest", &["suggest"]),
    ("Measure", &["audit"]),
];

/// An MCP server with a skill library compiled into it. With no command, it serves on stdio.
#[derive(Default, Parser)]
#[command(subcommand_help_heading = help::ALL_COMMANDS, after_help = ExitStatus::HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub settings: Settings,
    /// Print the library's name, version and digest
    #[arg(short = 'V', long)]
    pub version: bool,
}

#[derive(Default, Args)]
#[command(next_help_heading = "Server options")]
pub struct Settings {
    /// Which tools are listed [default: the library's setting]
    #[arg(long, global = true, value_name = "MODE", value_parser = modes())]
    pub tools: Option<ToolsMode>,
    /// Serve only this agent, its skills and their dependencies
    #[arg(long, global = true, value_name = "NAME")]
    pub agent: Option<String>,
    /// Serve only this team's skills; may be repeated
    #[arg(long = "team", global = true, value_name = "NAME")]
    pub teams: Vec<String>,
    /// Append a record of every call to DIR/logs/tool-calls.log
    #[arg(long, global = true, value_name = "DIR")]
    pub audit: Option<PathBuf>,
    /// Keep the agent's goals in this folder, and not only in memory
    #[arg(long, global = true, value_name = "DIR")]
    pub state: Option<PathBuf>,
    /// The project that the policy's paths start at [default: the working folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Log to standard error [default: SKILLBAKE_LOG, or warn]
    #[arg(long, global = true, value_name = "LEVEL")]
    pub log: Option<log::Level>,
    /// The log's format [default: SKILLBAKE_LOG_FORMAT, or text]
    #[arg(long, global = true, value_name = "FORMAT")]
    pub log_format: Option<log::Format>,
}

impl Settings {
    /// A client's prompt hook, with those of the options that mean something to it.
    pub fn prompt_hook(&self, view: View, client: PromptClient) -> PromptHook {
        PromptHook {
            role: view.role(),
            tools: self.tools,
            audit: self.audit.clone(),
            ..PromptHook::bare(client)
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// List the tools and the skills
    List {
        /// Print the result of tools/list
        #[arg(long)]
        json: bool,
    },
    /// Search the skills
    Search(Search),
    /// Call a tool, and print what a model would get
    Call {
        /// The tool or skill
        tool: String,
        /// Its arguments, or `-` to read them from standard input
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
        /// Print the whole result of tools/call
        #[arg(long)]
        json: bool,
    },
    /// Find secrets in files, folders or standard input
    Scan {
        /// What to scan; none, or `-`, is standard input
        #[arg(value_name = "FILE")]
        paths: Vec<PathBuf>,
        /// Print a JSON object a finding
        #[arg(long)]
        json: bool,
    },
    /// Write a skill's files to DIR/SKILL, and those of its dependencies beside them
    Extract {
        /// The skill
        skill: String,
        /// The folder to write into
        dir: PathBuf,
        /// Overwrite files that differ
        #[arg(long)]
        force: bool,
    },
    /// Write the whole library as a share bundle, for `skillbake import`
    Export {
        /// The file to write, or `-` for standard output
        #[arg(short, long, value_name = "FILE", required_unless_present = "code")]
        output: Option<PathBuf>,
        /// Give it as one line of text
        #[arg(long)]
        code: bool,
        /// Overwrite a file that differs
        #[arg(long)]
        force: bool,
    },
    /// Recompute every digest of the content
    Verify {
        /// Also compare it with this approved lock file
        #[arg(long, value_name = "FILE")]
        lock: Option<PathBuf>,
    },
    /// Register this executable, with the server options given here, in a client's config
    Install(Install),
    /// Write the skills into a client's own skills folder, and keep them up to date there
    Sync(SyncSkills),
    /// Judge a coding agent's tool call, from standard input, or what git has staged
    Hook {
        /// Who calls the hook
        client: HookClient,
    },
    /// Name the skills that fit the prompt in a client's event, from standard input; it always exits with 0
    Suggest(Suggest),
    /// Check or sum up an audit log
    #[command(subcommand)]
    Audit(Audit),
    /// Serve on stdio or, if built with --http, on a network address
    Serve(Serve),
    /// Make a token for the HTTP host, limited to --team or --agent if given; or list or revoke them
    Token(Token),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Search {
    /// Keywords, or a task in a sentence; none lists the categories
    pub query: Vec<String>,
    /// Only skills with this tag
    #[arg(long)]
    pub tag: Option<String>,
    /// Only skills of this category
    #[arg(long)]
    pub category: Option<String>,
    /// The most hits to show [default: 5]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// Find the literal words in the skills' files
    #[arg(long)]
    pub in_files: bool,
}

#[derive(Args)]
pub struct Install {
    /// The client
    pub client: Client,
    /// Whose config to edit [default: project for claude-code and vscode, else user]
    #[arg(long)]
    pub scope: Option<Scope>,
    /// The name to register it under [default: the server's, then its teams' and agent's]
    #[arg(long)]
    pub name: Option<String>,
    /// Register the policy's hook too (claude-code, vscode, copilot, gemini, codex, git, cursor, windsurf, opencode)
    #[arg(long)]
    pub hook: bool,
    /// Leave out the hook that names the skills that fit each prompt, or take it out
    #[arg(long)]
    pub no_suggest: bool,
    /// Register a team's HTTP host, in place of this executable
    #[arg(long)]
    pub url: Option<String>,
    /// The variable from which the client takes the host's token
    #[arg(long, value_name = "NAME", requires = "url", default_value = USUAL_VARIABLE)]
    pub token_env: String,
    /// The host asks for no token, or its issuer lets clients register themselves
    #[arg(long, requires = "url", conflicts_with = "token_env")]
    pub no_token: bool,
    /// Sign in at the host's issuer as this client, in place of sending a token
    #[arg(long, value_name = "ID", requires = "url", conflicts_with_all = ["token_env", "no_token"])]
    pub client_id: Option<ClientId>,
    /// Show the entry and its file, and write nothing
    #[arg(long)]
    pub print: bool,
    /// Take the entry out again
    #[arg(long, conflicts_with = "print")]
    pub remove: bool,
    /// Replace or remove an entry of that name even if it is not a skillbake server's, or serves another library, team or agent
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct SyncSkills {
    /// The client [default: every folder that was synced before]
    pub client: Option<Client>,
    /// Whose skills folder to write [default: project for claude-code and vscode, else user]
    #[arg(long, requires = "client")]
    pub scope: Option<Scope>,
    /// Sync the whole library, and not only the teams or agents that the folder was synced for
    #[arg(long, requires = "client")]
    pub all: bool,
    /// Keeps this library's files apart from another's of the same name [default: the server's]
    #[arg(long)]
    pub name: Option<String>,
    /// Leave out the hook that names the skills that fit each prompt, or take it out
    #[arg(long, requires = "client")]
    pub no_suggest: bool,
    /// Write nothing, and exit with 1 if the folder differs from the library
    #[arg(long, conflicts_with_all = ["remove", "force"])]
    pub check: bool,
    /// Take out the synced skills; those also synced for a team or an agent may need its --team or --agent
    #[arg(long, requires = "client")]
    pub remove: bool,
    /// Overwrite or remove a file that was edited since `sync` wrote it, and allow most of the synced skills to be removed
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Suggest {
    /// Who calls the hook
    pub client: PromptClient,
    /// The command that brought the skills to the client [default: install]
    #[arg(long, value_name = "COMMAND")]
    pub after: Option<Delivery>,
    /// The --scope that it was given
    #[arg(long)]
    pub scope: Option<Scope>,
    /// The --name that it was given, or the name of the published plugin
    #[arg(long)]
    pub name: Option<String>,
}

#[derive(Subcommand)]
pub enum Audit {
    /// Check the hash chain, and print its head
    Verify(AuditLog),
    /// Sum up who used what, in metrics/execution-metrics.json and reports/compliance-report.html and .md
    Report {
        #[command(flatten)]
        log: AuditLog,
        /// The folder to write into [default: the first DIR, or that file's folder]
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
        /// Replace those files even if they are not earlier reports
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct AuditLog {
    /// The folders that were given to --audit, or files in which a collector has gathered their lines
    #[arg(value_name = "DIR", required = true)]
    pub dirs: Vec<PathBuf>,
    /// A head that you kept from an earlier run, which the chain must pass through
    #[arg(long, value_name = "HASH")]
    pub head: Option<String>,
    /// Accept that the oldest files were removed
    #[arg(long)]
    pub pruned: bool,
}

#[derive(Args)]
pub struct Token {
    /// Its holder, as the audit log will name them
    #[arg(required_unless_present = "list")]
    pub name: Option<String>,
    /// The file that holds the tokens' hashes
    #[arg(long, value_name = "FILE")]
    pub tokens: PathBuf,
    /// When it stops working: a length such as 30d, a day, or a time
    #[arg(long, value_name = "WHEN", conflicts_with = "revoke")]
    pub expires: Option<String>,
    /// Remove the token of that name
    #[arg(long)]
    pub revoke: bool,
    /// Show each token's name, scope and expiry
    #[arg(long, conflicts_with_all = ["name", "expires", "revoke"])]
    pub list: bool,
}

#[derive(Default, Args)]
pub struct Serve {
    /// The address to listen on: HOST:PORT, or a port on loopback
    #[arg(long, value_name = "ADDR")]
    pub http: Option<String>,
    /// Admit the holders of these tokens; any address but loopback needs it, or --issuer
    #[arg(long, value_name = "FILE", requires = "http")]
    pub tokens: Option<PathBuf>,
    /// A DNS name that clients reach it by; may be repeated
    #[arg(long, value_name = "NAME", requires = "http")]
    pub allow_host: Vec<String>,
    /// The address that clients reach it at behind a proxy, for the links that it hands out
    #[arg(long, value_name = "URL", requires = "http")]
    pub public_url: Option<String>,
    /// The most connections at once [default: 1000]
    #[arg(long, value_name = "N", requires = "http", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub max_connections: Option<u32>,
    #[command(flatten)]
    pub sign_in: SignIn,
}

#[derive(Default, Args)]
#[command(next_help_heading = "Sign-in")]
pub struct SignIn {
    /// Admit the people who sign in at this OpenID or OAuth issuer
    #[arg(long, value_name = "URL", requires_all = ["http", "audience"])]
    pub issuer: Option<String>,
    /// What this host's tokens have in `aud`: its address with /mcp, or an application's id
    #[arg(long, value_name = "VALUE", requires = "issuer")]
    pub audience: Option<String>,
    /// Take the issuer's keys from this file, and connect to nothing
    #[arg(long, value_name = "FILE", requires = "issuer")]
    pub jwks: Option<PathBuf>,
    /// The claim that lists a person's groups, such as realm_access.roles [default: groups]
    #[arg(long, value_name = "NAME", requires = "issuer")]
    pub groups_claim: Option<String>,
    /// A scope that clients ask for, and that a token must have; may be repeated
    #[arg(long, value_name = "SCOPE", requires = "issuer")]
    pub require_scope: Vec<String>,
    /// The client that the web page signs in as, and writes into its configs
    #[arg(long, value_name = "ID", requires = "issuer")]
    pub client_id: Option<ClientId>,
    /// A file of 32 or more random bytes, by which copies of the host accept each other's download links
    #[arg(long, value_name = "FILE", requires = "issuer")]
    pub signing_key: Option<PathBuf>,
}

fn modes() -> impl TypedValueParser<Value = ToolsMode> {
    PossibleValuesParser::new(ToolsMode::ALL.map(ToolsMode::name))
        .map(|name| ToolsMode::named(&name).unwrap_or_default())
}
