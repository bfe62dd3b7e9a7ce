//! Records that a command put skills, or their server, within a client's reach.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde_json::Map;

use crate::audit::Recorder;
use crate::call::reply::Reply;
use crate::call::view::{Caller, View, quotable};

/// Each reply gives a record. Nothing may be written unless this succeeds.
pub fn record(
    recorder: &Recorder,
    view: View,
    command: &str,
    replies: impl IntoIterator<Item = Reply>,
    folder: Option<&Path>,
) -> Result<()> {
    let caller = Caller { client: "command line".into(), ..Caller::local(view) };
    let mut arguments = Map::new();
    if let Some(folder) = folder {
        let folder = std::path::absolute(folder).unwrap_or(folder.into());
        arguments.insert("dir".into(), quotable(view.catalog, &folder.to_string_lossy()).into());
    }
    recorder
        .record_each(&caller, command, replies, &arguments)
        .map_err(|refusal| anyhow!(refusal.message))
}
