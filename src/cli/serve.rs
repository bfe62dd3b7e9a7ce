//! Starts serving.

use std::io::IsTerminal;
use std::sync::Arc;

use skillbake_tables::text::path_word;

use super::args::Serve;
use super::{Verdict, note};
use crate::log::{self, Level};
use crate::route::{Caller, Server};
use crate::{frame, process};

pub fn serve(server: Server, caller: Caller, options: &Serve) -> Verdict {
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
    match (!server.does_io()).then(process::confine) {
        Some(Ok(())) => log::write(Level::Info, || {
            format!("{}, is sandboxed: it can open no file or socket", about())
        }),
        Some(Err(cause)) => {
            log::write(if cfg!(target_os = "linux") { Level::Warn } else { Level::Info }, || {
                format!("serving without the sandbox: {cause}")
            })
        }
        None => log::write(Level::Info, || {
            format!(
                "{}, is not sandboxed, since it has a folder to write to or a tool that does I/O",
                about()
            )
        }),
    }
    let (input, output) = process::streams();
    frame::serve(Arc::new(server), caller, input, output)
        .map(|()| true)
        .map_err(|error| format!("the connection failed: {error}"))
}
