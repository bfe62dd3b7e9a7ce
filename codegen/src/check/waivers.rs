//! Drops the findings that a waiver covers, and reports the waivers that cover none.

use std::collections::HashMap;

use super::{Finding, Findings, rules};
use crate::config::{Waiver, folder_key};
use crate::library::calendar::{BadEpoch, today};
use crate::library::content::{below, join};
use crate::library::glob::{self, Index, Pattern};
use crate::parse::Library;

const SECRET_RULES: [&str; 2] = ["no-secrets-in-code", "possible-secret"];

/// The waivers that are in force, each known by its place in the config.
#[derive(Default)]
struct InForce<'w> {
    /// By rule and fingerprint.
    indexes: HashMap<(&'w str, Option<&'w str>), Index>,
    /// Each one's path, and the same as a pattern.
    paths: HashMap<usize, (String, Pattern)>,
}

/// Returns the findings that were waived, each with its waiver's place in the config.
pub(super) fn apply(
    library: &Library,
    findings: &mut Vec<Finding>,
) -> Result<Vec<(usize, Finding)>, BadEpoch> {
    let Some(file) = &library.setup.config_file else { return Ok(Vec::new()) };
    let waivers = &library.setup.config.waiver;
    let mut stale = Findings::of(&rules::STALE_WAIVER);
    let mut in_force = InForce::default();
    let mut is_unused = vec![false; waivers.len()];
    for (number, waiver @ Waiver { rule, path, expires, .. }) in waivers.iter().enumerate() {
        let is_moot = library.withdrawn.holds_written(path.get_ref());
        if let Some(expires) = expires
            && !is_moot
            && expires.get_ref().0 < today()?
        {
            let day = expires.get_ref().0;
            let message = format!("the waiver of `{rule}` for `{path}` expired on {day}");
            let help = "mend what it covered and remove it, or set a new date";
            stale.add(file.at(expires.span()), message, help);
        } else {
            in_force.add(waiver, number);
            is_unused[number] = !is_moot && !in_force.reaches_withdrawn(number, library);
        }
    }

    let mut waived = Vec::new();
    for finding in std::mem::take(findings) {
        let origin = finding.place.origin();
        let qualified = join(library.setup.layers[origin.layer].qualifier(), &origin.relative);
        let covering =
            [&origin.relative, &qualified].map(|path| in_force.first_for(&finding, path));
        match covering.into_iter().flatten().min() {
            Some(number) => {
                is_unused[number] = false;
                waived.push((number, finding));
            }
            None => findings.push(finding),
        }
    }

    for (Waiver { rule, path, .. }, is_unused) in waivers.iter().zip(is_unused) {
        if is_unused {
            let message = format!("the waiver of `{rule}` for `{path}` covers no finding");
            let help = "remove it; or, if the finding is still reported, correct its `fingerprint` or its `path`, which starts at the library's root or with a source's name, and for a secret is one file";
            stale.add(file.at(path.span()), message, help);
        }
    }
    findings.extend(stale.found);
    Ok(waived)
}

impl<'w> InForce<'w> {
    fn add(&mut self, waiver: &'w Waiver, number: usize) {
        let path = folder_key(waiver.path.get_ref());
        let Ok(pattern) = Pattern::new(&format!("/{path}")) else { return };
        let pattern = pattern.or_its_folder();
        let key = (waiver.rule.get_ref().as_str(), waiver.fingerprint.as_deref());
        self.indexes.entry(key).or_default().add(&pattern, number);
        self.paths.insert(number, (path, pattern));
    }

    /// Whether a waiver may be there for a skill that is withdrawn, and so is no longer checked.
    fn reaches_withdrawn(&self, number: usize, library: &Library) -> bool {
        let Some((written, pattern)) = self.paths.get(&number) else { return false };
        let reaches = |folder: &str| {
            below(folder, written).is_some() || pattern.covers(&join(folder, "SKILL.md"))
        };
        let layers = &library.setup.layers;
        library.withdrawn.folders().any(|folder| {
            reaches(folder)
                || layers.iter().filter_map(|layer| below(folder, layer.qualifier())).any(reaches)
        })
    }

    /// The first waiver that covers a finding at this path.
    fn first_for(&self, finding: &Finding, path: &str) -> Option<usize> {
        let covers = |rule: &str, number: usize| {
            let (written, pattern) = &self.paths[&number];
            // A secret is waived in one file, so that a copy of it elsewhere is still found.
            if rule == "no-secrets-in-code" {
                return written == path || *written == folder_key(&glob::literal(path));
            }
            // The path also stands for itself, since `[id]` may be a name.
            let is_below = !written.is_empty() && below(path, written).is_some();
            written == path || is_below || pattern.covers(path)
        };
        let fingerprint = finding.fingerprint.as_deref();
        let mut keys = vec![(finding.rule.id, None), (finding.rule.id, fingerprint)];
        // A value that was accepted by its fingerprint stays so, however sure the scanner is of it.
        if SECRET_RULES.contains(&finding.rule.id) && fingerprint.is_some() {
            keys.extend(SECRET_RULES.map(|rule| (rule, fingerprint)));
        }
        let first = |key: &(&str, Option<&str>)| {
            let candidates = self.indexes.get(key)?.candidates(path);
            candidates.filter(|number| covers(key.0, *number)).min()
        };
        keys.iter().filter_map(first).min()
    }
}
