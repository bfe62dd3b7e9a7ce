//! The `skillbake` command.

mod files;
mod terminal;

mod args;
mod line_endings;

mod check;
mod inspect;

mod build;
mod fix;
mod import;
mod scaffold;
mod sources;

use std::process::ExitCode;

use anyhow::Result;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use skillbake::Error;
use skillbake::report::text;
use skillbake_exit::ExitStatus;

fn main() -> ExitCode {
    let ended = run(Cli::parse().command);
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

fn run(command: Command) -> Result<ExitStatus> {
    match command {
        Command::Check { gate, format } => check::check(&gate, format),
        Command::Build(options) => build::build(&options),
        Command::Dev(options) => build::dev(options),
        Command::Init { dir, starter } => scaffold::init(dir.as_deref(), starter),
        Command::New { name, dir, description } => {
            scaffold::new(&name, &dir, description.as_deref())
        }
        Command::Fix { library, diff } => fix::fix(&library, diff),
        Command::Explain { rule, all } => check::explain(rule.as_deref(), all),
        Command::Lock { library, force } => check::lock(&library, force),
        Command::Graph { library, format, similar } => check::graph(&library, format, similar),
        Command::Test { library, top } => check::test(&library, top.into()),
        Command::Inspect { file, format } => inspect::inspect(&file, format),
        Command::Import(options) => import::import(&options),
        Command::Add(options) => sources::add(options),
        Command::Update(options) => sources::update(&options),
        Command::Remove(options) => sources::remove(&options),
        Command::Diff(options) => sources::diff(&options),
        Command::Template(options) => build::template(&options),
        Command::Vendor { dir } => build::vendor(&dir),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillbake", &mut script);
            terminal::finish(&String::from_utf8_lossy(&script))
        }
    }
}
