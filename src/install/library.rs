//! Tells another build of this library from a server of another library.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use skillbake_catalog::blob::Blob;
use skillbake_catalog::names::UNNAMED_SERVER;

use crate::call::view::View;

/// The part of a server's manifest that every version has.
#[derive(Deserialize)]
struct Manifest {
    name: String,
    lock: Lock,
}

#[derive(Deserialize)]
struct Lock {
    skills: BTreeMap<String, IgnoredAny>,
}

/// What a library is known by.
#[derive(Default)]
pub struct Library {
    name: String,
    skills: BTreeSet<String>,
}

impl Library {
    pub fn of(view: View) -> Self {
        let whole = View::whole(view.catalog);
        let skills = whole.skills().map(|skill| whole.name(skill).into()).collect();
        Self { name: view.catalog.str(view.catalog.root().name).into(), skills }
    }

    /// That of a program, if it is a server.
    pub fn in_program(program: &[u8]) -> Option<Self> {
        if !Blob::is_in_program(program) {
            return None;
        }
        let blob = Blob::find(program)?;
        let Manifest { name, lock } =
            serde_json::from_slice(blob.try_bytes(blob.header().manifest)?).ok()?;
        Some(Self { name, skills: lock.skills.into_keys().collect() })
    }

    /// Two libraries may have one name, so it must also have at least half of the other's skills.
    /// Under the default name, which many have, it must have more than half.
    pub fn succeeds(&self, other: &Self) -> bool {
        let lost = other.skills.difference(&self.skills).count();
        let is_doubtful = self.name == UNNAMED_SERVER && lost > 0 && 2 * lost == other.skills.len();
        self.name == other.name && 2 * lost <= other.skills.len() && !is_doubtful
    }
}
