//! What a rule is, apart from its check.

use serde::{Deserialize, Serialize};

use crate::selection::Profile;

/// One rule of the gate.
pub struct Rule {
    /// Its name, in diagnostics and in the config.
    pub id: &'static str,
    /// The fault, in a line.
    pub summary: &'static str,
    /// Why it matters, an example and the fix, in Markdown.
    pub page: &'static str,
    pub(crate) weight: Weight,
    /// The edition that brought it.
    pub(crate) since: Edition,
}

/// Which findings count. What a later edition brought is only a note in an earlier one, so that a
/// newer skillbake fails no library that an older one passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "i64")]
pub enum Edition {
    #[default]
    First = 1,
    Second = 2,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no edition {0}: this skillbake knows 1 and 2, and a newer one may know more")]
pub struct UnknownEdition(i64);

impl TryFrom<i64> for Edition {
    type Error = UnknownEdition;

    fn try_from(number: i64) -> Result<Self, UnknownEdition> {
        match number {
            1 => Ok(Self::First),
            2 => Ok(Self::Second),
            _ => Err(UnknownEdition(number)),
        }
    }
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
    Note,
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
    /// `error`, `warn`, `note` or `off`: its level under a profile in the newest edition, unless
    /// the config sets one.
    pub fn default_level(&self, profile: Profile) -> &'static str {
        match self.setting(profile) {
            Setting::Error => "error",
            Setting::Warn => "warn",
            Setting::Note => "note",
            Setting::Off => "off",
        }
    }

    /// The edition that brought it. In an earlier one, its findings are notes.
    pub fn edition(&self) -> u8 {
        self.since as u8
    }

    /// Whether it is an error that no config turns off or waives.
    pub fn is_fixed(&self) -> bool {
        self.weight == Weight::Fixed
    }

    pub(crate) fn setting(&self, profile: Profile) -> Setting {
        match (self.weight, profile) {
            (Weight::Leeway, Profile::Standard) => Setting::Off,
            (Weight::Warning, _) => Setting::Warn,
            (Weight::Note, _) => Setting::Note,
            _ => Setting::Error,
        }
    }
}
