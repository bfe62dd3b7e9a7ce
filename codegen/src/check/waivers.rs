//! Drops the findings that a waiver covers, and reports the waivers that cover none.

use super::{Finding, Findings, rules};
use crate::calendar::{BadEpoch, today};
use crate::config::{Waiver, folder_key};
use crate::glob::Globs;
use crate::parse::Library;
use crate::source::join;

/// Returns how many findings were waived.
pub(super) fn apply(library: &Library, findings: &mut Vec<Finding>) -> Result<usize, BadEpoch> {
    let Some(file) = &library.setup.config_file else { return Ok(0) };
    let before = findings.len();
    let mut stale = Findings { rule: &rules::STALE_WAIVER, found: Vec::new() };
    for waiver in &library.setup.config.waiver {
        let Waiver { rule, path, expires, .. } = waiver;
        if let Some(expires) = expires
            && expires.get_ref().0 < today()?
        {
            let message =
                format!("the waiver of `{rule}` for `{path}` expired on {}", expires.get_ref().0);
            stale.add(
                file.at(expires.span()),
                message,
                "mend what it covered and remove it, or set a new date",
            );
            continue;
        }
        let key = folder_key(path.get_ref());
        let paths = Globs::from_root(&key);
        // A secret is waived in one file, so that a copy of it elsewhere is still found.
        let is_named = |path: &String| {
            if rule.get_ref() == "no-secrets-in-code" {
                *path == key
            } else {
                paths.as_ref().is_ok_and(|paths| paths.matches(path))
            }
        };
        let covers = |finding: &Finding| {
            let origin = finding.place.origin();
            finding.rule.id == rule.get_ref()
                && (waiver.fingerprint.is_none() || waiver.fingerprint == finding.fingerprint)
                && [
                    &origin.relative,
                    &join(library.setup.layers[origin.layer].qualifier(), &origin.relative),
                ]
                .into_iter()
                .any(is_named)
        };
        let unwaived = findings.len();
        findings.retain(|finding| !covers(finding));
        if findings.len() == unwaived {
            let help = "remove it; or, if the finding is still reported, correct its `path` (from the library's root; for a secret, one file) or `fingerprint`";
            stale.add(
                file.at(path.span()),
                format!("the waiver of `{rule}` for `{path}` covers no finding"),
                help,
            );
        }
    }
    let waived = before - findings.len();
    findings.extend(stale.found);
    Ok(waived)
}
