//! The server's own command line.

mod args;
mod copies;
mod output;

mod sync_notes;

mod ask;
mod audit;
mod export;
mod extract;
#[cfg_attr(not(feature = "http"), path = "no_host.rs")]
mod host;
mod install;
mod scan;
mod suggest;
mod sync;
mod verify;

mod serve;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use args::{Cli, Command, Serve};
use ask::Terminal;
use clap::{CommandFactory, Parser, ValueEnum};
use output::{finish, note};
use skillbake_catalog::Catalog;
use skillbake_exit::ExitStatus;
use skillbake_secrets::redact;
use skillbake_text::help::by_job;
pub use suggest::begin as begin_suggest;

use crate::assemble::Choices;
use crate::call::role::Role;
use crate::call::tool::Tool;
use crate::call::view::{Caller, View};
use crate::clients::spelling;
use crate::install::PromptHook;
use crate::process::log;
use crate::{assemble, process};

/// Runs the program that the command line asks for, with `tools` beside the library's own, and
/// returns its exit status.
pub fn run(catalog: &'static Catalog, tools: Vec<Box<dyn Tool>>) -> u8 {
    // The optimiser must not copy parts of the content into the code, where `verify` and `inspect`
    // would not see them.
    let catalog = std::hint::black_box(catalog);
    process::ignore_closed_pipes();
    let hook_words = suggest::begin();
    // Every prompt waits for its hook, which need not wait for the parser of all commands.
    if let Some(hook) = hook_words.as_deref().and_then(PromptHook::read) {
        suggest::run(catalog, &hook);
        return ExitStatus::Success as u8;
    }
    // A message may quote an argument.
    let fail = |message: String| {
        note(&redact(&message, &catalog.scanner().scan(message.as_bytes())));
        (if hook_words.is_some() { ExitStatus::Success } else { ExitStatus::Error }) as u8
    };
    // A client starts it with no arguments, and need not wait for their parser.
    let parsed = if std::env::args_os().len() > 1 { Cli::try_parse() } else { Ok(Cli::default()) };
    let ended = match parsed {
        Ok(cli) => process::on_full_stack(|| dispatch(catalog, tools, cli))
            .unwrap_or_else(|error| Err(anyhow!("cannot start a thread: {error}"))),
        Err(usage) if usage.use_stderr() => return fail(usage.to_string()),
        Err(help) => finish(&by_job(&help.to_string(), &args::JOBS)),
    };
    match ended {
        Ok(status) => status as u8,
        Err(error) => fail(format!("error: {error}")),
    }
}

fn dispatch(catalog: &'static Catalog, tools: Vec<Box<dyn Tool>>, cli: Cli) -> Result<ExitStatus> {
    let Cli { command, settings, version } = cli;
    if !matches!(command, Some(Command::Suggest(_))) {
        log::configure(
            setting(settings.log, "SKILLBAKE_LOG")?,
            setting(settings.log_format, "SKILLBAKE_LOG_FORMAT")?,
        );
    }
    if version {
        let root = catalog.root();
        let words = [root.name, root.version, root.digest].map(|span| catalog.str(span));
        let status = if root.unapproved.get() { " unapproved" } else { "" };
        return finish(&format!("{}{status}\n", words.join(" ")));
    }
    let view =
        View::of(catalog, &Role { agent: settings.agent.clone(), teams: settings.teams.clone() })?;
    let choices = Choices {
        mode: settings.tools,
        audit: settings.audit.as_deref(),
        state: settings.state.as_deref(),
        root: settings.root.as_deref(),
    };
    let server = || assemble::server(view, &choices, tools);
    let recorder = || assemble::recorder(catalog, choices.audit);
    match command.unwrap_or(Command::Serve(Serve::default())) {
        Command::Serve(Serve { http: Some(_), .. }) if settings.state.is_some() => {
            bail!(
                "goals are for stdio alone, since the HTTP host keeps no state; leave --state out"
            )
        }
        Command::Serve(options) => serve::serve(server()?, Caller::local(view), &options),
        Command::List { json } => Terminal::new(server()?, view).list(json),
        Command::Search(search) => Terminal::new(server()?, view).search(&search),
        Command::Call { tool, arguments, json } => {
            Terminal::new(server()?, view).call(&tool, &arguments, json)
        }
        Command::Scan { paths, json } => scan::scan(catalog.scanner(), &paths, json),
        Command::Extract { skill, dir, force } => {
            extract::extract(view, &skill, &dir, force, &recorder())
        }
        Command::Export { output, code, force } => {
            export::export(view, output.as_deref(), code, force, &recorder())
        }
        Command::Verify { lock } => verify::verify(catalog, lock.as_deref()),
        Command::Install(options) => install::install(view, &settings, &options),
        Command::Sync(options) => sync::sync(view, &settings, &options, &recorder()),
        Command::Suggest(options) => {
            let hook = PromptHook {
                delivery: options.after.unwrap_or_default(),
                scope: options.scope,
                name: options.name,
                ..settings.prompt_hook(view, options.client)
            };
            suggest::run(catalog, &hook);
            Ok(ExitStatus::Success)
        }
        Command::Hook { client } => install::hook(view, client, &settings),
        Command::Token(options) => host::token(view, &options),
        Command::Audit(command) => audit::audit(catalog, &command),
        Command::Completions { shell } => {
            let program = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
            let name = program.file_name().unwrap_or_default().to_string_lossy();
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), name, &mut script);
            finish(&String::from_utf8_lossy(&script))
        }
    }
}

/// A flag's value, or else a variable's.
fn setting<T: ValueEnum + Default>(flag: Option<T>, variable: &str) -> Result<T> {
    let value = std::env::var(variable).unwrap_or_default();
    if flag.is_some() || value.is_empty() {
        return Ok(flag.unwrap_or_default());
    }
    let Ok(parsed) = T::from_str(&value, true) else {
        let known: Vec<_> = T::value_variants().iter().map(spelling).collect();
        bail!("{variable} must be one of {}", known.join(", "));
    };
    Ok(parsed)
}
