//! The risky acts in a library, found once for the rules that report them.

use std::sync::Arc;

use skillbake_files::digest::Digest;
use skillbake_text::one_line;

use super::{Advice, Finding, Findings};
use crate::analysis::risk::{Act, Kind};
use crate::library::content::{Content, Place};
use crate::library::diagnostic::Severity;
use crate::parse::Library;

pub struct Risks<'l>(Vec<(&'l Arc<Content>, &'l Act)>);

impl<'l> Risks<'l> {
    /// `acts` are those of each embedded file.
    pub fn of(library: &'l Library, acts: &'l [Vec<Act>]) -> Self {
        let meant = |(file, acts): (&'l Arc<Content>, &'l Vec<Act>)| {
            acts.iter().filter(|act| !act.is_excused).map(move |act| (file, act))
        };
        Self(library.embedded().into_iter().zip(acts).flat_map(meant).collect())
    }

    pub(super) fn report(&self, kind: Kind, help: &str, findings: &mut Findings) {
        for (file, act) in self.0.iter().filter(|(_, act)| act.kind == kind) {
            let colon = if act.object.is_empty() { "" } else { ": " };
            let message = format!("this {}{colon}{}", act.does, act.object);
            let finding = if act.span.is_empty() {
                let finding = findings.add(Place::Path(file.origin.clone()), message, help);
                waivable(finding, &file.digest().hex())
            } else {
                // Any change to its lines ends a waiver.
                let lines = file.line(act.span.start).1.start..file.line(act.span.end - 1).1.end;
                let text = String::from_utf8_lossy(&file.scannable()[lines]);
                waivable(findings.add(file.at(act.span.clone()), message, help), &text)
            };
            if !act.is_hostile {
                finding.usual_severity = Some(Severity::Warning);
            }
        }
    }
}

/// Gives a finding a fingerprint of `text`, so that a waiver can name it alone.
pub(super) fn waivable<'f>(finding: &'f mut Finding, text: &str) -> &'f mut Finding {
    let fingerprint = Digest::of_json(&(finding.rule.id, one_line(text))).hex()[..16].to_owned();
    finding.fingerprint = Some(fingerprint);
    finding.advise("if it is safe", Advice::Waive)
}
