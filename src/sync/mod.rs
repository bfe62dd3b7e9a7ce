//! Keeps a copy of the skills in a client's own folder, and touches only what it wrote there.

mod error;

mod roles;

mod manifest;

mod evict;
mod plan;
mod targets;
mod wanted;

use skillbake_catalog::Catalog;
use skillbake_catalog::names::is_same_library;

pub use error::Error;
pub use evict::{Eviction, Fate, evict};
pub use manifest::Bans;
use manifest::Manifest;
pub use plan::{Drift, Mode, Plan};
pub use targets::{SyncedCopy, Target, copy_in, remember, remembered, vanished};
pub use wanted::{belongs, wanted_files};

use crate::call::view::View;

/// What a folder's manifest says of earlier runs.
pub struct History {
    /// The views that it was synced for, unless the library has lost them all.
    pub views: Result<Vec<View>, Error>,
    /// Only those that the manifest names. There are none if it may be another library's.
    pub named: Vec<View>,
    /// This server's withdrawals, and those that a later one has brought.
    pub bans: Bans,
}

impl History {
    pub fn of(catalog: &'static Catalog, target: &Target) -> Result<Self, Error> {
        let manifest = Manifest::read(&manifest::path(&target.folder, &target.name)?)?;
        let synced = manifest.skills();
        let is_lost = |skill: &&&str| {
            catalog.find(skill).is_none() && catalog.withdrawal_notice(skill).is_none()
        };
        let is_own =
            is_same_library(&target.name, synced.len(), synced.iter().filter(is_lost).count());
        Ok(Self {
            views: roles::remembered(catalog, &manifest.roles, &synced),
            named: if is_own { roles::named(catalog, &manifest.roles) } else { Vec::new() },
            bans: manifest.bans_with(catalog),
        })
    }
}
