//! A `[[waiver]]`, which accepts a finding for a stated reason.

use serde::{Deserialize, Serialize};
use serde_spanned::Spanned;

use super::invalid::Invalid;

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

impl Waiver {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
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
