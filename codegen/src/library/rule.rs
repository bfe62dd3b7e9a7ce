//! What a rule is, apart from its check.

use serde::{Deserialize, Serialize};

use super::selection::Profile;

/// One rule of the gate.
pub struct Rule {
    /// Its name, in diagnostics and in the config.
    pub id: &'static str,
    /// The fault, in a line.
    pub summary: &'static str,
    /// Why it matters, an example and the fix, in Markdown.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command shows it"))]
    pub page: &'static str,
    pub(crate) weight: Weight,
}

/// What a rule's finding counts as, unless the config says otherwise.
#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    /// An error that no config turns off or waives: there would be nothing sound to build.
    Fixed,
    Error,
    /// An error under `leeway`, and off under `standard`.
    Leeway,
    Warning,
}

/// What a rule's finding counts as.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    Error,
    #[serde(alias = "warning")]
    Warn,
    Note,
    Off,
}

impl Rule {
    /// `error`, `warn`, `note` or `off`: its level under a profile, unless the config sets one.
    #[cfg(feature = "cli")]
    pub fn default_level(&self, profile: Profile) -> &'static str {
        match self.setting(profile) {
            Setting::Error => "error",
            Setting::Warn => "warn",
            Setting::Note => "note",
            Setting::Off => "off",
        }
    }

    /// Whether it is an error that no config turns off or waives.
    pub fn is_fixed(&self) -> bool {
        self.weight == Weight::Fixed
    }

    pub(crate) fn setting(&self, profile: Profile) -> Setting {
        match (self.weight, profile) {
            (Weight::Leeway, Profile::Standard) => Setting::Off,
            (Weight::Warning, _) => Setting::Warn,
            _ => Setting::Error,
        }
    }
}
