//! The config's word for an entry's licence.

use skillbake_catalog::lock::Statement;

use super::outside::Outside;
use crate::discover::Setup;
use crate::library::content::Place;
use crate::library::licence;

/// A licence that the config states for an entry.
pub struct Claim {
    pub statement: Statement,
    pub place: Place,
    /// Whether the config says which terms it is for.
    pub is_pinned: bool,
    /// The digest of the entry's terms as they are.
    pub present_terms: String,
    /// Why it does not count.
    pub fault: Option<Fault>,
}

pub enum Fault {
    /// The entry's terms are those of this other licence.
    Contradicts(String),
    /// They have changed since it was stated.
    Outdated,
}

impl Claim {
    /// What an entry's `[skill."…"]` states, before it is judged.
    pub fn of_table(outside: Outside<'_>) -> Option<Self> {
        let (facts, file) = outside.config?;
        let license = facts.license.as_ref().filter(|it| !it.get_ref().trim().is_empty())?;
        Some(Self {
            statement: Statement {
                table: outside.table.map(str::to_owned),
                license: license.get_ref().clone(),
                terms: facts.license_terms.clone().unwrap_or_default(),
            },
            place: file.at(license.span()),
            is_pinned: facts.license_terms.is_some(),
            present_terms: String::new(),
            fault: None,
        })
    }

    /// It is for entries without terms, so it cannot be outdated.
    pub(super) fn of_library(setup: &Setup) -> Option<Self> {
        let license = setup.config.license.as_ref().filter(|it| !it.get_ref().trim().is_empty())?;
        Some(Self {
            statement: Statement {
                table: None,
                license: license.get_ref().clone(),
                terms: String::new(),
            },
            place: setup.config_file.as_ref()?.at(license.span()),
            is_pinned: false,
            present_terms: String::new(),
            fault: None,
        })
    }

    /// `said` is what the entry's own terms say, the weightiest first.
    pub(super) fn judge(&self, said: &[String]) -> Option<Fault> {
        let recognised = said.iter().position(|own| licence::is_recognised(own));
        let deciding = said.iter().take(recognised.map_or(said.len(), |at| at + 1));
        for own in deciding {
            if licence::contradicts(&self.statement.license, own) {
                return Some(Fault::Contradicts(own.clone()));
            }
        }
        (self.statement.terms != self.present_terms).then_some(Fault::Outdated)
    }
}
