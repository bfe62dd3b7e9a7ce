//! `import`.

use anyhow::Result;
use skillbake_exit::ExitStatus;
use skillbake_files::disk;
use skillbake_text::{counted, visible};

use super::args::Import;
use super::{check, files, terminal};
use crate::commands::import::{Compared, Staged};
use crate::commands::{import, inspect};
use crate::library::name::slug;

pub fn import(options: &Import) -> Result<ExitStatus> {
    let parent = match &options.output {
        _ if options.preview => std::env::temp_dir(),
        Some(output) => disk::folder_of(output).into(),
        None => ".".into(),
    };
    let staged = Staged::new(&import::read(&options.bundle)?, &parent)?;
    let outcome = staged.check()?;
    check::note_errors(&outcome.report);
    let passed = outcome.report.summary.passed;
    // A bundle that passed the gate of its day may be someone's only copy.
    if !passed && !staged.is_of_another_version() {
        terminal::note("nothing was imported; ask the sender for a bundle that passes");
        return Ok(ExitStatus::Failure);
    }
    let Compared { manifest, left_out } = staged.compare(&outcome)?;
    terminal::print(&inspect::describe(&manifest))?;
    if let Some(first) = left_out.first() {
        terminal::note(&format!(
            "the gate did not read {}, such as `{}`, which no server will hold; `skillbake check` says why",
            counted(left_out.len(), "file"),
            visible(&first.to_string_lossy())
        ));
    }
    if options.preview {
        return Ok(ExitStatus::of_check(passed));
    }
    let name = slug(&staged.manifest.name);
    let output = options.output.clone().unwrap_or(name.as_str().into());
    if let Some(old) = staged.keep(&output, options.force)? {
        terminal::note(&format!("the old `{}` is now `{}`", output.display(), old.display()));
    }
    let output = files::word(&output);
    if !passed {
        terminal::print(&format!(
            "\nunpacked into {output}. It does not pass this skillbake's gate, so mend it before you build\nnext: skillbake check {output}\n"
        ))?;
        return Ok(ExitStatus::Failure);
    }
    terminal::finish(&format!(
        "\nimported into {output}\nnext: skillbake build {output} -o {name}-server && ./{name}-server install claude-code\n"
    ))
}
