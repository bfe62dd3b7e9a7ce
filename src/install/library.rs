//! Tells another build of this library from a server of another library.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use skillbake_catalog::blob::Blob;
use skillbake_catalog::names::is_same_library;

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

    /// Whether it is a later build of the other.
    pub fn succeeds(&self, other: &Self) -> bool {
        let lost = other.skills.difference(&self.skills).count();
        self.name == other.name && is_same_library(&self.name, other.skills.len(), lost)
    }
}
