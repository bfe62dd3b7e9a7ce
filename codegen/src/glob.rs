//! Path patterns, as `.gitignore` has taught people to write them.

use std::collections::HashMap;

use fast_glob::glob_match;

use crate::source::ancestors;

/// The most [loose](Pattern::is_loose) patterns in one list of the config.
pub const MAX_LOOSE: usize = 1000;
const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// A pattern in which `*` stays within one segment.
pub struct Pattern(String);

/// Finds among many patterns the few that could match a path.
#[derive(Default)]
pub struct Index {
    /// Each pattern stands under one segment that a path must have to match it.
    by_segment: HashMap<String, Vec<usize>>,
    loose: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
#[error("`{pattern}` is not a valid glob: {cause}")]
pub struct Error {
    pattern: String,
    cause: String,
}

impl Pattern {
    /// A pattern without a `/` matches at any depth.
    pub fn anywhere(written: &str) -> Result<Self, Error> {
        let pattern = written.replace('\\', "/");
        let depth = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
        let stem = pattern.trim_start_matches("./").trim_matches('/');
        // The matcher would take a leading `!` for a negation.
        let escape = if stem.starts_with('!') { "\\" } else { "" };
        let glob = format!("{depth}{escape}{stem}");
        match fast_glob::validate(&glob) {
            Ok(()) => Ok(Self(glob)),
            Err(error) => Err(Error { pattern, cause: error.to_string() }),
        }
    }

    /// For `drafts/**`, the pattern `drafts`.
    pub fn or_its_folder(self) -> Self {
        match self.0.strip_suffix("/**") {
            Some(folder) if folder != "**" => Self(folder.into()),
            _ => self,
        }
    }

    pub fn matches(&self, path: &str) -> bool {
        glob_match(&self.0, path)
    }

    /// Whether it matches the path, or a folder that holds it.
    pub fn covers(&self, path: &str) -> bool {
        ancestors(path).any(|path| self.matches(path))
    }

    /// Whether it has no plain segment, so that it must be tried on every path.
    pub fn is_loose(&self) -> bool {
        self.plain_segments().next().is_none()
    }

    fn plain_segments(&self) -> impl Iterator<Item = &str> {
        // A bracket or a brace may span several segments.
        let segments = self.0.split('/').take_while(|segment| !segment.contains(['[', '{']));
        segments.filter(|segment| !segment.contains(WILDCARDS) && !segment.contains('\\'))
    }
}

impl Index {
    pub fn add(&mut self, pattern: &Pattern, number: usize) {
        let crowd = |segment: &&str| self.by_segment.get(*segment).map_or(0, Vec::len);
        match pattern.plain_segments().min_by_key(crowd) {
            Some(segment) => self.by_segment.entry(segment.into()).or_default().push(number),
            None => self.loose.push(number),
        }
    }

    /// The numbers of the patterns that could match the path or a folder that holds it, unsorted.
    pub fn candidates(&self, path: &str) -> impl Iterator<Item = usize> {
        let named = path.split('/').filter_map(|segment| self.by_segment.get(segment));
        named.flatten().chain(&self.loose).copied()
    }
}

/// A pattern for this path alone, from the root.
pub fn literal(path: &str) -> String {
    let mut pattern = String::from("/");
    for c in path.chars() {
        if WILDCARDS.contains(&c) {
            pattern.extend(['[', c, ']']);
        } else {
            pattern.push(c);
        }
    }
    pattern
}
