//! What a server says of itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::evals::Summary;
use crate::lock::Lock;

/// The manifest of a server or a bundle. Fields are only ever added to it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Manifest {
    /// The server's name.
    pub name: String,
    /// The library's version.
    pub version: String,
    /// Whether the library had a lock file, and differed from it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unapproved: bool,
    /// The digest in the lock file that the library matched, if that had format version 1 or 2.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier_digest: Option<String>,
    /// What built it: the versions of `skillbake` and `rustc`, and the `target`.
    pub toolchain: BTreeMap<String, String>,
    /// What `skillbake eval` had found of its skills.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evals: Vec<Summary>,
    /// What it holds.
    pub lock: Lock,
}
