//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use skillbake_exit::ExitStatus;
use skillbake_text::help;

use crate::commands::eval::Client;
use crate::commands::publish::{Host, Repository};
use crate::library::selection::Profile;

pub const JOBS: [help::Job; 5] = [
    ("Gather", &["init", "new", "add", "update", "remove", "import"]),
    ("Gate", &["check", "fix", "explain", "diff", "graph", "lock", "withdraw"]),
    ("Ship", &["build", "publish", "dev", "inspect", "template", "vendor"]),
    ("Suggest", &["search", "test"]),
    ("Measure", &["eval"]),
];

/// Compiles a folder of agent skills into one static MCP server.
#[derive(Parser)]
#[command(
    name = "skillbake",
    version,
    subcommand_help_heading = help::ALL_COMMANDS,
    after_help = format!("A built server has commands of its own, such as install, verify and export.\n{}", ExitStatus::HELP)
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check a library against the rules, without building anything
    Check {
        #[command(flatten)]
        gate: Gate,
        /// How to print the report
        #[arg(long, value_enum, default_value = "text")]
        format: ReportFormat,
        /// Show each warning of form in added skills, and not only their number
        #[arg(short, long)]
        verbose: bool,
    },
    /// Ask each skill's trigger questions, and fail where search or the prompt hook gives the wrong skill
    Test {
        #[command(flatten)]
        library: Library,
        /// Ask only this skill's questions, as naming its folder does; may be repeated
        #[arg(long, value_name = "NAME")]
        skill: Vec<String>,
        /// How many of the first hits count as finding a skill
        #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=50))]
        top: u8,
    },
    /// Run each skill's cases in your own agent, with the library and without it
    Eval(Eval),
    /// Try a query with no build, and see whether the prompt hook would speak
    Search(Search),
    /// Check a library, then bake it into a server
    Build(Build),
    /// Write an approved library as a plugin marketplace, with a plugin for each team
    Publish(Publish),
    /// Serve a library on stdio while you edit it, baking it again on every change
    Dev(Dev),
    /// Start a library, or adopt an existing one with the profile that fits it
    Init {
        /// The library's folder [default: skills]
        dir: Option<PathBuf>,
        /// Start from the starter library
        #[arg(long)]
        starter: bool,
    },
    /// Add a skill and its trigger questions, to fill in
    New {
        /// Its name, or CATEGORY/NAME
        name: String,
        /// The library's folder
        #[arg(default_value = "skills")]
        dir: PathBuf,
        /// What it does, and when to use it
        #[arg(long, value_name = "TEXT")]
        description: Option<String>,
    },
    /// Copy skills from another repository into the library
    Add(Add),
    /// Move what `add` copied to its newest commit, and show what it can newly do
    Update(Update),
    /// Undo an `add`
    Remove(Remove),
    /// Keep a skill out of every server from now on, and tell its callers why
    Withdraw(Withdraw),
    /// Show what changed between two versions of a library, with new capabilities first
    Diff(Compare),
    /// Repair frontmatter, and add the headers and tags that the profile asks for
    Fix {
        #[command(flatten)]
        library: Library,
        /// Show the changes, and write nothing
        #[arg(long)]
        diff: bool,
    },
    /// Show a rule's page, or list the rules
    Explain {
        /// The rule's name
        rule: Option<String>,
        /// Show every rule's page
        #[arg(long, conflicts_with = "rule")]
        all: bool,
    },
    /// Write skillbake.lock, which `--locked` then holds the library to
    Lock {
        #[command(flatten)]
        library: Library,
        /// Replace a newer skillbake's lock file, or what a link of that name leads to
        #[arg(long)]
        force: bool,
    },
    /// Print the graph of dependencies, phases and agents
    Graph {
        #[command(flatten)]
        library: Library,
        /// The graph's language
        #[arg(long, value_enum, default_value = "mermaid")]
        format: GraphFormat,
        /// Draw the clusters of skills that are alike instead
        #[arg(long)]
        similar: bool,
    },
    /// List what a server holds, without running it
    Inspect {
        /// The server's executable
        file: PathBuf,
        /// How to print it
        #[arg(long, value_enum, default_value = "text")]
        format: InspectFormat,
    },
    /// Check a share bundle, and unpack it as a library
    Import(Import),
    /// Write the template that `build` uses, for `build --templates` on a machine without Rust
    Template(MakeTemplate),
    /// Gather every crate that `build --offline` needs to compile a template
    Vendor {
        /// The folder to fill
        #[arg(default_value = "vendor")]
        dir: PathBuf,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Library {
    /// The library's folders, highest priority first; the config is the first one's
    #[arg(value_name = "DIR", default_value = "skills")]
    pub dirs: Vec<PathBuf>,
    /// `leeway` asks for headers and tags, `standard` does not [default: the config's, or leeway]
    #[arg(long)]
    pub profile: Option<Profile>,
    /// Leave out the paths that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
}

#[derive(Args)]
pub struct Gate {
    #[command(flatten)]
    pub library: Library,
    /// Fail on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Fail unless the library matches its skillbake.lock
    #[arg(long)]
    pub locked: bool,
}

#[derive(Args)]
pub struct Search {
    /// A few words or a whole prompt, in quotes
    pub query: String,
    #[command(flatten)]
    pub library: Library,
    /// Search only this agent's skills
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// Search only this team's skills; may be repeated
    #[arg(long = "team", value_name = "NAME")]
    pub teams: Vec<String>,
    /// The most hits to show
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub limit: u8,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("agent").required(true))]
pub struct Eval {
    /// A skill's name or folder [default: every skill that has cases]
    #[arg(value_name = "SKILL")]
    pub skills: Vec<String>,
    /// The coding agent to run
    #[arg(long, group = "agent")]
    pub client: Option<Client>,
    /// Any other agent: it reads a prompt, finds the server in SKILLBAKE_SERVER, and prints its answer
    #[arg(long, value_name = "PROGRAM", group = "agent")]
    pub command: Option<String>,
    /// Compare with the library at this git revision, and not with no skills
    #[arg(long, value_name = "REV")]
    pub against: Option<String>,
    /// How often each case is run on each side
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
    pub runs: u8,
    /// The time limit of a run
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: u32,
    /// How to print the report
    #[arg(long, value_enum, default_value = "text")]
    pub format: DiffFormat,
    /// Do not ask before the runs
    #[arg(short, long)]
    pub yes: bool,
    /// Make the runs again that were kept, as after a change of model
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub of: OneLibrary,
    /// `leeway` asks for headers and tags, `standard` does not [default: the config's, or leeway]
    #[arg(long)]
    pub profile: Option<Profile>,
    /// A folder of templates, which is tried before those that came with skillbake
    #[arg(long, value_name = "DIR", env = "SKILLBAKE_TEMPLATES", hide_env_values = true)]
    pub templates: Option<PathBuf>,
    /// Options for the agent, such as `--model NAME`
    #[arg(last = true, value_name = "AGENT OPTIONS")]
    pub agent_options: Vec<std::ffi::OsString>,
}

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    pub gate: Gate,
    /// The executable to write; with several targets, each is FILE-TRIPLE
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub compile: Compile,
    /// A folder of templates, which is tried before those that came with skillbake
    #[arg(long, value_name = "DIR", env = "SKILLBAKE_TEMPLATES", hide_env_values = true)]
    pub templates: Option<PathBuf>,
    /// Write FILE.sha256 and the SBOM FILE.cdx.json too
    #[arg(long)]
    pub dist: bool,
    /// Write FILE.mcpb too, which desktop clients install with a click
    #[arg(long)]
    pub mcpb: bool,
    /// Replace a file even if it is not one that `build` wrote
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Publish {
    #[command(flatten)]
    pub gate: Gate,
    /// The marketplace's folder
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// A platform, as a Rust target; may be repeated [default: each that has a template]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Vec<String>,
    /// A folder of templates, which is tried before those that came with skillbake
    #[arg(long, value_name = "DIR", env = "SKILLBAKE_TEMPLATES", hide_env_values = true)]
    pub templates: Option<PathBuf>,
    /// Name this HTTP host in each plugin, in place of a program
    #[arg(long, conflicts_with = "target")]
    pub url: Option<Host>,
    /// Sign in at the host's issuer as this client, in place of sending a token
    #[arg(long, value_name = "ID", requires = "url")]
    pub client_id: Option<skillbake_catalog::oauth::ClientId>,
    /// Where clients will find the marketplace: OWNER/REPO, a git URL or an absolute path
    #[arg(long, value_name = "ADDRESS")]
    pub repository: Option<Repository>,
    /// Replace a plugin's file even if it is not as `publish` wrote it
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Dev {
    #[command(flatten)]
    pub gate: Gate,
    /// A folder of templates, which is tried before those that came with skillbake
    #[arg(long, value_name = "DIR", env = "SKILLBAKE_TEMPLATES", hide_env_values = true)]
    pub templates: Option<PathBuf>,
    /// Options for the server, such as `--tools search`
    #[arg(last = true, value_name = "SERVER OPTIONS")]
    pub server_options: Vec<std::ffi::OsString>,
}

#[derive(Args)]
pub struct MakeTemplate {
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub compile: Compile,
    /// Include the code that runs a `[search] model`; `--http` always does
    #[arg(long)]
    pub model: bool,
    /// Replace a file even if it is no template
    #[arg(long)]
    pub force: bool,
    /// Take this build of `src/template.rs` as it is. The tests do so, to spare a compilation
    #[arg(long, value_name = "FILE", hide = true, conflicts_with = "target")]
    pub from: Option<PathBuf>,
}

/// Which templates are wanted, and how one that is missing gets compiled.
#[derive(Args, Default)]
pub struct Compile {
    /// Include the HTTP host, for `serve --http`
    #[arg(long)]
    pub http: bool,
    /// The platform, as a Rust target; may be repeated [default: this machine's]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Vec<String>,
    /// Compile a missing template with no network: from `skillbake vendor`, or else cargo's cache
    #[arg(long)]
    pub offline: bool,
    /// The folder that `skillbake vendor` filled [default: ./vendor, or the last one filled here]
    #[arg(long, value_name = "DIR", env = "SKILLBAKE_VENDOR", hide_env_values = true)]
    pub vendor: Option<PathBuf>,
}

#[derive(Args)]
pub struct Import {
    /// A bundle's file, a share code, a file that holds one, or `-` for standard input
    pub bundle: String,
    /// The folder to unpack into [default: the library's name]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Check and list it, and keep nothing
    #[arg(long)]
    pub preview: bool,
    /// Replace the folder if it exists, keeping the old one beside it
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub struct OneLibrary {
    /// The library's folder
    #[arg(long, value_name = "DIR", default_value = "skills")]
    pub library: PathBuf,
}

#[derive(Args)]
pub struct Add {
    /// A git URL, `owner/repo` on GitHub, or a folder
    pub source: String,
    /// Take this skill, or those in this folder, with what they need; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    pub skill: Vec<String>,
    /// Take this plugin; may be repeated
    #[arg(long, value_name = "NAME")]
    pub plugin: Vec<String>,
    /// A branch, a tag or a commit [default: the repository's main branch]
    #[arg(long)]
    pub rev: Option<String>,
    /// What to call the source [default: OWNER-REPO, or the folder's name]
    #[arg(long)]
    pub name: Option<String>,
    /// Show what the source has, and copy nothing
    #[arg(long)]
    pub list: bool,
    /// Show every change and note, and not only what fits a screen
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub into: OneLibrary,
}

#[derive(Args)]
pub struct Update {
    /// A source, or a skill of one [default: every source]
    pub name: Option<String>,
    /// Only say what is behind, and exit with 1 if anything is
    #[arg(long)]
    pub check: bool,
    /// Where both sides changed a file, take the source's and keep yours as FILE.orig; put deleted files back
    #[arg(long, conflicts_with = "check")]
    pub force: bool,
    /// Show every change and note, and not only what fits a screen
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub of: OneLibrary,
}

#[derive(Args)]
pub struct Remove {
    /// A source, or a skill or a plugin that `add` was asked for
    pub name: String,
    /// Remove files that you edited too
    #[arg(long)]
    pub force: bool,
    /// Show every change and note, and not only what fits a screen
    #[arg(short, long)]
    pub verbose: bool,
    #[command(flatten)]
    pub of: OneLibrary,
}

#[derive(Args)]
pub struct Withdraw {
    /// The skill
    pub name: String,
    #[command(flatten)]
    pub library: Library,
    /// Why, in one line, which a call of the skill is answered with
    #[arg(long, value_name = "TEXT", required_unless_present = "undo")]
    pub reason: Option<String>,
    /// Take a withdrawal back
    #[arg(long, conflicts_with = "reason")]
    pub undo: bool,
}

#[derive(Args)]
pub struct Compare {
    /// A folder, a server, a bundle, a lock file, a git revision or REVISION:PATH
    pub old: String,
    /// Any of those too
    pub new: String,
    /// The folder that a revision means [default: the other side, if it is a folder, or skills]
    #[arg(long, value_name = "DIR")]
    pub library: Option<PathBuf>,
    /// How to print it
    #[arg(long, value_enum, default_value = "text")]
    pub format: DiffFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiffFormat {
    Text,
    Markdown,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum GraphFormat {
    Mermaid,
    Dot,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum InspectFormat {
    Text,
    Json,
    Lock,
}
