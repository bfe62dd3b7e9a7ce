//! A `[withdrawn.NAME]`, which keeps a skill out of every server for a stated reason.

use serde::{Deserialize, Serialize};
use serde_spanned::Spanned;
use skillbake_text::{invisible, visible};

use super::invalid::Invalid;
use crate::library::name;

const MAX_REASON: usize = 500;

/// Beside the reason, it has what must still be known of the skill once its folder is gone.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Withdrawal {
    pub reason: Spanned<String>,
    /// Its own and its copies', as the key of a `[skill."…"]` names a folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    /// Its other names, such as `plugin:name`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Those of its tags and its category that a team chooses by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Its dependencies, which may have reached a team only through it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// Its digest in the lock file, which is all that `--undo` may approve again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<String>,
}

impl Withdrawal {
    /// A model and a terminal are shown the reason, so it is one short line of visible text.
    pub fn fault_of_reason(reason: &str) -> Option<&'static str> {
        if reason.trim().is_empty() {
            Some("the reason is empty")
        } else if reason.chars().count() > MAX_REASON {
            Some("the reason is longer than 500 characters")
        } else if reason.contains('\n')
            || visible(reason) != reason
            || !invisible::hidden(reason).is_empty()
        {
            Some("the reason has a line break or an invisible character")
        } else {
            None
        }
    }

    pub(super) fn validate(&self, skill: &Spanned<String>) -> Result<(), Invalid> {
        if !name::is_valid(skill.get_ref()) {
            let help = "give the name of the skill's tool, as `skillbake withdraw` does";
            return Err(Invalid::at(skill, format!("`{skill}` is not a valid skill name"), help));
        }
        match Self::fault_of_reason(self.reason.get_ref()) {
            Some(fault) => Err(Invalid::at(&self.reason, fault, "say why in one short line")),
            None => Ok(()),
        }
    }
}
