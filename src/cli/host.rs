//! `serve --http` and `token`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use skillbake_tables::exit::ExitStatus;

use super::args::Serve;
use super::{finish, note};
use crate::http::{self, tokens};
use crate::route::Server;
use crate::view::{Caller, View};

pub fn serve(server: Server, caller: Caller, address: &str, options: &Serve) -> Result<ExitStatus> {
    // No name is looked up: a static executable has no resolver to rely on.
    let port = address
        .trim_start_matches("localhost")
        .trim_start_matches(':')
        .parse()
        .map(|port: u16| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let address = port.or(address.parse()).map_err(|_| {
        anyhow!("`{address}` is not an address; give a port, or IP:PORT as in 127.0.0.1:8080")
    })?;
    if !address.ip().is_loopback() && options.tokens.is_none() {
        bail!(
            "{address} can be reached from other machines, so it needs --tokens FILE; the `token` command makes one"
        );
    }
    server.recorder.check_writable().map_err(|refusal| anyhow!(refusal.message))?;
    let options = http::Options {
        address,
        tokens: options
            .tokens
            .as_deref()
            .map(|file| tokens::load(file, caller.view))
            .transpose()?,
        hosts: options.allow_host.clone(),
        max_connections: options.max_connections.map_or(1000, |most| most as usize),
    };
    http::serve(server, caller, options, |address| {
        note(&format!("listening on http://{address}; MCP is at /mcp, and a web page at /"))
    })?;
    Ok(ExitStatus::Success)
}

pub fn token(view: View, name: &str, file: &Path) -> Result<ExitStatus> {
    let token = tokens::issue(file, name, view)?;
    note(&format!(
        "added the hash to {}; a running host takes it at its next start. The token is shown only now:",
        file.display()
    ));
    finish(&format!("{token}\n"))
}
