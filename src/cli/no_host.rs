//! What stands for `host` in a server that was built without the feature `http`.

use std::path::Path;

use super::Verdict;
use super::args::Serve;
use crate::route::{Caller, Server, View};

const ABSENT: &str =
    "this server was built without the HTTP host; build it with `skillbake build --http`";

pub fn serve(_: Server, _: Caller, _: &str, _: &Serve) -> Verdict {
    Err(ABSENT.into())
}

pub fn token(_: View, _: &str, _: &Path) -> Verdict {
    Err(ABSENT.into())
}
