//! What `add`, `update` and `remove` print of a change: counts, what needs a decision, and the
//! next step.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use skillbake_exit::ExitStatus;
use skillbake_text::{counted, shorten};

use super::{files, terminal};
use crate::commands::diff::Diff;
use crate::config::LOCK_FILE;
use crate::library::diagnostic::{Diagnostic, Report, Severity};
use crate::report::screen::{self, Line, Section};
use crate::report::text;

/// The lines of a review, less the few on standard error that close it.
const HEIGHT: usize = 50;
/// So many sources get a line of their own.
const MAX_HEADLINES: usize = 5;

pub struct Review<'r> {
    /// What was done, a line for each source.
    pub headlines: Vec<String>,
    pub notes: Vec<String>,
    pub diff: &'r Diff,
    pub before: &'r Report,
    pub after: &'r Report,
    pub library: &'r Path,
    /// Whether the same command, run again, can tell all that it has changed.
    pub is_repeatable: bool,
}

impl Review<'_> {
    pub fn print(&self, is_verbose: bool) -> Result<ExitStatus> {
        let errors = self.new_errors();
        if is_verbose {
            terminal::print(&self.in_full())?;
            for found in self.after.notes().chain(errors.iter().copied()) {
                terminal::note(&format!("{}\n\u{1b}[0m", text::diagnostic(found, true)));
            }
        } else {
            terminal::print(&self.in_brief(&errors))?;
        }
        self.note_next_step(self.after.count(Severity::Error) - errors.len());
        Ok(ExitStatus::Success)
    }

    /// An error that has only moved to another line is not new.
    fn new_errors(&self) -> Vec<&Diagnostic> {
        let mut known = HashMap::<_, usize>::new();
        for error in errors_of(self.before) {
            *known.entry(identity(error)).or_default() += 1;
        }
        let mut new = Vec::new();
        for error in errors_of(self.after) {
            match known.get_mut(&identity(error)) {
                Some(count) if *count > 0 => *count -= 1,
                _ => new.push(error),
            }
        }
        // Secrets and risky acts have a fingerprint.
        new.sort_by_key(|error| (error.fingerprint.is_none(), error.rule));
        new
    }

    fn in_full(&self) -> String {
        let headlines = self.headlines.iter().map(|line| format!("{line}\n"));
        let notes = self.notes.iter().map(|note| format!("  {note}\n"));
        self.diff.to_text() + "\n" + &String::from_iter(headlines.chain(notes))
    }

    fn in_brief(&self, errors: &[&Diagnostic]) -> String {
        let mut out = String::new();
        out.extend(self.headlines.iter().take(MAX_HEADLINES).map(|line| format!("{line}\n")));
        if self.headlines.len() > MAX_HEADLINES {
            let more = counted(self.headlines.len() - MAX_HEADLINES, "more source");
            out += &format!("and {more}\n");
        }
        out += &(self.diff.counts() + "\n");

        let lines = errors.iter().map(|error| error_line(error)).collect();
        let mut sections = vec![Section { title: "New errors", is_grave: true, lines }];
        sections.extend(self.diff.brief());
        let lines = self.notes.iter().map(|note| note_line(note)).collect();
        sections.push(Section { title: "Notes", is_grave: false, lines });

        let rest = self.where_the_rest_is();
        let room = |out: &str| HEIGHT.saturating_sub(out.lines().count() + rest.lines().count());
        out += &screen::fit(&sections, room(&out));
        let texts = self.diff.texts_as_text();
        if texts.lines().count() <= room(&out) && texts.len() <= room(&out) * screen::MAX_WIDTH {
            out += &texts;
        }
        out + &rest
    }

    fn where_the_rest_is(&self) -> String {
        if self.is_repeatable {
            return "\nThe same command with `--verbose` shows all of it.\n".into();
        }
        let lock = self.library.join(LOCK_FILE);
        let library = std::path::absolute(self.library).unwrap_or_default();
        let is_in_repository = library.ancestors().any(|folder| folder.join(".git").exists());
        if !lock.is_file() && !is_in_repository {
            return "\nWith a lock file, `skillbake diff` would list each change, as `--verbose` does.\n".into();
        }
        let old = if lock.is_file() { files::word(&lock) } else { "HEAD".into() };
        let library = files::word(self.library);
        format!("\n`skillbake diff {old} {library}` lists each change, as `--verbose` does.\n")
    }

    fn note_next_step(&self, earlier_errors: usize) {
        let is_default = self.library == Path::new("skills");
        let dir =
            if is_default { String::new() } else { format!(" {}", files::word(self.library)) };
        let rest = if self.after.diagnostics.is_empty() {
            String::new()
        } else {
            format!(", which `skillbake check{dir}` shows")
        };
        terminal::note(&format!("{}{rest}", text::summary(self.after)));
        if earlier_errors > 0 {
            terminal::note(&format!(
                "The library had {} before.",
                counted(earlier_errors, "error")
            ));
        }
        terminal::note(&if self.after.summary.passed {
            format!("next: review the change, then run `skillbake lock{dir}`")
        } else {
            format!(
                "The change is in place, but the library builds no server until its errors are mended or waived.\nnext: skillbake check{dir}"
            )
        });
    }
}

fn errors_of(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    report.diagnostics.iter().filter(|found| found.severity == Severity::Error)
}

fn identity(error: &Diagnostic) -> (&str, &str, &str, Option<&str>) {
    (error.rule, &error.path, &error.message, error.fingerprint.as_deref())
}

fn error_line(Diagnostic { rule, message, path, line, .. }: &Diagnostic) -> Line {
    let message = shorten(message, screen::MAX_WIDTH / 2);
    Line::new(rule, format!("error[{rule}]: {message} ({path}:{line})"))
}

/// A note's first word says what kind it is, as in "left out".
fn note_line(note: &str) -> Line {
    Line::new(note.split(' ').next().unwrap_or_default(), note.into())
}
