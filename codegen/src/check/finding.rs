//! What a rule reports, and where it gathers that.

use skillbake_catalog::names;

use crate::library::content::{Origin, Place};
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
    /// A change to the config that settles it, after the words that say when to make it.
    pub advice: Option<(&'static str, Advice)>,
    /// The advice, once it is written out. They follow the help.
    pub config_lines: Vec<String>,
    /// See the field of this name in a diagnostic.
    pub is_of_added_form: bool,
}

/// A change to the config. An origin is a skill's folder.
pub(super) enum Advice {
    Waive,
    /// Leave out the path of the finding.
    Exclude,
    Rename(Origin, String),
    TurnOff(Origin),
    /// For one skill, or for all of the library's own.
    StateLicence(Option<Origin>, String),
    AllowLicence(String),
    GiveToEveryone(String),
}

/// Gathers one rule's findings.
pub(super) struct Findings {
    pub rule: &'static Rule,
    pub found: Vec<Finding>,
    comparisons: usize,
}

impl Finding {
    pub fn advise(&mut self, purpose: &'static str, advice: Advice) -> &mut Self {
        self.advice = Some((purpose, advice));
        self
    }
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
            advice: None,
            config_lines: Vec::new(),
            is_of_added_form: false,
        });
        self.found.last_mut().expect("one was just added")
    }
}
