//! What a check found, as data.
//!
//! Every string in a report has been through the mask, so no renderer can repeat a secret.

use std::ops::Range;

use serde::Serialize;

/// The result of a check. Serialised, it is `--format json`.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// Every skill that could be read, faulty ones included.
    pub skills: Vec<Listed>,
    /// Every agent that could be read.
    pub agents: Vec<Listed>,
    /// The faults, by path and line.
    pub diagnostics: Vec<Diagnostic>,
    /// What lies in the library's folders and is not embedded.
    pub left_out: Vec<LeftOut>,
    /// The library in figures.
    pub summary: Summary,
}

/// A skill or an agent, as it would be served.
#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub path: String,
    pub description: String,
    pub tags: Vec<String>,
    pub title: String,
    pub category: Option<String>,
    pub capabilities: Vec<String>,
    pub version: Option<String>,
    pub tier: Option<String>,
    pub priority: Option<String>,
    pub license: Option<String>,
    pub dependencies: Vec<String>,
    pub phases: Vec<String>,
    pub files: Vec<String>,
}

/// One fault.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    /// The rule's name.
    pub rule: &'static str,
    /// Whether it fails the check.
    #[serde(rename = "level")]
    pub severity: Severity,
    /// The file or folder, as the user would type it.
    pub path: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// The column after the fault's last character in that line.
    #[serde(skip)]
    pub(crate) end_column: usize,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// What a waiver names this finding by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    #[serde(skip)]
    pub(crate) excerpt: Option<Excerpt>,
    /// Whether it is about the form of something that `add` took, which is not the user's to mend.
    #[serde(skip)]
    pub(crate) is_of_added_form: bool,
}

/// The offending line, fit to be printed.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
    pub label: &'static str,
}

/// How much a fault weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// No executable is built.
    Error,
    /// Fails the check only under `--deny-warnings`.
    Warning,
    /// Only shown: it fails no check, even under `--deny-warnings`.
    Note,
}

/// A path that is not embedded.
#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    /// As the user would type it.
    pub path: String,
    /// Why.
    pub reason: String,
}

/// A library in figures.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// Whether the library may be built.
    pub passed: bool,
    /// The profile of the first layer.
    pub profile: &'static str,
    /// The files to embed.
    pub files: usize,
    /// Their size.
    pub bytes: usize,
    /// The mode that `tools/list` comes out in.
    pub tools: &'static str,
    /// An estimate of what `tools/list` costs a model's context.
    pub listing_tokens: usize,
    /// The findings that a waiver covers.
    pub waived: usize,
}

impl Report {
    /// The number of diagnostics of one severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|found| found.severity == severity).count()
    }

    /// The diagnostics that are notes.
    pub fn notes(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_note())
    }
}

impl Diagnostic {
    /// Whether it is only shown, and fails no check, even under `--deny-warnings`.
    pub fn is_note(&self) -> bool {
        self.severity == Severity::Note
    }
}
