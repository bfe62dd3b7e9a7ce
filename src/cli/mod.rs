//! The server's own command line.

pub(crate) mod args;
mod ask;
mod audit;
mod export;
mod extract;
mod hook;
#[cfg_attr(not(feature = "http"), path = "no_host.rs")]
mod host;
mod install;
mod scan;
mod serve;
mod verify;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{CommandFactory, Parser, ValueEnum};
use skillbake_tables::catalog::Catalog;
use skillbake_tables::secrets::redact;

use crate::policy::Judge;
use crate::record::Recorder;
use crate::route::handler::Handler;
use crate::route::{Caller, Options, Server, View};
use crate::{Tool, goals, log, process, tools};
use args::{Cli, Command, Serve, Settings};

/// Whether the answer was the good one, or why the command could not run.
type Verdict = Result<bool, String>;

/// Runs the program that the command line asks for, with `tools` beside the library's own, and
/// returns its exit status.
pub fn run(catalog: &'static Catalog, tools: Vec<Box<dyn Tool>>) -> u8 {
    // The optimiser must not copy parts of the content into the code, where `verify` and `inspect`
    // would not see them.
    let catalog = std::hint::black_box(catalog);
    process::ignore_closed_pipes();
    // A client starts it with no arguments, and need not wait for their parser.
    let parsed = if std::env::args_os().len() > 1 { Cli::try_parse() } else { Ok(Cli::default()) };
    let verdict = match parsed {
        Ok(cli) => dispatch(catalog, tools, cli).map_err(|message| format!("error: {message}")),
        Err(usage) if usage.use_stderr() => Err(usage.to_string()),
        Err(help) => print(&help.to_string()),
    };
    verdict.map_or_else(
        |message| {
            // It may quote an argument.
            note(&redact(&message, &catalog.scanner().scan(message.as_bytes())));
            2
        },
        |good| u8::from(!good),
    )
}

fn dispatch(catalog: &'static Catalog, tools: Vec<Box<dyn Tool>>, cli: Cli) -> Verdict {
    let Cli { command, settings, version } = cli;
    log::configure(
        setting(settings.log, "SKILLBAKE_LOG")?,
        setting(settings.log_format, "SKILLBAKE_LOG_FORMAT")?,
    );
    if version {
        let root = catalog.root();
        return print(&format!(
            "{} {} {}\n",
            catalog.str(root.name),
            catalog.str(root.version),
            catalog.str(root.digest)
        ));
    }
    let view = settings
        .agent
        .as_ref()
        .map_or(Ok(View::whole(catalog)), |agent| View::of_agent(catalog, agent))?;
    let start = |tools| Ok::<_, String>((assemble(view, &settings, tools)?, Caller::local(view)));
    let terminal = |tools| start(tools).map(|(server, caller)| ask::Terminal::new(server, caller));
    match command.unwrap_or(Command::Serve(Serve::default())) {
        Command::Serve(Serve { http: Some(_), .. }) if settings.state.is_some() => {
            Err("goals are for stdio alone, since the HTTP host keeps no state; leave --state out"
                .into())
        }
        Command::Serve(options) => {
            start(tools).and_then(|(server, caller)| serve::serve(server, caller, &options))
        }
        Command::List { json } => terminal(tools)?.list(json),
        Command::Search(search) => terminal(tools)?.search(&search),
        Command::Call { tool, arguments, json } => terminal(tools)?.call(&tool, &arguments, json),
        Command::Scan { paths, json } => scan::scan(catalog.scanner(), &paths, json),
        Command::Extract { skill, dir, force } => extract::extract(view, &skill, &dir, force),
        Command::Export { output, code, force } => {
            export::export(view, output.as_deref(), code, force)
        }
        Command::Verify { lock } => verify::verify(catalog, lock.as_deref()),
        Command::Install(options) => install::install(view, &settings, &options),
        Command::Hook { client } => hook::hook(
            view,
            client,
            settings.root.as_deref(),
            &Recorder::new(audit_dir(catalog, &settings)),
        ),
        Command::Token { name, tokens } => host::token(view, &name, &tokens),
        Command::Audit(command) => audit::audit(catalog, &command),
        Command::Completions { shell } => {
            let program = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Cli::command(),
                program.file_name().unwrap_or_default().to_string_lossy(),
                &mut script,
            );
            print(&String::from_utf8_lossy(&script))
        }
    }
}

/// The library as an rmcp handler, to serve over a transport of your own.
pub fn handler(catalog: &'static Catalog) -> Result<impl rmcp::ServerHandler, String> {
    let view = View::whole(catalog);
    Ok(Handler::new(
        Arc::new(assemble(view, &Settings::default(), Vec::new())?),
        Caller::local(view),
    ))
}

/// The server that the settings describe.
pub(crate) fn assemble(
    view: View,
    settings: &Settings,
    own: Vec<Box<dyn Tool>>,
) -> Result<Server, String> {
    let judge = Judge::lexical(view.catalog, settings.root.as_deref())?.map(Arc::new);
    let mut tools: Vec<_> = judge.iter().flat_map(tools::policy::tools).collect();
    tools.extend(goals::tools(view, settings.state.as_deref(), judge)?);
    tools.extend(own);
    Server::new(
        view.catalog,
        Options { mode: settings.tools, audit: audit_dir(view.catalog, settings), tools },
    )
}

/// The flag's folder, or else the one that is baked in, where `~/` is the user's home.
fn audit_dir(catalog: &Catalog, settings: &Settings) -> Option<PathBuf> {
    let baked = Some(catalog.str(catalog.root().audit)).filter(|dir| !dir.is_empty());
    let in_home = || Some(process::home()?.join(baked?.strip_prefix("~/")?));
    settings.audit.clone().or_else(|| in_home().or(baked.map(PathBuf::from)))
}

/// A flag's value, or else a variable's.
fn setting<T: ValueEnum + Default>(flag: Option<T>, variable: &str) -> Result<T, String> {
    match (flag, std::env::var(variable).ok().filter(|value| !value.is_empty())) {
        (None, Some(value)) => T::from_str(&value, true).map_err(|_| {
            let known: Vec<_> = T::value_variants().iter().map(args::spelling).collect();
            format!("{variable} must be one of {}", known.join(", "))
        }),
        (flag, _) => Ok(flag.unwrap_or_default()),
    }
}

/// Writes a result. A reader that has seen enough is no error.
fn print(text: &str) -> Verdict {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}"))
        }
        _ => Ok(true),
    }
}

/// Writes a line to standard error.
fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text.trim_end());
}
