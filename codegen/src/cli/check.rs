//! The commands that report on a library: `check`, `lock`, `graph` and `explain`.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use skillbake_catalog::lock::Lock;
use skillbake_catalog::{ToolsMode, lock, names};
use skillbake_exit::ExitStatus;
use skillbake_files::disk;
use skillbake_text::decode;

use super::args::{Gate, GraphFormat, Library, ReportFormat};
use super::{files, terminal};
use crate::check::{Outcome, RULES};
use crate::commands::{author, line_endings};
use crate::error::Error;
use crate::gate;
use crate::library::diagnostic::{Diagnostic, Report, Severity};
use crate::library::rule::Rule;
use crate::library::selection::Profile;
use crate::report::text::AddedForm;
use crate::report::{github, sarif, text};

pub fn check(options: &Gate, format: ReportFormat, is_verbose: bool) -> Result<ExitStatus> {
    // A warning that fails the check has to be dealt with, whoever wrote the skill.
    let added_form =
        if is_verbose || options.deny_warnings { AddedForm::InFull } else { AddedForm::SummedUp };
    let outcome = match (gate::check(&options.selection()), format) {
        (Ok(outcome), _) => outcome,
        (
            Err(Error::Config(diagnostic)),
            ReportFormat::Json | ReportFormat::Sarif | ReportFormat::Github,
        ) => {
            // A program that reads the report gets one all the same.
            let mut report =
                Report { diagnostics: vec![(*diagnostic).clone()], ..Report::default() };
            report.summary.tools = ToolsMode::Auto.name();
            terminal::print(&render(&report, format, added_form))?;
            return Err(Error::Config(diagnostic).into());
        }
        (Err(error), _) => return Err(error.into()),
    };
    terminal::print(&render(&outcome.report, format, added_form))?;
    let passed = outcome.report.summary.passed;
    // The process ends next, which frees a large library far sooner.
    std::mem::forget(outcome);
    Ok(ExitStatus::of_check(passed))
}

fn render(report: &Report, format: ReportFormat, added_form: AddedForm) -> String {
    match format {
        ReportFormat::Text => text::render(report, added_form, terminal::color()),
        ReportFormat::Json => {
            serde_json::to_string_pretty(report).expect("a report has string keys") + "\n"
        }
        ReportFormat::Sarif => format!("{:#}\n", sarif::render(report)),
        ReportFormat::Github => github::render(report),
    }
}

/// Shows the errors and the first notes in full and only counts the warnings, for a command whose
/// job is another.
pub fn note_errors(report: &Report) {
    const MAX_NOTES: usize = 10;

    let is_denied = !report.summary.passed && report.count(Severity::Error) == 0;
    let fails =
        |found: &&Diagnostic| found.severity == Severity::Error || (is_denied && !found.is_note());
    for diagnostic in report.notes().take(MAX_NOTES).chain(report.diagnostics.iter().filter(fails))
    {
        terminal::note(&format!("{}\n\u{1b}[0m", text::diagnostic(diagnostic, true)));
    }
    let has_more =
        (report.count(Severity::Warning) > 0 && !is_denied) || report.notes().count() > MAX_NOTES;
    let rest = if has_more { ", which `skillbake check` shows" } else { "" };
    terminal::note(&format!("{}{rest}", text::summary(report)));
}

pub fn lock(library: &Library, force: bool) -> Result<ExitStatus> {
    let mut outcome = gate::check(&library.selection())?;
    // A skill at the library's root may take the new file in.
    if outcome.report.summary.passed && keep_line_endings(&outcome)? {
        outcome = gate::check(&library.selection())?;
    }
    note_errors(&outcome.report);
    let Some(lock) = outcome.lock() else { return Ok(ExitStatus::Failure) };
    refuse_converted(&outcome)?;
    if let Err(cause) = Lock::read(lock.as_bytes()) {
        bail!("the lock file would not open, since {cause}; split the library");
    }
    let path = library.dirs[0].join("skillbake.lock");
    let old = disk::read_if_there(&path)?.unwrap_or_default();
    let new = decode::stored_like(&old, &lock);
    if new == old {
        return terminal::finish(&format!("{} is up to date\n", path.display()));
    }
    if !force {
        // A damaged lock file is ours by its name, but a link may lead to anything.
        disk::refuse_foreign(&path, |old| match Lock::read(old) {
            Ok(_) => true,
            Err(lock::Error::Newer(_)) => false,
            Err(_) => !path.is_symlink(),
        })?;
    }
    files::write(&path, &new)?;
    terminal::finish(&format!("wrote {}\n", path.display()))
}

/// A lock file of such bytes would pass here, and fail in every other clone.
fn refuse_converted(outcome: &Outcome) -> Result<()> {
    let pinned: HashSet<_> = outcome.checked_files().collect();
    let converted = line_endings::converted(outcome.pinned_paths()[0]);
    let is_pinned =
        |file: &&PathBuf| pinned.contains(file.as_path()) && !file.ends_with("skillbake.toml");
    if let Some(file) = converted.iter().find(is_pinned) {
        bail!(
            "`{}` has CRLF here and LF in git, so nothing was locked; commit .gitattributes and lock in a new clone, or run `git add --renormalize .` to keep the files as they are here, and lock again",
            file.display()
        );
    }
    Ok(())
}

/// Returns whether a file was written.
pub fn keep_line_endings(outcome: &Outcome) -> Result<bool> {
    let pinned = outcome.pinned_paths();
    let added = line_endings::keep(&pinned)?;
    for line_endings::Added { file, line } in &added {
        let here = std::fs::canonicalize(".")?;
        let shown = file.strip_prefix(here).unwrap_or(file).display();
        terminal::print(&format!(
            "wrote `{line}` to {shown}, so that every checkout has the same bytes\n"
        ))?;
    }
    Ok(!added.is_empty())
}

/// A library with faults has a graph too, which is how one finds the way out of a cycle.
pub fn graph(library: &Library, format: GraphFormat, of_similar: bool) -> Result<ExitStatus> {
    let outcome = gate::check(&library.selection())?;
    terminal::print(&match format {
        GraphFormat::Mermaid if of_similar => author::clusters::mermaid(&outcome),
        GraphFormat::Dot if of_similar => author::clusters::dot(&outcome),
        GraphFormat::Mermaid => author::mermaid(&outcome),
        GraphFormat::Dot => author::dot(&outcome),
    })?;
    if !outcome.report.summary.passed {
        terminal::note(&format!(
            "{}; `skillbake check` shows them",
            text::summary(&outcome.report)
        ));
    }
    Ok(ExitStatus::of_check(outcome.report.summary.passed))
}

pub fn explain(name: Option<&str>, all: bool) -> Result<ExitStatus> {
    let levels = |rule: &Rule| {
        [Profile::Leeway, Profile::Standard].map(|profile| rule.default_level(profile))
    };
    let page = |rule: &Rule| {
        let level = match levels(rule) {
            _ if rule.is_fixed() => "Always an error".into(),
            [leeway, standard] if leeway == standard => format!("Level: {leeway}"),
            [leeway, standard] => {
                format!("Level: {leeway} under `leeway`, {standard} under `standard`")
            }
        };
        format!("## {}\n\n{}. {level}.\n\n{}\n", rule.id, rule.summary, rule.page.trim())
    };
    let mut out = String::new();
    if let Some(name) = name {
        let rule = Rule::named(&names::canonical(name)).ok_or_else(|| {
            let near = names::suggestion(name, RULES.iter().map(|rule| rule.id));
            anyhow!(
                "there is no rule `{name}`; {}",
                near.unwrap_or("`skillbake explain` lists them".into())
            )
        })?;
        out = page(rule);
    } else if all {
        out += "# Rules\n\n<!-- Generated by `skillbake explain --all`. -->\n\n\
            `[rules]` in [the config](library.md#the-config) sets a rule's level, and a `[[waiver]]` accepts one finding.\n\n\
            | Rule | Fault | leeway | standard |\n|---|---|---|---|\n";
        for rule in RULES {
            let _ = writeln!(
                out,
                "| [`{0}`](#{0}) | {1} | {2} |",
                rule.id,
                rule.summary,
                levels(rule).join(" | ")
            );
        }
        out.extend(RULES.iter().map(|rule| format!("\n{}", page(rule))));
    } else {
        out = format!("{:20} {:7} {:9} FAULT\n", "RULE", "LEEWAY", "STANDARD");
        for rule in RULES {
            let [leeway, standard] = levels(rule);
            let _ = writeln!(out, "{:20} {leeway:7} {standard:9} {}", rule.id, rule.summary);
        }
    }
    terminal::finish(&out)
}
