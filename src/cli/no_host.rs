//! What stands for `host` in a server that was built without the feature `http`.

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;

use super::args::{Serve, Token};
use crate::call::view::{Caller, View};
use crate::mcp::route::Server;

const ABSENT: &str =
    "this server was built without the HTTP host; build it with `skillbake build --http`";

pub fn serve(_: Server, _: Caller, _: &str, _: &Serve) -> Result<ExitStatus> {
    bail!(ABSENT)
}

pub fn token(_: View, _: &Token) -> Result<ExitStatus> {
    bail!(ABSENT)
}
