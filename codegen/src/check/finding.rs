//! What a rule reports, and where it gathers that.

use skillbake_catalog::names;

use crate::library::content::Place;
use crate::library::diagnostic::Severity;
use crate::library::rule::Rule;

/// Finding the nearest name reads every name, so a rule stops suggesting after this many.
const MAX_COMPARISONS: usize = 100_000;

/// A fault as a rule states it, before levels, waivers and masking.
pub(super) struct Finding {
    pub rule: &'static Rule,
    pub place: Place,
    pub message: String,
    pub help: String,
    pub label: &'static str,
    pub fingerprint: Option<String>,
    /// What it counts as where its rule is an error by default, and the config does not say.
    /// This lets a rule only warn of what honest skills do too.
    pub usual_severity: Option<Severity>,
    /// Whether it needs no saying beside an error of `unreadable-skill` or `size-limit`.
    pub follows_from_unread: bool,
}

/// Gathers one rule's findings.
pub(super) struct Findings {
    pub rule: &'static Rule,
    pub found: Vec<Finding>,
    comparisons: usize,
}

impl Findings {
    pub fn of(rule: &'static Rule) -> Self {
        Self { rule, found: Vec::new(), comparisons: 0 }
    }

    /// ``did you mean `a`?``, if a candidate is near and the rule has not asked too often.
    pub fn suggest<'c>(
        &mut self,
        name: &str,
        candidates: impl Iterator<Item = &'c str>,
    ) -> Option<String> {
        self.suggest_if(name, candidates, |_| true)
    }

    pub fn suggest_if<'c>(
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

    pub fn add(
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
            usual_severity: None,
            follows_from_unread: false,
        });
        self.found.last_mut().expect("one was just added")
    }
}
