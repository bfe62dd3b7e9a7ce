//! Runs every rule on a library, applies its levels and waivers, and decides whether it passes.

mod diagnose;
pub mod mask;
mod rules;
mod summary;
pub mod waivers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillbake_tables::secrets::{self, Scanner};

use crate::config::{Invalid, Profile, Setting};
use crate::parse::Library;
use crate::report::{Level, Report};
use crate::source::{Place, Source};
use crate::{Error, Selection};
use mask::Mask;
pub use rules::RULES;

/// One rule of the gate.
pub struct Rule {
    /// Its name, in diagnostics and in the config.
    pub id: &'static str,
    /// The fault, in a line.
    pub summary: &'static str,
    /// Why it matters, an example and the fix, in Markdown.
    pub page: &'static str,
    weight: Weight,
    check: fn(&Subject<'_>, &mut Findings),
}

/// What a rule's finding counts as, unless the config says otherwise.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    /// An error that no config turns off or waives: there would be nothing sound to build.
    Fixed,
    Error,
    /// An error under `leeway`, and off under `standard`.
    Leeway,
    Warning,
}

/// A checked library, whatever the verdict.
pub struct Outcome {
    /// What was found.
    pub report: Report,
    pub(crate) library: Library,
}

/// A library that has passed. Only [`Outcome::passed`] makes one, and only one can be emitted.
pub struct CheckedLibrary(pub(crate) Library);

/// What a rule looks at.
struct Subject<'l> {
    library: &'l Library,
    selection: &'l Selection,
    mask: &'l Mask<'l>,
}

/// A fault as a rule states it, before levels, waivers and masking.
struct Finding {
    rule: &'static Rule,
    place: Place,
    message: String,
    help: String,
    label: &'static str,
    fingerprint: Option<String>,
}

/// Gathers one rule's findings.
struct Findings {
    rule: &'static Rule,
    found: Vec<Finding>,
}

pub fn check(library: Library, selection: &Selection) -> Result<Outcome, Error> {
    let config = &library.sources.config;
    let mask = Mask::of_library(&library, selection);
    let subject = Subject { library: &library, selection, mask: &mask };
    let level = |finding: &Finding| {
        config.level(finding.rule, library.sources.layers[finding.place.origin().layer].profile)
    };
    let run = |rule: &&'static Rule| {
        let mut findings = Findings { rule, found: Vec::new() };
        let layers = &library.sources.layers;
        if layers.iter().any(|layer| config.level(rule, layer.profile).is_some()) {
            (rule.check)(&subject, &mut findings);
        }
        findings.found
    };
    let mut findings: Vec<_> =
        crate::parallel::map(RULES, drop, run).into_iter().flatten().collect();
    findings.retain(|finding| level(finding).is_some());
    let waived = waivers::apply(&library, &mut findings)?;
    rules::say_once(&library, &mut findings);

    let levelled = findings.into_iter().filter_map(|finding| Some((level(&finding)?, finding)));
    let mut levelled = levelled.collect();
    rules::drop_if_explained(&mut levelled);
    let (diagnostics, described) = crate::parallel::join(
        || diagnose::all(levelled, &mask),
        || summary::describe(&library, &mask),
    );
    let mut report = Report { diagnostics, ..described };
    let denied = selection.deny_warnings && report.count(Level::Warning) > 0;
    report.summary.passed = report.count(Level::Error) == 0 && !denied;
    report.summary.waived = waived;
    Ok(Outcome { report, library })
}

/// The error for a config that cannot be used.
pub fn invalid_config(file: &Arc<Source>, fault: Invalid) -> Error {
    let tables = secrets::generate(&[]).expect("the built-in formats are valid");
    let mask = Mask::of_files(Scanner::new(&tables), &[file], &Selection::default());
    let mut findings = Findings { rule: &rules::INVALID_CONFIG, found: Vec::new() };
    findings.add(file.at(fault.span), fault.message, fault.help);
    Error::Config(Box::new(diagnose::one(Level::Error, &findings.found[0], &mask)))
}

impl Outcome {
    /// The library, if it may be built.
    pub fn passed(self) -> Option<CheckedLibrary> {
        self.report.summary.passed.then_some(CheckedLibrary(self.library))
    }

    /// The text of the library's `skillbake.lock`, if it has passed.
    pub fn lock(&self) -> Option<String> {
        self.report.summary.passed.then(|| crate::lock::of(&self.library).to_text())
    }

    /// The real path of each file that the rules looked at, or that is a copy of one.
    pub fn checked_files(&self) -> impl Iterator<Item = &Path> {
        let copies = self
            .library
            .skills
            .iter()
            .flat_map(|skill| &skill.copies)
            .flat_map(|copy| copy.members());
        self.library
            .files()
            .into_iter()
            .chain(copies.map(|file| &file.source))
            .map(|file| file.origin.disk.as_path())
    }

    /// The files and folders whose change calls for a new check.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.library.sources.inputs
    }
}

impl Rule {
    /// The rule with this name.
    pub fn named(id: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.id == id)
    }

    /// `error`, `warn` or `off`: its level under a profile, unless the config sets one.
    pub fn default_level(&self, profile: Profile) -> &'static str {
        match self.setting(profile) {
            Setting::Error => "error",
            Setting::Warn => "warn",
            Setting::Off => "off",
        }
    }

    /// Whether it is an error that no config turns off or waives.
    pub fn is_fixed(&self) -> bool {
        self.weight == Weight::Fixed
    }

    pub(crate) fn setting(&self, profile: Profile) -> Setting {
        match (self.weight, profile) {
            (Weight::Leeway, Profile::Standard) => Setting::Off,
            (Weight::Warning, _) => Setting::Warn,
            _ => Setting::Error,
        }
    }
}

impl Findings {
    fn add(
        &mut self,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let (rule, message, help) = (self.rule, message.into(), help.into());
        self.found.push(Finding { rule, place, message, help, label: "", fingerprint: None });
        self.found.last_mut().expect("one was just added")
    }
}
