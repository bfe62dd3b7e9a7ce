//! `inspect`.

use std::path::Path;

use anyhow::{Result, bail};
use skillbake_catalog::blob::Blob;
use skillbake_exit::ExitStatus;
use skillbake_files::disk;

use super::args::InspectFormat;
use super::terminal;
use crate::commands::inspect;

pub fn inspect(path: &Path, format: InspectFormat) -> Result<ExitStatus> {
    let executable = disk::read(path)?;
    let shown = path.display();
    let Some(blob) = Blob::find(&executable) else {
        bail!(
            "`{shown}` is not a skillbake server, or is cut short; name a file that `skillbake build` wrote"
        );
    };
    let Some(manifest) = inspect::manifest(blob) else {
        terminal::note(&format!(
            "error: the content of `{shown}` is not what was compiled; do not run it, and get a new copy"
        ));
        return Ok(ExitStatus::Failure);
    };
    terminal::finish(&match format {
        InspectFormat::Text => inspect::describe(&manifest),
        InspectFormat::Json => format!("{:#}\n", serde_json::json!(manifest)),
        InspectFormat::Lock => manifest.lock.to_text(),
    })
}
