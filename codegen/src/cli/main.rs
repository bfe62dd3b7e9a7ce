//! The `skillbake` command.

mod args;
mod build;
mod check;
mod files;
mod fix;
mod import;
mod inspect;
mod scaffold;
mod terminal;

use std::process::ExitCode;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use skillbake::Error;
use skillbake::report::text;

/// Whether the library was clean, or why the command could not run.
type Verdict = Result<bool, Error>;

fn main() -> ExitCode {
    let verdict = run(Cli::parse().command);
    terminal::clear_progress();
    match verdict {
        Ok(clean) => ExitCode::from(u8::from(!clean)),
        Err(error) => {
            match error {
                Error::Config(diagnostic) => terminal::note(&text::diagnostic(&diagnostic, true)),
                Error::Other(_) => terminal::note(&error.to_string()),
            }
            ExitCode::from(2)
        }
    }
}

fn run(command: Command) -> Verdict {
    match command {
        Command::Check { gate, format } => check::check(&gate, format),
        Command::Build(options) => build::build(&options),
        Command::Init { dir, starter } => scaffold::init(dir.as_deref(), starter),
        Command::New { name, dir, description } => {
            scaffold::new(&name, &dir, description.as_deref())
        }
        Command::Fix { library, diff } => fix::fix(&library, diff),
        Command::Explain { rule, all } => check::explain(rule.as_deref(), all),
        Command::Lock { library } => check::lock(&library),
        Command::Graph { library, format } => check::graph(&library, format),
        Command::Inspect { file, format } => inspect::inspect(&file, format),
        Command::Import(options) => import::import(&options),
        Command::Template(options) => build::template(&options),
        Command::Vendor { dir } => build::vendor(&dir),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillbake", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| true)
        }
    }
}
