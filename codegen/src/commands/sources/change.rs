//! The new state of one source, before it is put in place.

use skillbake_text::visible;

use super::files::{File, Files};
use crate::library::upstream::{self, Upstream};

/// A source as it is going to be.
pub struct Change {
    pub name: String,
    /// The commit that it had and the one that it gets, in words.
    pub commits: String,
    /// Whether it differs from what came last.
    pub is_new: bool,
    /// Whether any file differs, and not just the commit.
    pub has_new_files: bool,
    /// Whether only its record is written anew.
    pub is_same_version: bool,
    /// The skills and plugins that were asked for, and that the source no longer has.
    pub gone: Vec<String>,
    pub notes: Vec<String>,
    pub(super) conflicts: Vec<String>,
    pub(super) files: Files,
}

impl Change {
    pub(super) fn new(
        name: &str,
        came: Option<&Upstream>,
        now: &Upstream,
        mut files: Files,
    ) -> Self {
        let json = serde_json::to_string_pretty(now).expect("its keys are strings") + "\n";
        files.insert(upstream::FILE.into(), File { bytes: json.into(), executable: false });
        let commits = match (came.and_then(|came| came.commit.as_ref()), &now.commit) {
            (Some(old), Some(new)) if old != new => format!(", from {old:.12} to {new:.12}"),
            (_, Some(new)) => format!(", at {new:.12}"),
            (_, None) => String::new(),
        };
        Self {
            name: name.into(),
            commits: visible(&commits),
            is_new: came != Some(now),
            has_new_files: came
                .is_none_or(|came| came.files != now.files || came.executable != now.executable),
            is_same_version: came.is_some_and(|came| came.is_same_version(now)),
            gone: Vec::new(),
            notes: Vec::new(),
            conflicts: Vec::new(),
            files,
        }
    }
}
