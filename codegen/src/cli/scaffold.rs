//! `init` and `new`. Neither overwrites anything.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use skillbake_catalog::names;
use skillbake_exit::ExitStatus;
use skillbake_files::disk;
use skillbake_text::counted;

use super::{check, files, terminal};
use crate::check::Outcome;
use crate::commands::author;
use crate::gate;
use crate::library::name::slug;
use crate::library::selection::{Profile, Selection};
use crate::template::EmbeddedFile;

/// `starter` is the library to copy, if one is asked for.
pub fn init(named: Option<&Path>, starter: Option<&[EmbeddedFile]>) -> Result<ExitStatus> {
    let dir = named.unwrap_or(Path::new("skills"));
    // A new, nearly empty library beside the real one would pass every check.
    if named.is_none() && starter.is_none() && !dir.exists() {
        let found = read(Path::new(".")).map(|outcome| outcome.report.skills).unwrap_or_default();
        if let Some(skill) = found.first() {
            bail!(
                "there is no folder `skills`, but there are skills here, such as `{}`; name their folder, as in `skillbake init .`, or start a new library with `skillbake init skills`",
                skill.path
            );
        }
    }
    let config = dir.join("skillbake.toml");
    fs::create_dir_all(dir)
        .map_err(|error| anyhow!("cannot create `{}`: {error}", dir.display()))?;
    let name = author::server_name(&fs::canonicalize(dir)?, &fs::canonicalize(".")?);
    if let Some(starter) = starter {
        copy_starter(starter, dir, &name)?;
    } else if config.symlink_metadata().is_ok() {
        terminal::print(&format!("{} exists, and is left as it is\n", config.display()))?;
    } else {
        let outcome = read(dir)?;
        let report = &outcome.report;
        let broke = |rule| {
            report
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.rule == rule)
                .collect::<Vec<_>>()
        };
        let headless = broke("headers-required");
        // If no skill has a header, that is one diagnostic for all of them.
        let is_leeway = headless.is_empty()
            || (outcome.has_headers() && 2 * headless.len() <= report.skills.len());
        let profile = if is_leeway { Profile::Leeway } else { Profile::Standard };
        // The config comes last, so that an `init` which was cut short can be run again.
        if !broke("empty-library").is_empty() {
            let path = dir.join(author::EXAMPLE).join("SKILL.md");
            if write_if_absent(&path, &author::example_skill(profile)?)? {
                terminal::print(&format!("wrote {}, as an example\n", path.display()))?;
            }
        }
        files::write(&config, author::config(profile, &name).as_bytes())?;
        terminal::print(&format!(
            "wrote {}, with the profile `{}`\n",
            config.display(),
            profile.name()
        ))?;
    }
    let outcome = read(dir)?;
    check::keep_line_endings(&outcome)?;
    let report = outcome.report;
    check::note_errors(&report);
    if report.summary.passed {
        terminal::print(&format!("next: skillbake build {} -o skills-server\n", files::word(dir)))?;
    }
    Ok(ExitStatus::of_check(report.summary.passed))
}

pub fn new(folder: &str, dir: &Path, description: Option<&str>) -> Result<ExitStatus> {
    let valid = folder.split('/').map(slug).collect::<Vec<_>>().join("/");
    if valid != folder {
        bail!(
            "`{folder}` is not a valid name: use lower-case letters, digits and single hyphens, as in `{valid}`"
        );
    }
    if description.is_some_and(|text| text.trim().is_empty()) {
        bail!("--description is empty; say what the skill does, and when to use it");
    }
    let name = folder.rsplit('/').next().unwrap_or(folder);
    if names::BUILT_IN.iter().any(|tool| names::same(tool, name)) {
        bail!("`{name}` is the name of a built-in tool; choose another");
    }
    let (report, profile) = if dir.exists() {
        let outcome = read(dir)?;
        (outcome.report, outcome.library.setup.config.profile)
    } else {
        Default::default()
    };
    let path = dir.join(folder).join("SKILL.md");
    let taken = report
        .skills
        .iter()
        .chain(&report.agents)
        .find(|skill| skill.name == name)
        .map(|skill| skill.path.clone());
    if let Some(taken) = taken.or(path.symlink_metadata().ok().map(|_| path.display().to_string()))
    {
        bail!("`{name}` exists already, in `{taken}`; choose another name");
    }
    let skill = author::new_skill(folder, description, profile)?;
    // The skill comes last, so that a run that was killed can be repeated.
    let questions = dir.join(folder).join("evals").join("triggers.json");
    let has_new_questions = write_if_absent(&questions, author::QUESTIONS)?;
    files::write(&path, skill.as_bytes())?;
    let missing = match (description, profile) {
        (None, Profile::Leeway) => "description, header and steps",
        (None, Profile::Standard) => "description and steps",
        (Some(_), Profile::Leeway) => "header and steps",
        (Some(_), Profile::Standard) => "steps",
    };
    terminal::print(&format!("wrote {}; fill in its {missing}\n", path.display()))?;
    if has_new_questions {
        let questions = questions.display();
        terminal::print(&format!(
            "wrote {questions}; fill in its questions for `skillbake test`\n"
        ))?;
    }
    Ok(ExitStatus::Success)
}

/// Returns whether the file was written.
fn write_if_absent(path: &Path, text: &str) -> Result<bool> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    files::write(path, text.as_bytes())?;
    Ok(true)
}

fn read(dir: &Path) -> Result<Outcome> {
    Ok(gate::check(&Selection { dirs: vec![dir.into()], ..Selection::default() })?)
}

fn copy_starter(starter: &[EmbeddedFile], dir: &Path, name: &str) -> Result<()> {
    let mut wanted = Vec::new();
    for &(path, original) in starter {
        let mut bytes = original.to_vec();
        if path == Path::new("skillbake.toml") {
            let named = format!("name = \"{name}\"");
            bytes = str::from_utf8(original)?.replacen("name = \"starter\"", &named, 1).into();
        }
        let found = disk::read_if_there(&dir.join(path)).ok().flatten();
        if !found.is_some_and(|found| found == bytes || found == original) {
            wanted.push((path, bytes));
        }
    }
    if let Some((path, _)) =
        wanted.iter().find(|(path, _)| dir.join(path).symlink_metadata().is_ok())
    {
        bail!(
            "`{}` exists and is not the starter library's; name a new folder",
            dir.join(path).display()
        );
    }
    for (path, bytes) in &wanted {
        let mode =
            if bytes.starts_with(b"#!") { disk::Mode::Executable } else { disk::Mode::Plain };
        disk::replace(&dir.join(path), bytes, mode)?;
    }
    terminal::print(&format!("wrote {} to {}\n", counted(wanted.len(), "file"), dir.display()))
}
