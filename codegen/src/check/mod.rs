//! Runs every rule on a library, applies its levels and waivers, and decides whether it passes.

pub mod mask;
mod risks;

mod diagnose;
mod remarks;
mod rules;
mod summary;

mod waivers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mask::Mask;
use rayon::prelude::*;
use risks::Risks;
pub use rules::RULES;
use skillbake_catalog::names;
use skillbake_secrets::Scanner;

use crate::analysis::similarity;
use crate::analysis::similarity::Neighbour;
use crate::config::Invalid;
use crate::discover::Model;
use crate::library::calendar::BadEpoch;
use crate::library::content::{Content, Place};
use crate::library::diagnostic::{Diagnostic, Report, Severity};
use crate::library::rule::Rule;
use crate::library::selection::Selection;
use crate::parse::Library;

/// Finding the nearest name reads every name, so a rule stops suggesting after this many.
const MAX_COMPARISONS: usize = 100_000;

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
    risks: &'l Risks<'l>,
    /// By skill.
    neighbours: &'l [Vec<Neighbour>],
}

/// A fault as a rule states it, before levels, waivers and masking.
struct Finding {
    rule: &'static Rule,
    place: Place,
    message: String,
    help: String,
    label: &'static str,
    fingerprint: Option<String>,
    /// Its level in the place of its rule's error, unless the config sets one. What honest skills
    /// do too is a warning.
    usual_level: Option<Severity>,
    /// Whether it needs no saying beside an error of `unreadable-skill` or `size-limit`.
    follows_from_unread: bool,
}

/// Gathers one rule's findings.
struct Findings {
    rule: &'static Rule,
    found: Vec<Finding>,
    comparisons: usize,
}

pub fn check(mut library: Library, selection: &Selection) -> Result<Outcome, BadEpoch> {
    let config = &library.setup.config;
    // Each starts with work for one thread, so they run side by side and not inside their rules.
    let (neighbours, (mask, risks)) = rayon::join(
        || similarity::neighbours(&library),
        || rayon::join(|| Mask::of_library(&library, selection), || Risks::of(&library)),
    );
    let subject = Subject {
        library: &library,
        selection,
        mask: &mask,
        risks: &risks,
        neighbours: &neighbours,
    };
    let level = |finding: &Finding| {
        let layer = &library.setup.layers[finding.place.origin().layer];
        match config.severity(finding.rule, layer.profile)? {
            Severity::Error if !config.rules.contains_key(finding.rule.id) => {
                Some(finding.usual_level.unwrap_or(Severity::Error))
            }
            severity => Some(severity),
        }
    };
    let run = |(&rule, check): (&&'static Rule, &rules::Check)| {
        let mut findings = Findings::of(rule);
        let layers = &library.setup.layers;
        if layers.iter().any(|layer| config.applies(rule, layer.profile)) {
            check(&subject, &mut findings);
        }
        findings.found
    };
    let mut findings: Vec<_> =
        RULES.par_iter().zip(rules::CHECKS).with_max_len(1).flat_map_iter(run).collect();
    findings.retain(|finding| level(finding).is_some());
    let waived = waivers::apply(&library, &mut findings)?;
    rules::say_once(&library, &mut findings);

    let levelled = findings.into_iter().filter_map(|finding| Some((level(&finding)?, finding)));
    let mut levelled = levelled.collect();
    rules::drop_if_explained(&mut levelled);
    let remarks = remarks::of(&levelled, &waived, &mask);
    let (diagnostics, described) =
        rayon::join(|| diagnose::all(levelled, &mask), || summary::describe(&library, &mask));
    let mut report = Report { diagnostics, ..described };
    let denied = selection.deny_warnings && report.count(Severity::Warning) > 0;
    report.summary.passed = report.count(Severity::Error) == 0 && !denied;
    report.summary.waived = waived.len();
    library.remarks = remarks;
    let skills_of = |near: &Vec<Neighbour>| near.iter().map(|it| it.skill).collect();
    library.neighbours = neighbours.iter().map(skills_of).collect();
    Ok(Outcome { report, library })
}

/// The diagnostic for a config that cannot be used.
pub fn invalid_config(file: &Arc<Content>, fault: Invalid) -> Diagnostic {
    let tables = skillbake_secrets::build_table(&[]).expect("the built-in formats are valid");
    let mask = Mask::of_files(Scanner::new(&tables), &[file], &Selection::default());
    let mut findings = Findings::of(&rules::INVALID_CONFIG);
    findings.add(file.at(fault.span), fault.message, fault.help);
    diagnose::one(Severity::Error, &findings.found[0], &mask)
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
            .entries
            .iter()
            .flat_map(|skill| &skill.copies)
            .flat_map(|copy| copy.members());
        self.library
            .files()
            .into_iter()
            .chain(copies.map(|file| &file.content))
            .chain(self.library.setup.model.iter().flat_map(Model::files))
            .map(|file| file.origin.disk.as_path())
    }

    /// The real path of each folder and file that the lock file pins the bytes in, the first
    /// layer's first.
    pub fn pinned_paths(&self) -> Vec<&Path> {
        let setup = &self.library.setup;
        let roots = setup.layers.iter().map(|layer| &layer.root).chain(&setup.agents);
        let files = setup.governance.iter().chain(setup.model.iter().flat_map(Model::files));
        roots.chain(files.map(|file| &file.origin)).map(|origin| origin.disk.as_path()).collect()
    }

    /// Whether any skill has a Leeway header.
    #[doc(hidden)]
    pub fn has_headers(&self) -> bool {
        self.library.entries.iter().any(|entry| entry.document.header.is_some())
    }

    /// Whether its server needs the code that runs a model.
    #[doc(hidden)]
    pub fn has_model(&self) -> bool {
        self.library.setup.model.is_some()
    }

    /// The files and folders whose change calls for a new check.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.library.inputs
    }
}

impl Rule {
    /// The rule with this name.
    pub fn named(id: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.id == id)
    }
}

impl Findings {
    fn of(rule: &'static Rule) -> Self {
        Self { rule, found: Vec::new(), comparisons: 0 }
    }

    /// ``did you mean `a`?``, if a candidate is near and the rule has not asked too often.
    fn suggest<'c>(
        &mut self,
        name: &str,
        candidates: impl Iterator<Item = &'c str>,
    ) -> Option<String> {
        self.suggest_if(name, candidates, |_| true)
    }

    fn suggest_if<'c>(
        &mut self,
        name: &str,
        candidates: impl Iterator<Item = &'c str>,
        is_eligible: impl Fn(&&str) -> bool,
    ) -> Option<String> {
        if self.comparisons > MAX_COMPARISONS {
            return None;
        }
        names::suggestion(name, candidates.inspect(|_| self.comparisons += 1).filter(is_eligible))
    }

    fn add(
        &mut self,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let (rule, message, help) = (self.rule, message.into(), help.into());
        self.found.push(Finding {
            rule,
            place,
            message,
            help,
            label: "",
            fingerprint: None,
            usual_level: None,
            follows_from_unread: false,
        });
        self.found.last_mut().expect("one was just added")
    }
}
