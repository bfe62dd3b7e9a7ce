//! `skillbake.toml`: what it may say, and whether it says it validly.

mod advice;
pub mod retired;
mod tier;

pub mod policy_test;

mod policy;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_spanned::Spanned;
use skillbake_catalog::{ToolsMode, names};
use skillbake_files::paths;
use skillbake_secrets::{CustomFormat, TableError};

use crate::library::content::Content;
use crate::library::diagnostic::Severity;
use crate::library::glob::Pattern;
use crate::library::rule::{Rule, Setting};
use crate::library::selection::Profile;
use crate::library::{flag, glob};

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
    pub waiver: Vec<Waiver>,
    pub secret: Vec<SecretFormat>,
    pub audit: Option<Audit>,
    pub search: Search,
    policy: Option<policy::Policy>,
    /// `policy`, once it is checked.
    #[serde(skip)]
    pub compiled_policy: Option<skillbake_judge::Rulebook>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Audit {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dir: Option<Spanned<String>>,
    /// Whether records hold a call's arguments, as they do by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// A folder, or a name in the Hugging Face cache.
    pub model: Option<Spanned<String>>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Spanned<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    pub tools: ToolsMode,
    pub pinned: Vec<Spanned<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<Spanned<String>>,
    pub on_secret: OnSecret,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OnSecret {
    #[default]
    Refuse,
    Redact,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub path: Spanned<String>,
    pub profile: Option<Profile>,
}

/// Facts about a skill whose files the library's owner does not edit.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Facts {
    pub name: Option<Spanned<String>>,
    pub description: Option<String>,
    pub category: Option<String>,
    pub license: Option<Spanned<String>>,
    /// The digest of the skill's terms that `license` is stated for.
    pub license_terms: Option<String>,
    pub tags: Vec<String>,
    #[serde(alias = "depends_on")]
    pub depends_on: Vec<Spanned<String>>,
    /// The skill that each of its dependencies means, where the name as written would not find it.
    pub aliases: BTreeMap<String, String>,
    #[serde(deserialize_with = "flag::deserialize")]
    pub enabled: Option<bool>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    pub rule: Spanned<String>,
    pub path: Spanned<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    pub reason: Spanned<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Spanned<Day>>,
}

/// A TOML date, or the same in quotes.
#[derive(Clone, Copy)]
pub struct Day(pub jiff::civil::Date);

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SecretFormat {
    pub id: Spanned<String>,
    pub prefix: String,
    pub alphabet: String,
    pub length: (usize, usize),
}

/// Why the config, or a file that it names, cannot be used.
#[derive(Debug)]
pub struct Invalid {
    pub span: Range<usize>,
    pub message: String,
    pub help: String,
}

impl Invalid {
    pub fn at<T>(value: &Spanned<T>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span: value.span(), message: message.into(), help: help.into() }
    }

    /// Where a file stops being Unicode text, and what to do about it.
    pub fn not_unicode(file: &Content) -> Self {
        let text = file.scannable();
        let malformed = str::from_utf8(file.bytes()).err().map(|error| error.valid_up_to());
        let (at, cause) = match (memchr::memchr(0, text), malformed) {
            (Some(at), _) => {
                (at, "it holds a NUL, as UTF-32 and UTF-16 without a byte-order mark do".into())
            }
            (None, malformed) => {
                let at = memchr::memmem::find(text, "\u{fffd}".as_bytes()).or(malformed);
                let cause = match malformed {
                    Some(at) if file.encoding().is_utf8() => format!(
                        "byte 0x{:02X} suggests a legacy encoding such as Windows-1252",
                        file.bytes()[at]
                    ),
                    _ => "its UTF-16 is cut short or malformed".into(),
                };
                (at.unwrap_or(0), cause)
            }
        };
        let message = format!("this file is not Unicode text: {cause}");
        let help = "save it as UTF-8, which most editors offer under \"Save As\" or \"Save with Encoding\"";
        Self { span: at..at, message, help: help.into() }
    }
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
            let rule = rules.iter().find(|rule| rule.id == id.get_ref());
            if rule.is_some_and(|rule| rule.is_fixed()) {
                return Err(Invalid::at(id, format!("`{id}` is always an error"), "remove this"));
            }
            if rule.is_none() {
                let near = names::suggestion(id.get_ref(), rules.iter().map(|rule| rule.id));
                let help = near.unwrap_or("`skillbake explain` lists the rules".into());
                return Err(Invalid::at(id, format!("there is no rule `{id}`"), help));
            }
        }
        validate_patterns(self.exclude.iter())?;
        validate_patterns(self.waiver.iter().map(|waiver| &waiver.path))?;
        for name in self.skill.values().filter_map(|facts| facts.name.as_ref()) {
            if !crate::library::name::is_valid(name.get_ref()) {
                let help = "use up to 64 lower-case letters, digits and single hyphens";
                return Err(Invalid::at(name, format!("`{name}` is not a valid skill name"), help));
            }
        }
        if let Some(name) = &self.server.name {
            let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
            if !(1..=48).contains(&name.get_ref().len()) || !name.get_ref().chars().all(allowed) {
                let help = "clients put it before each tool's name: use up to 48 letters, digits, `-` and `_`";
                return Err(Invalid::at(
                    name,
                    format!("`{name}` is not a valid server name"),
                    help,
                ));
            }
        }
        if let Some(text) =
            self.server.instructions.as_ref().filter(|t| t.get_ref().chars().count() > 1200)
        {
            let help = "clients cut instructions at 2,048 characters, the generated ones included; move the rest into a pinned skill";
            return Err(Invalid::at(text, "`instructions` is longer than 1,200 characters", help));
        }
        if let Some(dir) = self.audit_folder()
            && dir.get_ref().trim().is_empty()
        {
            return Err(Invalid::at(
                dir,
                "the audit folder is empty",
                "name a folder, or remove `dir`",
            ));
        }
        self.waiver.iter().try_for_each(Waiver::validate)
    }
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

impl Waiver {
    fn validate(&self) -> Result<(), Invalid> {
        if self.reason.get_ref().trim().is_empty() {
            let help = "say why the finding is acceptable";
            return Err(Invalid::at(&self.reason, "this waiver has no reason", help));
        }
        if self.rule.get_ref() == "no-secrets-in-code" && self.fingerprint.is_none() {
            let help = "add the `fingerprint` that the finding shows, so that the waiver covers no other secret";
            return Err(Invalid::at(&self.rule, "a waiver of this rule needs a fingerprint", help));
        }
        Ok(())
    }
}

impl SecretFormat {
    fn to_custom(&self) -> CustomFormat {
        let Self { id, prefix, alphabet, length } = self;
        let (prefix, alphabet) = (prefix.clone(), alphabet.clone());
        CustomFormat { id: id.get_ref().clone(), prefix, alphabet, length: *length }
    }
}

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A TOML date reaches serde as a map with one entry, which holds its text.
        let value = serde_json::Value::deserialize(deserializer)?;
        let text = value.as_object().and_then(|date| date.values().next()).unwrap_or(&value);
        let day = text.as_str().and_then(|text| text.get(..10)?.parse().ok());
        day.map(Self).ok_or_else(|| serde::de::Error::custom("expected a date such as 2027-06-30"))
    }
}

impl Serialize for Day {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// A path of the config as it is matched: `../vendor/init/` is `vendor/init`.
pub fn folder_key(path: &str) -> String {
    paths::normalise(path).trim_start_matches("../").to_owned()
}
