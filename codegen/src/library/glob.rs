//! The path patterns of `exclude` and of waivers, which are those of `.gitignore`.

use std::collections::HashMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::content::ancestors;

/// The most [loose](Pattern::is_loose) patterns in one list of the config.
pub const MAX_LOOSE: usize = 1000;
const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// One line of a `.gitignore`, without its `!`. Each is matched apart, so that an [`Index`] can
/// pass over most, and one that matches nothing is known.
pub struct Pattern {
    line: String,
    matcher: Gitignore,
}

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
    /// A path may also be written with `./` before it, or with the `\` of Windows.
    pub fn new(written: &str) -> Result<Self, Error> {
        let is_escaped = written.starts_with("\\#") || written.starts_with("\\!");
        let path = written[usize::from(is_escaped)..].replace('\\', "/");
        let line = path.strip_prefix("./").map_or(path.clone(), |rest| format!("/{rest}"));
        // A list in the config has no comments, and its reader has taken any negation off.
        let escape = if line.starts_with(['#', '!']) { "\\" } else { "" };
        let mut builder = GitignoreBuilder::new(".");
        let added = builder.allow_unclosed_class(false).add_line(None, &format!("{escape}{line}"));
        match added.and_then(|builder| builder.build()) {
            Ok(matcher) => Ok(Self { line, matcher }),
            Err(ignore::Error::Glob { err: cause, .. }) => Err(Error { pattern: path, cause }),
            Err(error) => Err(Error { pattern: path, cause: error.to_string() }),
        }
    }

    /// For `drafts/**`, the pattern `/drafts/`.
    pub fn or_its_folder(self) -> Self {
        match self.line.trim_start_matches('/').strip_suffix("/**") {
            Some(folder) if folder != "**" => Self::new(&format!("/{folder}/")).unwrap_or(self),
            _ => self,
        }
    }

    pub fn matches(&self, path: &str, is_folder: bool) -> bool {
        self.matcher.matched(path, is_folder).is_ignore()
    }

    /// Whether it matches the path, as a file or as a folder, or a folder that holds it.
    pub fn covers(&self, path: &str) -> bool {
        ancestors(path).any(|path| self.matches(path, true))
    }

    /// Whether it has no plain segment, so that it must be tried on every path.
    pub fn is_loose(&self) -> bool {
        self.plain_segments().next().is_none()
    }

    fn plain_segments(&self) -> impl Iterator<Item = &str> {
        // A bracket or a brace may span several segments.
        let segments = self.line.trim_end_matches(' ').trim_matches('/').split('/');
        let segments = segments.take_while(|segment| !segment.contains(['[', '{']));
        segments.filter(|segment| !segment.contains(WILDCARDS))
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

pub fn has_wildcard(text: &str) -> bool {
    text.contains(WILDCARDS)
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
