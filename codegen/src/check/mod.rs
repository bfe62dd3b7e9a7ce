//! Runs every rule on a library, applies its levels and waivers, and decides whether it passes.

mod finding;
pub mod mask;

mod advice;
mod diagnose;
pub mod remarks;
mod risks;
mod summary;

mod outcome;
mod subject;

mod rules;

mod waivers;

use std::sync::Arc;

use advice::Adviser;
use finding::{Advice, Finding, Findings};
use mask::Mask;
pub use outcome::{CheckedLibrary, Outcome};
use rayon::prelude::*;
use risks::Risks;
pub use rules::RULES;
use skillbake_secrets::Scanner;
use subject::Subject;

use crate::analysis::Analysis;
use crate::config::Invalid;
use crate::library::calendar::BadEpoch;
use crate::library::content::Content;
use crate::library::diagnostic::{Diagnostic, Report, Severity};
use crate::library::rule::Rule;
use crate::library::secret_table;
use crate::library::selection::Selection;
use crate::parse::Library;

/// `vectors` are the search model's, if the library has one.
pub fn check(
    library: Library,
    vectors: Vec<Vec<i8>>,
    selection: &Selection,
) -> Result<Outcome, BadEpoch> {
    // Each starts with work for one thread, so they run side by side and not inside their rules.
    let (analysis, mask) =
        rayon::join(|| Analysis::of(&library, vectors), || Mask::of_library(&library, selection));
    let mut findings = run_rules(&Subject {
        library: &library,
        selection,
        mask: &mask,
        risks: &Risks::of(&library, &analysis.acts),
        analysis: &analysis,
    });
    findings.retain(|finding| severity(&library, finding).is_some());
    let waived = waivers::apply(&library, &mut findings)?;
    rules::say_once(&library, &mut findings);

    let adviser = Adviser::of(&library);
    for finding in &mut findings {
        // A bundle's config lies in a temporary folder, and is its sender's to edit.
        if !selection.confined {
            adviser.write_out(finding);
        }
        let is_added = library.setup.layers[finding.place.origin().layer].upstream.is_some();
        finding.is_of_added_form = is_added && rules::is_of_form(finding.rule);
    }

    let weigh = |finding| Some((severity(&library, &finding)?, finding));
    let mut open = findings.into_iter().filter_map(weigh).collect();
    rules::drop_if_explained(&mut open);
    let remarks = remarks::of(&open, &waived, &mask);

    let (diagnostics, described) =
        rayon::join(|| diagnose::all(open, &mask), || summary::describe(&library, &mask));
    let mut report = Report { diagnostics, ..described };
    let is_denied = selection.deny_warnings && report.count(Severity::Warning) > 0;
    report.summary.passed = report.count(Severity::Error) == 0 && !is_denied;
    report.summary.waived = waived.len();
    Ok(Outcome { report, library, analysis, remarks })
}

/// The diagnostic for a config that cannot be used.
pub fn invalid_config(file: &Arc<Content>, fault: Invalid) -> Diagnostic {
    let mask = Mask::of_files(Scanner::new(secret_table::BUILT_IN), &[file], &Selection::default());
    let mut findings = Findings::of(&rules::INVALID_CONFIG);
    findings.add(file.at(fault.span), fault.message, fault.help);
    diagnose::one(Severity::Error, &findings.found[0], &mask)
}

#[cfg(feature = "cli")]
impl Rule {
    /// The rule with this name.
    pub fn named(id: &str) -> Option<&'static Self> {
        RULES.iter().copied().find(|rule| rule.id == id)
    }
}

/// Runs each rule that is on in some layer.
fn run_rules(subject: &Subject<'_>) -> Vec<Finding> {
    let setup = &subject.library.setup;
    let run = |(&rule, check): (&&'static Rule, &rules::Check)| {
        let mut findings = Findings::of(rule);
        if setup.layers.iter().any(|layer| setup.config.applies(rule, layer.profile)) {
            check(subject, &mut findings);
        }
        findings.found
    };
    RULES.par_iter().zip(rules::CHECKS).with_max_len(1).flat_map_iter(run).collect()
}

/// What a finding counts as, unless its rule is off in the layer where it lies.
fn severity(library: &Library, finding: &Finding) -> Option<Severity> {
    let config = &library.setup.config;
    let layer = &library.setup.layers[finding.place.origin().layer];
    let of_rule = config.severity(finding.rule, layer.profile)?;
    let is_default = !config.rules.contains_key(finding.rule.id);
    match finding.usual_severity {
        Some(usual) if is_default && of_rule == Severity::Error => Some(usual),
        _ => Some(of_rule),
    }
}
