//! The `skillbake` command: it parses arguments, calls and prints. It is public only for the
//! package's own executable.

mod files;
mod terminal;

mod args;

mod check;
mod inspect;
mod review;
mod selection;

mod build;
mod eval;
mod fix;
mod import;
mod publish;
mod scaffold;
mod sources;
mod triggers;
mod withdraw;

use std::process::ExitCode;

use anyhow::Result;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use skillbake_exit::ExitStatus;
use skillbake_text::help;

use crate::error::Error;
use crate::report::text;
pub use crate::template::{EmbeddedFile, ServerCode};

/// Runs the command that the process's arguments name. `starter` is the library of `init --starter`.
pub fn run(code: &ServerCode, starter: &[EmbeddedFile]) -> ExitCode {
    let sorted = |help: clap::Error| help::by_job(&help.to_string(), &args::JOBS);
    let ended = match Cli::try_parse() {
        Ok(cli) => dispatch(cli.command, code, starter),
        Err(usage) if usage.use_stderr() => {
            terminal::note(&sorted(usage));
            Ok(ExitStatus::Error)
        }
        Err(help) => terminal::finish(&sorted(help)),
    };
    terminal::clear_progress();
    let status = ended.unwrap_or_else(|error| {
        terminal::note(&match error.downcast_ref() {
            Some(Error::Config(diagnostic)) => text::diagnostic(diagnostic, true),
            Some(error) => error.to_string(),
            None => format!("error: {error}"),
        });
        ExitStatus::Error
    });
    status.into()
}

fn dispatch(command: Command, code: &ServerCode, starter: &[EmbeddedFile]) -> Result<ExitStatus> {
    match command {
        Command::Check { gate, format, verbose } => check::check(&gate, format, verbose),
        Command::Build(options) => build::build(&options, code),
        Command::Publish(options) => publish::publish(&options, code),
        Command::Dev(options) => build::dev(options, code),
        Command::Init { dir, starter: wants_starter } => {
            scaffold::init(dir.as_deref(), wants_starter.then_some(starter))
        }
        Command::New { name, dir, description } => {
            scaffold::new(&name, &dir, description.as_deref())
        }
        Command::Fix { library, diff } => fix::fix(&library, diff),
        Command::Explain { rule, all } => check::explain(rule.as_deref(), all),
        Command::Lock { library, force } => check::lock(&library, force),
        Command::Graph { library, format, similar } => check::graph(&library, format, similar),
        Command::Test { library, skill, top } => triggers::test(library, skill, top.into()),
        Command::Eval(options) => eval::eval(options, code),
        Command::Search(options) => triggers::search(options),
        Command::Inspect { file, format } => inspect::inspect(&file, format),
        Command::Import(options) => import::import(&options),
        Command::Add(options) => sources::add(options),
        Command::Update(options) => sources::update(&options),
        Command::Remove(options) => sources::remove(&options),
        Command::Withdraw(options) => withdraw::withdraw(&options),
        Command::Diff(options) => sources::diff(&options),
        Command::Template(options) => build::template(&options, code),
        Command::Vendor { dir } => build::vendor(&dir, code),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillbake", &mut script);
            terminal::finish(&String::from_utf8_lossy(&script))
        }
    }
}
