//! `build`, `dev`, `template` and `vendor`: from a checked library and a template to an executable.

use std::path::Path;

use anyhow::Result;
use skillbake_exit::ExitStatus;
use skillbake_files::disk;
use skillbake_text::{counted, size};

use super::args::{Build, Compile, Dev, MakeTemplate};
use super::{check, files, terminal};
use crate::commands::build::{Extra, Output, Server};
use crate::commands::dev;
use crate::emit::Image;
use crate::gate;
use crate::library::selection::Selection;
use crate::template::{Finder, ServerCode, Template, Wanted, vendor};

pub fn build(options: &Build, code: &ServerCode) -> Result<ExitStatus> {
    let outcome = gate::check(&options.gate.selection())?;
    check::note_errors(&outcome.report);
    if !outcome.report.summary.passed {
        return Ok(ExitStatus::Failure);
    }
    let extras = extras(options);
    let output = Output::new(&options.output, &extras, options.force)?;
    let wanted = Wanted {
        model: outcome.has_model(),
        folder: options.templates.as_deref(),
        is_reproducible: options.dist,
        ..wanted(&options.compile)
    };
    let Some(checked) = outcome.passed() else { return Ok(ExitStatus::Failure) };
    let prepare = || -> Result<_> {
        let templates = Finder::new(wanted, code, terminal::note)?.templates()?;
        Ok((output.paths(&templates, &checked.library)?, templates))
    };
    let (image, prepared) = rayon::join(|| Image::of(&checked), prepare);
    let ((outputs, templates), mut image) = (prepared?, image?);
    for (template, output) in templates.iter().zip(&outputs) {
        write_server(&Server::new(&mut image, template, output, &extras)?, output)?;
    }
    // The process ends next, which frees a large library far sooner.
    std::mem::forget((checked, image, templates));
    if let ([output], []) = (outputs.as_slice(), options.compile.target.as_slice()) {
        let is_bare = output.components().count() == 1;
        let runnable = if is_bare { Path::new(".").join(output) } else { output.clone() };
        terminal::print(&format!("next: {} install --help\n", files::word(&runnable)))?;
    }
    Ok(ExitStatus::Success)
}

pub fn dev(options: Dev, code: &ServerCode) -> Result<ExitStatus> {
    let selection = Selection { progress: None, ..options.gate.selection() };
    let wanted = Wanted {
        model: dev::has_model(&selection),
        folder: options.templates.as_deref(),
        ..Wanted::default()
    };
    let template = Finder::new(wanted, code, terminal::note)?.templates()?.remove(0);
    dev::serve(selection, template, options.server_options, terminal::note)?;
    Ok(ExitStatus::Success)
}

pub fn template(options: &MakeTemplate, code: &ServerCode) -> Result<ExitStatus> {
    let wanted = Wanted { model: options.model, ..wanted(&options.compile) };
    let finder = Finder::new(wanted, code, terminal::note)?;
    let made = match &options.from {
        Some(executable) => vec![finder.adopt(executable)?],
        None => finder.templates()?,
    };
    for template in made {
        let path = options.output.join(template.build_info.kind.file_name());
        if !options.force {
            disk::refuse_foreign(&path, Template::is_one)?;
        }
        files::write(&path, template.file())?;
        terminal::print(&format!("wrote {}\n", path.display()))?;
    }
    Ok(ExitStatus::Success)
}

pub fn vendor(dir: &Path, code: &ServerCode) -> Result<ExitStatus> {
    vendor::fill(dir, code, terminal::note)?;
    terminal::finish(&format!(
        "filled {}; carry it, this skillbake and Rust across\nnext: skillbake build --offline --vendor {} -o skills-server\n",
        dir.display(),
        files::word(dir)
    ))
}

fn wanted(options: &Compile) -> Wanted<'_> {
    Wanted {
        targets: &options.target,
        http: options.http,
        offline: options.offline,
        vendor: options.vendor.as_deref(),
        ..Wanted::default()
    }
}

/// Writes one server, and the files that go with it.
fn write_server(server: &Server<'_>, output: &Path) -> Result<()> {
    let Server { executable, manifest, extras } = server;
    disk::rewrite(output, executable, disk::Mode::BuiltProgram)?;
    terminal::print(&format!(
        "wrote {}: {}, {}, library digest {}\n",
        output.display(),
        counted(manifest.lock.skills.len(), "skill"),
        size(executable.len()),
        manifest.lock.digest
    ))?;
    if manifest.unapproved {
        terminal::note(
            "it is marked `unapproved`, since the library differs from its lock file; `skillbake check --locked` names each difference",
        );
    }
    for (path, bytes) in extras {
        files::write(path, bytes)?;
        terminal::print(&format!("wrote {}\n", path.display()))?;
    }
    Ok(())
}

fn extras(options: &Build) -> Vec<Extra> {
    let mut extras = Vec::new();
    if options.dist {
        extras.extend([Extra::Checksum, Extra::Sbom]);
    }
    if options.mcpb {
        extras.push(Extra::Mcpb);
    }
    extras
}
