//! The command lines by which a client runs a hook, in sh and in PowerShell.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;

use serde_json::{Map, Value};
use skillbake_catalog::clients::{SH_START, for_both_shells};

use super::entry::Entry;
use super::prompt_hook::{PromptHook, SUGGEST};
use super::travel::{self, Written};
use crate::clients::{Client, Scope, spelling};
use crate::process;

/// PowerShell takes each of these for a single quote.
const POWERSHELL_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
/// Claude Code runs a hook in the folder that the agent has moved to. Other clients that load its
/// settings may not set the variable.
const CLAUDE_PROJECT: &str = "\"${CLAUDE_PROJECT_DIR:-.}\"/";
/// Codex runs a hook in the folder that it was started in, which may lie below the project's.
const GIT_PROJECT: &str = "\"$(git rev-parse --show-toplevel)\"/";
/// Git Bash would otherwise prefer a Linux server that lies beside the one for Windows.
const GIT_BASH_SUFFIX: &str = "${WINDIR:+.exe}";
/// What stands around a call in sh that must neither fail nor complain.
const QUIET: (&str, &str) = ("{ ", "; } 2>/dev/null || true");

/// A call of this server. A project's has paths that travel.
pub struct HookLine {
    purpose: Purpose,
    client: Client,
    /// Without `.exe`, so that every system writes the same.
    program: Written,
    options: Vec<(&'static str, String)>,
    /// The options that name a folder.
    paths: Vec<(String, Written)>,
}

#[derive(PartialEq)]
enum Purpose {
    /// It blocks where its program is missing.
    Policy,
    /// It ends with 0, whatever becomes of its program.
    Prompt,
}

/// Where a line finds the project's folder.
#[derive(PartialEq)]
enum Anchor {
    ClaudeVariable,
    Git,
    WorkingFolder,
}

impl HookLine {
    /// A call of `hook`.
    pub fn new(entry: &Entry, client: Client, scope: Scope) -> Self {
        let paths = entry
            .args
            .chunks(2)
            // Only these options mean something to a hook.
            .filter(|option| ["--audit", "--root"].contains(&option[0].as_str()))
            .map(|option| (option[0].clone(), written(&option[1], scope, travel::path)))
            .collect();
        let program = written_program(&entry.command, scope);
        Self { purpose: Purpose::Policy, client, program, options: Vec::new(), paths }
    }

    /// A call of `suggest`. The paths are absolute.
    pub fn of_prompt(program: &str, hook: &PromptHook, audit: Option<&str>, scope: Scope) -> Self {
        let audit = audit.map(|path| ("--audit".into(), written(path, scope, travel::path)));
        Self {
            purpose: Purpose::Prompt,
            client: hook.client.client(),
            program: written_program(program, scope),
            options: hook.options(),
            paths: Vec::from_iter(audit),
        }
    }

    /// The program and its arguments, for a client that needs no shell.
    pub fn words(&self) -> Vec<String> {
        [vec![from_project(&self.program)], self.arguments(from_project)].concat()
    }

    pub fn for_sh(&self) -> String {
        let word = |written: &Written| match (written, self.anchor()) {
            (Written::InProject(path), Anchor::ClaudeVariable) => {
                format!("{CLAUDE_PROJECT}{}", sh_text(path))
            }
            (Written::InProject(path), Anchor::Git) => format!("{GIT_PROJECT}{}", sh_text(path)),
            _ => sh_text(&from_project(written)),
        };
        let mut program = word(&self.program);
        if self.client == Client::ClaudeCode && matches!(self.program, Written::InProject(_)) {
            program += GIT_BASH_SUFFIX;
        }
        let call = format!("{program} {}", self.arguments(word).join(" "));
        if self.purpose == Purpose::Prompt {
            return format!("{}{call}{}", QUIET.0, QUIET.1);
        }
        // Git stops a commit at any failure.
        if self.client == Client::Git {
            return call;
        }
        let mut steps = Vec::new();
        if self.denies_by_status() {
            steps.push("[ $? = 2 ] && exit 2".into());
        }
        steps.push(format!("printf '%s\\n' {} >&2", sh_text(&self.failure())));
        if let Some(reply) = self.failure_reply() {
            let reply = Map::from_iter(reply.map(|(key, text)| (key.into(), text.into())));
            steps.push(format!("printf '%s\\n' {}", sh_text(&Value::from(reply).to_string())));
        }
        format!("{call} || {{ {}; exit 2; }}", steps.join("; "))
    }

    pub fn for_powershell(&self) -> String {
        self.powershell_around(|call| call.into())
    }

    /// For a client that has one key for every system.
    pub fn for_both_shells(&self) -> String {
        let powershell = self.powershell_around(|call| {
            format!("if ($hookInput) {{ $hookInput | {call} }} else {{ {call} }}")
        });
        for_both_shells(&self.for_sh(), &powershell)
    }

    /// What is said when the program gives no verdict.
    pub fn failure(&self) -> String {
        let (Written::InProject(shown) | Written::OnPath(shown) | Written::Absolute(shown)) =
            &self.program;
        format!(
            "skillbake: blocked, since {shown}, which enforces the policy here, is missing or has \
             failed. Put that server in place, or remove its hook."
        )
    }

    /// Copilot CLI, which also loads Claude Code's hooks, shows only a reason that comes as JSON.
    fn failure_reply(&self) -> Option<[(&'static str, String); 2]> {
        let (decision, reason) = match self.client {
            Client::Vscode | Client::ClaudeCode => {
                ("permissionDecision", "permissionDecisionReason")
            }
            Client::Cursor => ("permission", "user_message"),
            _ => return None,
        };
        Some([(decision, "deny".into()), (reason, self.failure())])
    }

    /// Whether status 2 is an ordinary denial, and no sign of a failure.
    fn denies_by_status(&self) -> bool {
        self.client == Client::Windsurf
    }

    /// `feed` gives the call its input.
    fn powershell_around(&self, feed: impl Fn(&str) -> String) -> String {
        let mut steps = Vec::new();
        let root = match self.anchor() {
            Anchor::ClaudeVariable => Some("$env:CLAUDE_PROJECT_DIR"),
            Anchor::Git => Some("git rev-parse --show-cdup"),
            Anchor::WorkingFolder => None,
        };
        let mut paths = self.paths.iter().map(|(_, path)| path).chain([&self.program]);
        if let Some(root) = root
            && paths.any(|path| matches!(path, Written::InProject(_)))
        {
            steps.push(format!("$hookRoot = {root}; if (-not $hookRoot) {{ $hookRoot = '.' }}"));
        }
        let word = |written: &Written| match written {
            Written::InProject(path) if root.is_some() => {
                format!("($hookRoot + {})", powershell_text(&format!("/{path}")))
            }
            _ => powershell_text(&from_project(written)),
        };
        steps.push(format!("$hookServer = {}", word(&self.program)));
        if matches!(self.program, Written::InProject(_)) {
            steps.push(
                "if (Test-Path -LiteralPath ($hookServer + '.exe')) { $hookServer += '.exe' }"
                    .into(),
            );
        }
        let call = feed(&format!("& $hookServer {}", self.arguments(word).join(" ")));
        if self.purpose == Purpose::Prompt {
            let steps = steps.join("; ");
            return format!("try {{ & {{ {steps}; {call} }} 2>$null }} catch {{ }}; exit 0");
        }
        // A program that does not start leaves the status as it was.
        steps.push("$global:LASTEXITCODE = 1".into());
        steps.push(format!("try {{ {call} }} catch {{ }}"));
        let verdicts = if self.denies_by_status() { "-in 0, 2" } else { "-eq 0" };
        steps.push(format!("if ($LASTEXITCODE {verdicts}) {{ exit $LASTEXITCODE }}"));
        steps.push(format!("[Console]::Error.WriteLine({})", powershell_text(&self.failure())));
        if let Some(reply) = self.failure_reply() {
            let fields = reply.map(|(key, text)| format!("{key} = {}", powershell_text(&text)));
            steps.push(format!("ConvertTo-Json -Compress @{{ {} }}", fields.join("; ")));
        }
        format!("{}; exit 2", steps.join("; "))
    }

    fn arguments(&self, word: impl Fn(&Written) -> String) -> Vec<String> {
        let command = if self.purpose == Purpose::Prompt { SUGGEST } else { "hook" };
        let mut arguments = vec![command.into(), spelling(&self.client)];
        for (option, value) in &self.options {
            arguments.extend([(*option).into(), word(&Written::Absolute(value.clone()))]);
        }
        for (option, path) in &self.paths {
            arguments.extend([option.clone(), word(path)]);
        }
        arguments
    }

    fn anchor(&self) -> Anchor {
        match self.client {
            Client::ClaudeCode => Anchor::ClaudeVariable,
            Client::Codex if Path::new(".git").exists() => Anchor::Git,
            _ => Anchor::WorkingFolder,
        }
    }
}

/// Whether a line runs this server, on whichever system it was written. Another server's policy
/// must stay in force.
pub fn is_ours(entry: &Entry, client: Client, line: &str) -> bool {
    let line = line.split_once(SH_START).map_or(line, |(_, sh)| sh);
    let word = line.split_once(&format!(" hook {}", spelling(&client)));
    let Some(program) = word.and_then(|(word, _)| program_of(word)) else { return false };
    let on_this_system = format!("{}{EXE_SUFFIX}", program.trim_end_matches(".exe"));
    travel::leads_to(&program, &entry.command) || entry.supersedes(&on_this_system)
}

/// The program and the arguments in a prompt hook's line, with a project's paths from its folder.
pub fn prompt_words(line: &str) -> Option<Vec<String>> {
    let line = line.split_once(SH_START).map_or(line, |(_, sh)| sh);
    let (call, _) = line.strip_prefix(QUIET.0)?.rsplit_once(QUIET.1)?;
    let call = call.replacen(GIT_BASH_SUFFIX, "", 1);
    shlex::split(&call.replace(CLAUDE_PROJECT, "./").replace(GIT_PROJECT, "./"))
}

fn written(path: &str, scope: Scope, travelling: fn(&str) -> Written) -> Written {
    let written = match scope {
        Scope::Project if !is_in_home() => travelling(path),
        _ => Written::Absolute(path.into()),
    };
    match written {
        Written::Absolute(path) if cfg!(windows) => Written::Absolute(path.replace('\\', "/")),
        written => written,
    }
}

/// There a project's settings are the user's, which a client reads in every other project too.
fn is_in_home() -> bool {
    let home = process::home().and_then(|home| home.canonicalize().ok());
    home.is_some() && home == Path::new(".").canonicalize().ok()
}

fn written_program(path: &str, scope: Scope) -> Written {
    match written(path, scope, travel::program) {
        Written::InProject(path) => {
            Written::InProject(path.strip_suffix(EXE_SUFFIX).unwrap_or(&path).into())
        }
        program => program,
    }
}

fn program_of(word: &str) -> Option<String> {
    if let Some(called_by_powershell) = word.strip_prefix("& ") {
        let mut program = called_by_powershell.trim_matches('\'').to_owned();
        for quote in POWERSHELL_QUOTES.map(String::from) {
            program = program.replace(&quote.repeat(2), &quote);
        }
        return Some(program);
    }
    let word = word.trim_end_matches(GIT_BASH_SUFFIX);
    let word = word.replacen(CLAUDE_PROJECT, "./", 1).replacen(GIT_PROJECT, "./", 1);
    let [program] = <[String; 1]>::try_from(shlex::split(&word)?).ok()?;
    Some(program)
}

/// For a hook that starts in the project's folder.
fn from_project(written: &Written) -> String {
    match written {
        Written::InProject(path) => format!("./{path}"),
        Written::OnPath(text) | Written::Absolute(text) => text.clone(),
    }
}

/// It never holds `#>`, which ends PowerShell's comment, or `$NAME`, which Gemini fills in.
fn sh_text(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-:".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''").replace("#>", "#''>").replace('$', "$''"))
}

/// What could end the comment of sh, or be changed on the way to PowerShell, is written by number.
fn powershell_text(text: &str) -> String {
    let (mut quoted, mut is_sum) = (String::new(), false);
    for c in text.chars() {
        if c.is_control() || "`\\\"$<".contains(c) {
            quoted += &format!("' + [char]{} + '", u32::from(c));
            is_sum = true;
        } else if POWERSHELL_QUOTES.contains(&c) {
            quoted.extend([c, c]);
        } else {
            quoted.push(c);
        }
    }
    if is_sum { format!("('{quoted}')") } else { format!("'{quoted}'") }
}
