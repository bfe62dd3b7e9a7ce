//! The config's tables, but for its waivers and its policy.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_spanned::Spanned;
use skillbake_catalog::ToolsMode;
use skillbake_secrets::CustomFormat;

use super::invalid::Invalid;
use crate::library::selection::Profile;
use crate::library::{flag, name};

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
pub struct SecretFormat {
    pub id: Spanned<String>,
    pub prefix: String,
    pub alphabet: String,
    pub length: (usize, usize),
}

impl Audit {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        if let Some(dir) = &self.dir
            && dir.get_ref().trim().is_empty()
        {
            let help = "name a folder, or remove `dir`";
            return Err(Invalid::at(dir, "the audit folder is empty", help));
        }
        Ok(())
    }
}

impl Server {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        if let Some(name) = &self.name {
            let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
            if !(1..=48).contains(&name.get_ref().len()) || !name.get_ref().chars().all(allowed) {
                let message = format!("`{name}` is not a valid server name");
                let help = "clients put it before each tool's name: use up to 48 letters, digits, `-` and `_`";
                return Err(Invalid::at(name, message, help));
            }
        }
        if let Some(text) = &self.instructions
            && text.get_ref().chars().count() > 1200
        {
            let help = "clients cut instructions at 2,048 characters, the generated ones included; move the rest into a pinned skill";
            return Err(Invalid::at(text, "`instructions` is longer than 1,200 characters", help));
        }
        Ok(())
    }
}

impl Facts {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        if let Some(name) = &self.name
            && !name::is_valid(name.get_ref())
        {
            let help = "use up to 64 lower-case letters, digits and single hyphens";
            return Err(Invalid::at(name, format!("`{name}` is not a valid skill name"), help));
        }
        Ok(())
    }
}

impl SecretFormat {
    pub(super) fn to_custom(&self) -> CustomFormat {
        let Self { id, prefix, alphabet, length } = self;
        let (prefix, alphabet) = (prefix.clone(), alphabet.clone());
        CustomFormat { id: id.get_ref().clone(), prefix, alphabet, length: *length }
    }
}
