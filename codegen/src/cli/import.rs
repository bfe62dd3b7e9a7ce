//! `import`.

use anyhow::Result;
use skillbake::import::{self, Staged};
use skillbake::{author, inspect};
use skillbake_tables::disk;
use skillbake_tables::exit::ExitStatus;

use crate::args::Import;
use crate::{check, files, terminal};

pub fn import(options: &Import) -> Result<ExitStatus> {
    let parent = match &options.output {
        _ if options.preview => std::env::temp_dir(),
        Some(output) => disk::folder_of(output).into(),
        None => ".".into(),
    };
    let staged = Staged::new(&import::read(&options.bundle)?, &parent)?;
    let outcome = staged.check()?;
    check::note_errors(&outcome.report);
    if !outcome.report.summary.passed {
        terminal::note("nothing was imported; ask the sender for a bundle that passes");
        return Ok(ExitStatus::Failure);
    }
    let record = staged.compare(&outcome)?;
    terminal::print(&inspect::describe(&staged.manifest, &record))?;
    if options.preview {
        return Ok(ExitStatus::Success);
    }
    let name = author::slug(&staged.manifest.name);
    let output = options.output.clone().unwrap_or(name.as_str().into());
    if let Some(old) = staged.keep(&output, options.force)? {
        terminal::note(&format!("the old `{}` is now `{}`", output.display(), old.display()));
    }
    let output = files::word(&output);
    terminal::finish(&format!(
        "\nimported into {output}. To build it and register it with a client:\n  skillbake build {output} -o {name}-server && ./{name}-server install claude-code\n"
    ))
}
