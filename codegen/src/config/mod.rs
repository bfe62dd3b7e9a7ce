//! `skillbake.toml`: what it may say, and whether it says it validly.

mod advice;
mod invalid;
pub mod retired;

mod sections;
mod team;
mod tier;
mod waiver;
mod withdrawal;

pub mod policy_test;

mod policy;

use std::collections::BTreeMap;

pub use invalid::Invalid;
pub use sections::{Audit, Facts, OnSecret};
use sections::{Layer, Search, SecretFormat, Server};
use serde::Deserialize;
use serde_spanned::Spanned;
use skillbake_catalog::names;
use skillbake_files::paths;
use skillbake_secrets::{CustomFormat, TableError};
pub use team::Team;
pub use waiver::Waiver;
pub use withdrawal::Withdrawal;

use crate::library::diagnostic::Severity;
use crate::library::glob;
use crate::library::glob::Pattern;
use crate::library::rule::{Rule, Setting};
use crate::library::selection::Profile;

pub const FILE: &str = "skillbake.toml";
pub const LOCK_FILE: &str = "skillbake.lock";
/// The most bytes that a config may have.
pub const MAX_FILE: u64 = 2 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// See [`retired`].
    edition: Option<serde::de::IgnoredAny>,
    pub profile: Profile,
    pub exclude: Vec<Spanned<String>>,
    pub registry: Option<Spanned<String>>,
    pub agents: Option<Spanned<String>>,
    pub licenses: Option<Vec<String>>,
    /// Of the library's own skills that have no terms.
    pub license: Option<Spanned<String>>,
    pub server: Server,
    pub layer: Vec<Layer>,
    pub rules: BTreeMap<Spanned<String>, Setting>,
    pub skill: BTreeMap<Spanned<String>, Facts>,
    pub team: BTreeMap<Spanned<String>, Team>,
    pub waiver: Vec<Waiver>,
    pub withdrawn: BTreeMap<Spanned<String>, Withdrawal>,
    /// How often each skill's withdrawal was taken back.
    pub restored: BTreeMap<String, u32>,
    pub secret: Vec<SecretFormat>,
    pub audit: Option<Audit>,
    pub search: Search,
    policy: Option<policy::Policy>,
    /// `policy`, once it is checked.
    #[serde(skip)]
    pub compiled_policy: Option<skillbake_judge::Rulebook>,
}

impl Config {
    /// `rules` are those that it may name.
    pub fn parse(text: &str, rules: &[&Rule]) -> Result<Self, Invalid> {
        let mut config: Self = toml_edit::de::from_str(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let help = advice::syntax_help(text, &span, error.message());
            let message = retired::unlisted(error.message().trim()).replace('\n', "; ");
            Invalid { span, message, help }
        })?;
        config.rules.retain(|id, _| id.get_ref() != retired::RULE);
        config.waiver.retain(|waiver| waiver.rule.get_ref() != retired::RULE);
        config.validate(rules)?;
        config.compiled_policy = config.policy.as_ref().map(policy::Policy::compile).transpose()?;
        Ok(config)
    }

    pub fn rules_text(&self) -> Option<&Spanned<String>> {
        self.policy.as_ref()?.rules_text.as_ref()
    }

    pub fn policy_tests(&self) -> &[Spanned<policy_test::Case>] {
        self.policy.as_ref().map_or(&[], |policy| &policy.test)
    }

    /// Every path that is read at build time.
    pub fn paths(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.layer
            .iter()
            .map(|layer| &layer.path)
            .chain(&self.registry)
            .chain(&self.agents)
            .chain(self.rules_text())
            .chain(&self.search.model)
    }

    pub fn audit_folder(&self) -> Option<&Spanned<String>> {
        self.audit.as_ref()?.dir.as_ref()
    }

    pub fn policy_json(&self) -> String {
        self.compiled_policy.as_ref().map_or(String::new(), |it| serde_json::json!(it).to_string())
    }

    pub fn server_name(&self) -> &str {
        self.server.name.as_ref().map_or(names::UNNAMED_SERVER, |name| name.get_ref())
    }

    /// Whether a rule is on in a layer with this profile.
    pub fn applies(&self, rule: &Rule, profile: Profile) -> bool {
        self.severity(rule, profile).is_some()
    }

    /// What a finding counts as, unless its rule is off.
    pub fn severity(&self, rule: &Rule, profile: Profile) -> Option<Severity> {
        match self.rules.get(rule.id).copied().unwrap_or(rule.setting(profile)) {
            Setting::Off => None,
            Setting::Error => Some(Severity::Error),
            Setting::Warn => Some(Severity::Warning),
            Setting::Note => Some(Severity::Note),
        }
    }

    pub fn secret_formats(&self) -> Vec<CustomFormat> {
        self.secret.iter().map(SecretFormat::to_custom).collect()
    }

    /// Points at the `[[secret]]` that the scanner's table could not be built with.
    pub fn blame_format(&self, error: &TableError) -> Invalid {
        let position = match error {
            TableError::Format { position, .. } => *position,
            _ => 0,
        };
        let span = self.secret.get(position).map(|format| format.id.span()).unwrap_or_default();
        Invalid { span, message: error.to_string(), help: "correct this [[secret]]".into() }
    }

    fn validate(&self, rules: &[&Rule]) -> Result<(), Invalid> {
        for id in self.rules.keys().chain(self.waiver.iter().map(|waiver| &waiver.rule)) {
            validate_rule_id(id, rules)?;
        }
        validate_patterns(self.exclude.iter())?;
        validate_patterns(self.waiver.iter().map(|waiver| &waiver.path))?;
        self.skill.values().try_for_each(Facts::validate)?;
        team::validate(&self.team)?;
        self.server.validate()?;
        self.withdrawn.iter().try_for_each(|(name, withdrawal)| withdrawal.validate(name))?;
        self.audit.iter().try_for_each(Audit::validate)?;
        self.waiver.iter().try_for_each(Waiver::validate)
    }
}

fn validate_rule_id(id: &Spanned<String>, rules: &[&Rule]) -> Result<(), Invalid> {
    let Some(rule) = rules.iter().find(|rule| rule.id == id.get_ref()) else {
        let near = names::suggestion(id.get_ref(), rules.iter().map(|rule| rule.id));
        let help = near.unwrap_or("`skillbake explain` lists the rules".into());
        return Err(Invalid::at(id, format!("there is no rule `{id}`"), help));
    };
    if rule.is_fixed() {
        return Err(Invalid::at(id, format!("`{id}` is always an error"), "remove this"));
    }
    Ok(())
}

fn validate_patterns<'p>(all: impl Iterator<Item = &'p Spanned<String>>) -> Result<(), Invalid> {
    let mut loose = 0;
    for written in all {
        let pattern = Pattern::new(written.get_ref())
            .map_err(|error| Invalid::at(written, error.to_string(), "correct the pattern"))?;
        loose += usize::from(pattern.is_loose());
        if loose > glob::MAX_LOOSE {
            let limit = glob::MAX_LOOSE;
            let message = format!("more than {limit} patterns have a wildcard in every part");
            let help =
                "each is tried on every path; merge them, or start them with a folder's name";
            return Err(Invalid::at(written, message, help));
        }
    }
    Ok(())
}

/// A path of the config as it is matched: `../vendor/init/` is `vendor/init`.
pub fn folder_key(path: &str) -> String {
    paths::normalise(path).trim_start_matches("../").to_owned()
}
