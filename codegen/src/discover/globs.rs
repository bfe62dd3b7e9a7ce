//! Path patterns, as `.gitignore` has taught people to write them.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Patterns that each match a file, or a folder and all below it. `*` stays within one segment.
pub struct Globs(GlobSet);

impl Globs {
    /// One pattern that starts at the root. It also matches its own text, since `[id]` may be a name.
    pub fn from_root(pattern: &str) -> Result<Self, String> {
        Self::anywhere([format!("/{pattern}"), format!("/{}", globset::escape(pattern))])
    }

    /// A pattern without a `/` matches at any depth.
    pub fn anywhere(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, String> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.as_ref().replace('\\', "/");
            let depth = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let stem = pattern.trim_start_matches("./").trim_matches('/');
            let stem = stem.strip_suffix("/**").unwrap_or(stem);
            for glob in [format!("{depth}{stem}"), format!("{depth}{stem}/**")] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).build();
                set.add(
                    glob.map_err(|e| format!("`{pattern}` is not a valid glob: {}", e.kind()))?,
                );
            }
        }
        set.build().map(Self).map_err(|error| error.to_string())
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}
