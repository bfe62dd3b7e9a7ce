//! `build`, `dev`, `template` and `vendor`: from a checked library and a template to an executable.

mod release;
mod source;

mod cache;
mod toolchain;

mod cargo;

mod vendor;

mod templates;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use release::Extra;
use skillbake::bake::template::Template;
use skillbake::report::text::counted;
use skillbake::{Image, Selection, Toolchain};
use skillbake_catalog::blob::Blob;
use skillbake_exit::ExitStatus;
use skillbake_files::disk;
use skillbake_text::size;
use templates::Templates;
pub use vendor::vendor;

use crate::args::{Build, Compile, Dev, MakeTemplate};
use crate::{check, files, terminal};

pub fn build(options: &Build) -> Result<ExitStatus> {
    let outcome = skillbake::check(&options.gate.selection())?;
    check::note_errors(&outcome.report);
    if !outcome.report.summary.passed {
        return Ok(ExitStatus::Failure);
    }
    refuse_folder(&options.output)?;
    let templates = Templates::new(&options.compile, options.templates.as_deref(), options.dist)?;
    let templates = templates.with_model(outcome.has_model()).wanted()?;
    let mut outputs = Vec::new();
    for template in &templates {
        let output = output_path(options, &template.record.kind.target, templates.len() > 1);
        let existing = std::fs::canonicalize(&output).ok();
        if outcome.checked_files().any(|file| Some(file) == existing.as_deref()) {
            bail!(
                "`{}` is a file of the library; give -o a path outside the skills' folders",
                output.display()
            );
        }
        if !options.force {
            disk::refuse_foreign(&output, Blob::is_in_program)?;
            for extra in extras(options) {
                disk::refuse_foreign(&extra.beside(&output), |old| extra.is_one(old))?;
            }
        }
        outputs.push(output);
    }
    let Some(library) = outcome.passed() else { return Ok(ExitStatus::Failure) };
    let mut image = Image::of(&library)?;
    for (template, output) in templates.iter().zip(&outputs) {
        write_server(options, &mut image, template, output)?;
    }
    // The process ends next, which frees a large library far sooner.
    std::mem::forget(library);
    if let ([output], []) = (outputs.as_slice(), options.compile.target.as_slice()) {
        let is_bare = output.components().count() == 1;
        let runnable = if is_bare { Path::new(".").join(output) } else { output.clone() };
        terminal::print(&format!("next: {} install --help\n", files::word(&runnable)))?;
    }
    Ok(ExitStatus::Success)
}

pub fn dev(options: Dev) -> Result<ExitStatus> {
    let native = Compile::default();
    let templates = Templates::new(&native, options.templates.as_deref(), false)?;
    let selection = Selection { progress: None, ..options.gate.selection() };
    let template =
        templates.with_model(skillbake::commands::dev::has_model(&selection)).wanted()?.remove(0);
    skillbake::commands::dev::serve(selection, template, options.server_options, terminal::note)?;
    Ok(ExitStatus::Success)
}

pub fn template(options: &MakeTemplate) -> Result<ExitStatus> {
    let templates = Templates::new(&options.compile, None, false)?.with_model(options.model);
    let made = match &options.from {
        Some(executable) => vec![templates.adopt(executable)?],
        None => templates.wanted()?,
    };
    for template in made {
        let path = options.output.join(template.record.kind.file_name());
        if !options.force {
            disk::refuse_foreign(&path, Template::is_one)?;
        }
        files::write(&path, template.file())?;
        terminal::print(&format!("wrote {}\n", path.display()))?;
    }
    Ok(ExitStatus::Success)
}

/// Writes one server, and the files that go with it.
fn write_server(
    options: &Build,
    image: &mut Image,
    template: &Template,
    output: &Path,
) -> Result<()> {
    let record = &template.record;
    let target = &record.kind.target;
    let (blob, manifest) =
        image.seal(&Toolchain { rustc: record.rustc.clone(), target: target.clone() });
    let executable = skillbake::bake::bake(template.executable(), blob)
        .map_err(|fault| anyhow!("the template for `{target}` cannot take a library: {fault}"))?;
    let mut beside = Vec::new();
    for extra in extras(options) {
        let bytes = match extra {
            Extra::Checksum => release::checksum(output, &executable),
            Extra::Sbom => release::sbom(manifest, &executable, &record.crates),
            Extra::Mcpb => release::mcpb(manifest, &executable, target)?,
        };
        beside.push((extra.beside(output), bytes));
    }
    disk::rewrite(output, &executable, disk::Mode::Executable)?;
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
    for (path, bytes) in beside {
        files::write(&path, &bytes)?;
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

fn refuse_folder(output: &Path) -> Result<()> {
    if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
        bail!(
            "`{}` is a folder; name the file to write, as in `-o {}`",
            output.display(),
            files::word(&output.join("skills-server"))
        );
    }
    Ok(())
}

/// Where there are several targets, each server has its target in its name.
fn output_path(options: &Build, target: &str, is_one_of_several: bool) -> PathBuf {
    let has_extension = |path: &Path, wanted: &str| path.extension().is_some_and(|it| it == wanted);
    let mut output = options.output.clone();
    if options.mcpb && has_extension(&output, "mcpb") {
        output.set_extension("");
    }
    if is_one_of_several {
        if has_extension(&output, "exe") {
            output.set_extension("");
        }
        output.as_mut_os_string().push(format!("-{target}"));
    }
    if target.contains("windows") && !has_extension(&output, "exe") {
        output.add_extension("exe");
    }
    output
}
