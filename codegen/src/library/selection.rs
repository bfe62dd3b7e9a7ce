//! What a caller asks to have checked.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Which library to compile, and how strictly.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The layers, highest priority first. The config is read from the first.
    pub dirs: Vec<PathBuf>,
    /// Overrides the config's profile.
    pub profile: Option<Profile>,
    /// Globs to leave out, beside the config's.
    pub exclude: Vec<String>,
    /// Whether a warning fails the check.
    pub deny_warnings: bool,
    /// Whether the library must match its `skillbake.lock`.
    pub locked: bool,
    /// Whether the config is a stranger's, and so may name no path outside the first folder.
    pub confined: bool,
    /// Whether the user's cache is left alone, as it must be by a build script.
    pub uses_no_cache: bool,
    /// Told what is being done, and how many skills it has been done for.
    pub progress: Option<fn(&str, usize)>,
}

/// Which rules apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Every rule, Leeway headers and tags included.
    #[default]
    Leeway,
    /// For skills written to the Agent Skills specification alone.
    Standard,
}

/// A word that names no [`Profile`].
#[derive(Debug, thiserror::Error)]
#[error("a profile is `leeway` or `standard`")]
pub struct UnknownProfile;

impl Profile {
    /// Its name in the config.
    pub fn name(self) -> &'static str {
        match self {
            Self::Leeway => "leeway",
            Self::Standard => "standard",
        }
    }
}

impl std::str::FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(name: &str) -> Result<Self, UnknownProfile> {
        let known = [Self::Leeway, Self::Standard].into_iter().find(|p| p.name() == name);
        known.ok_or(UnknownProfile)
    }
}

impl Selection {
    pub(crate) fn report(&self, doing: &str, count: usize) {
        if let Some(progress) = self.progress {
            progress(doing, count);
        }
    }
}
