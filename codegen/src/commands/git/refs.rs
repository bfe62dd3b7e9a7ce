//! The branches and tags of a remote repository. Asking for them downloads no file.

use std::collections::HashMap;

use super::error::Error;
use super::repository::Repository;

/// In hexadecimal.
const SHA_256_LENGTH: usize = 64;

/// Each one's id, by its full name.
pub struct Refs(HashMap<String, String>);

impl Refs {
    pub fn of(url: &str) -> Result<Self, Error> {
        // In a repository of its own, git reads no config of the project's.
        let (repository, _folder) = Repository::temporary("sha1")?;
        let listing = repository.run(&["ls-remote", "--", url])?;
        let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(Self(pairs.map(|(id, name)| (name.into(), id.into())).collect()))
    }

    /// The commit that a name means, by git's own order of precedence.
    pub fn commit(&self, rev: &str) -> Option<&str> {
        let starts = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
        let mut names = starts.iter().map(|start| format!("{start}{rev}"));
        let name = names.find(|name| self.0.contains_key(name))?;
        // An annotated tag is listed a second time, with its commit.
        self.0.get(&format!("{name}^{{}}")).or(self.0.get(&name)).map(String::as_str)
    }

    pub(super) fn object_format(&self) -> &'static str {
        if self.0.values().any(|id| id.len() == SHA_256_LENGTH) { "sha256" } else { "sha1" }
    }
}
