//! Path patterns, as `.gitignore` has taught people to write them.

use fast_glob::glob_match;

/// Patterns that each match a file, or a folder and all below it. `*` stays within one segment.
pub struct Globs(Vec<String>);

#[derive(Debug, thiserror::Error)]
#[error("`{pattern}` is not a valid glob: {cause}")]
pub struct Error {
    pattern: String,
    cause: String,
}

impl Globs {
    /// One pattern that starts at the root. It also matches its own text, since `[id]` may be a name.
    pub fn from_root(pattern: &str) -> Result<Self, Error> {
        let mut literal = String::new();
        for c in pattern.chars() {
            if "*?[]{}".contains(c) {
                literal.extend(['[', c, ']']);
            } else {
                literal.push(c);
            }
        }
        Self::anywhere([format!("/{pattern}"), format!("/{literal}")])
    }

    /// A pattern without a `/` matches at any depth.
    pub fn anywhere(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let mut globs = Vec::new();
        for pattern in patterns {
            let pattern = pattern.as_ref().replace('\\', "/");
            let depth = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let stem = pattern.trim_start_matches("./").trim_matches('/');
            let stem = stem.strip_suffix("/**").unwrap_or(stem);
            // The matcher would take a leading `!` for a negation.
            let escape = if stem.starts_with('!') { "\\" } else { "" };
            let glob = format!("{depth}{escape}{stem}");
            if let Err(error) = fast_glob::validate(&glob) {
                return Err(Error { pattern, cause: error.to_string() });
            }
            globs.extend([format!("{glob}/**"), glob]);
        }
        Ok(Self(globs))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.iter().any(|glob| glob_match(glob, path))
    }
}
