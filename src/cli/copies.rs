//! Records that a command put skills on a disk, where no later use of them is seen.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde_json::Map;

use crate::audit::Recorder;
use crate::call::view::{Caller, View, quotable};

/// Nothing may be written unless this succeeds.
pub fn record(
    recorder: &Recorder,
    view: View,
    command: &str,
    skills: impl IntoIterator<Item = usize>,
    folder: &Path,
) -> Result<()> {
    let caller = Caller { client: "command line".into(), ..Caller::local(view) };
    let folder = std::path::absolute(folder).unwrap_or(folder.into());
    let arguments =
        Map::from_iter([("dir".into(), quotable(view.catalog, &folder.to_string_lossy()).into())]);
    recorder
        .record_each(&caller, command, skills, &arguments)
        .map_err(|refusal| anyhow!(refusal.message))
}
