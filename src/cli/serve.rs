//! Starts serving.

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use skillbake_exit::ExitStatus;
use skillbake_text::path_word;

use super::args::Serve;
use super::output::note;
use crate::call::view::Caller;
use crate::mcp::frame;
use crate::mcp::route::Server;
use crate::process::log::Level;
use crate::process::{self, log};

pub fn serve(server: Server, caller: Caller, options: &Serve) -> Result<ExitStatus> {
    if let Some(address) = &options.http {
        return super::host::serve(server, caller, address, options);
    }
    let catalog = server.catalog;
    let about = || {
        format!(
            "{} {}, an MCP server with {} skills",
            catalog.str(catalog.root().name),
            catalog.str(catalog.root().version),
            caller.view.skills().count()
        )
    };
    if std::io::stdin().is_terminal() {
        let program = std::env::args().next().unwrap_or_default();
        note(&format!(
            "This is {}. It is waiting for a client on standard input; Ctrl-C stops it.\n  \
            To connect one:  {program} install claude-code   (or cursor, vscode, codex, …)\n  \
            To look around:  {program} list",
            about(),
            program = path_word(&program),
        ));
    }
    process::stop_on_signals();
    if server.does_io() {
        log::write(Level::Info, || {
            let cause = "since it has a folder to write to or a tool that does I/O";
            format!("{}, is not sandboxed, {cause}", about())
        });
    } else if let Err(cause) = process::confine() {
        let level = if cfg!(target_os = "linux") { Level::Warn } else { Level::Info };
        log::write(level, || format!("serving without the sandbox: {cause}"));
    } else {
        log::write(Level::Info, || {
            format!("{}, is sandboxed: it can open no file or socket", about())
        });
    }
    let (input, output) = process::streams();
    frame::serve(Arc::new(server), caller, input, output)
        .map(|()| ExitStatus::Success)
        .map_err(|error| anyhow!("the connection failed: {error}"))
}
