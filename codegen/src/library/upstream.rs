//! What `skillbake add` records in each source's folder: where it came from, and what it held.

use serde::{Deserialize, Serialize};
use skillbake_text::decode;

use super::content::Content;

/// The folder of a library that holds a folder for each source.
pub const FOLDER: &str = ".sources";
pub const FILE: &str = ".skillbake-source.json";
/// How the names start of the files and folders in which a change is prepared.
pub const RESERVED: &str = ".skillbake-";
/// While a source is replaced, its old folder has this before its name. If no new one is there,
/// the change was cut short, and the old one still counts.
pub const SET_ASIDE: &str = ".skillbake-old-";
/// Stands for all that a source publishes, where more than that was asked for.
#[cfg(feature = "cli")]
pub const PUBLISHED: &str = ".";
pub const VERSION: u64 = 2;
/// The most bytes that a record may have.
pub const MAX_RECORD: u64 = 32 << 20;

#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Upstream {
    pub version: u64,
    /// A URL without credentials, or a folder, whose path starts at the library's.
    pub repository: String,
    /// The branch, tag or commit that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rev: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Which way of choosing files from that commit made this record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<u64>,
    /// A source that was added later is a lower layer, so that it takes no earlier one's name.
    pub order: u64,
    /// What was asked for. With neither skills nor plugins, it is all that is published.
    pub skills: Vec<String>,
    pub plugins: Vec<String>,
    /// Where its one plugin is listed, if `add` was led here by a marketplace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<Listed>,
    /// Each file as it came, by path, in the form of `sha256sum`.
    pub files: Vec<String>,
    /// The paths of those that came executable, in order. Not every system can say so itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub executable: Vec<String>,
}

/// A marketplace's entry for a plugin in another repository.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Listed {
    /// The marketplace's address, in the form of a source's.
    pub marketplace: String,
    /// The marketplace's branch, tag or commit, if one was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rev: Option<String>,
    /// The marketplace's commit when it was last read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The plugin's folder in its own repository.
    pub folder: String,
    /// What the entry says of the plugin's facts and files.
    pub entry: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is damaged; restore it from git, or delete its folder and add the source again")]
    Damaged,
    #[error(
        "it has format version {0}, and this skillbake reads up to {VERSION}; update skillbake"
    )]
    Newer(u64),
}

impl Upstream {
    pub fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }

        let json = decode::readable(bytes);
        let head = serde_json::from_slice::<Head>(&json).ok();
        match head.map(|head| head.version) {
            Some(1..=VERSION) => {}
            Some(later) if later > VERSION => return Err(Unreadable::Newer(later)),
            _ => return Err(Unreadable::Damaged),
        }
        let mut upstream: Self = serde_json::from_slice(&json).map_err(|_| Unreadable::Damaged)?;
        upstream.files.sort_by(|a, b| split(a).1.cmp(split(b).1));
        upstream.executable.sort();
        Ok(upstream)
    }

    /// Whether all that the source publishes was asked for.
    #[cfg(feature = "cli")]
    pub fn is_whole(&self) -> bool {
        (self.skills.is_empty() && self.plugins.is_empty())
            || self.skills.iter().any(|skill| skill == PUBLISHED)
    }

    /// The paths of the files that came.
    #[cfg(feature = "cli")]
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|line| split(line).1)
    }

    /// Whether two records differ only in how and when they were made.
    #[cfg(feature = "cli")]
    pub fn is_same_version(&self, other: &Self) -> bool {
        let bare = |record: &Self| {
            let listed = record.listed.clone().map(|listed| Listed { commit: None, ..listed });
            Self { version: 0, choice: None, listed, ..record.clone() }
        };
        bare(self) == bare(other)
    }

    /// Whether a file of its folder is as it came.
    pub fn has(&self, file: &Content) -> bool {
        self.digest_of(&file.origin.relative) == Some(&file.digest().hex())
    }

    /// Whether a file came executable, if it came at all.
    pub fn is_executable(&self, path: &str) -> Option<bool> {
        self.digest_of(path)?;
        Some(self.executable.binary_search_by(|listed| listed.as_str().cmp(path)).is_ok())
    }

    /// In hexadecimal.
    pub fn digest_of(&self, path: &str) -> Option<&str> {
        let at = self.files.binary_search_by(|line| split(line).1.cmp(path)).ok()?;
        Some(split(&self.files[at]).0)
    }
}

/// A line's digest and path.
fn split(line: &str) -> (&str, &str) {
    line.split_once("  ").unwrap_or(("", line))
}
