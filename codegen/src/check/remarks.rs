//! Keeps the findings that a library passed with, for whoever reviews its server.

use std::collections::HashMap;
use std::path::PathBuf;

use skillbake_text::shorten;

use super::Finding;
use super::mask::Mask;
use crate::library::content::Place;
use crate::library::diagnostic::Severity;

/// Their messages name other skills, which a caller may not see, or paths as the user typed them,
/// which would make two builds of one library differ.
pub const SAID_IN_GENERAL: [&str; 5] =
    ["name-collision", "duplicate-name", "shadowed-skill", "similar-skills", "no-circular-deps"];
const MAX_MESSAGE: usize = 300;

/// By the real path of the file or folder.
pub type Remarks = HashMap<PathBuf, Vec<Remark>>;

/// A finding that did not keep its library from passing.
pub struct Remark {
    pub rule: &'static str,
    pub standing: Standing,
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Copy)]
pub enum Standing {
    Open(Severity),
    /// By the waiver at this place in the config.
    Waived(usize),
}

pub(super) fn of(
    open: &[(Severity, Finding)],
    waived: &[(usize, Finding)],
    mask: &Mask<'_>,
) -> Remarks {
    let mut remarks = Remarks::new();
    // No server is built, so nobody will read them.
    if open.iter().any(|(severity, _)| *severity == Severity::Error) {
        return remarks;
    }
    let open = open.iter().map(|(severity, finding)| (Standing::Open(*severity), finding));
    let waived = waived.iter().map(|(waiver, finding)| (Standing::Waived(*waiver), finding));
    for (standing, finding) in open.chain(waived) {
        let rule = finding.rule;
        let message = if SAID_IN_GENERAL.contains(&rule.id) {
            rule.summary.into()
        } else {
            shorten(&mask.printable(&finding.message), MAX_MESSAGE).into()
        };
        let line = match &finding.place {
            Place::Span(file, span) => Some(file.line(span.start.min(file.scannable().len())).0),
            Place::Path(_) => None,
        };
        let remark = Remark { rule: rule.id, standing, line, message };
        remarks.entry(finding.place.origin().disk.clone()).or_default().push(remark);
    }
    remarks
}
