//! The patterns of `exclude`. As in `.gitignore`, the last one that matches a path decides.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::library::content::ancestors;
use crate::library::glob;
use crate::library::glob::{Index, Pattern};

#[derive(Default)]
pub struct Excludes {
    lines: Vec<Line>,
    index: Index,
}

struct Line {
    pattern: Pattern,
    /// Whether it starts with `!`, and so takes back what an earlier one excluded.
    is_negated: bool,
    has_matched: AtomicBool,
}

impl Excludes {
    pub fn new(patterns: &[&str]) -> Result<Self, glob::Error> {
        let negates = |pattern: &&str| pattern.starts_with('!');
        let last_negation = patterns.iter().rposition(negates);
        let mut excludes = Self::default();
        for (number, written) in patterns.iter().enumerate() {
            let is_negated = negates(written);
            let mut pattern = Pattern::new(if is_negated { &written[1..] } else { written })?;
            // Unless something in it may be taken back, `drafts/**` spares the walk that folder.
            if last_negation.is_none_or(|last| last < number) {
                pattern = pattern.or_its_folder();
            }
            excludes.index.add(&pattern, number);
            let has_matched = AtomicBool::new(false);
            excludes.lines.push(Line { pattern, is_negated, has_matched });
        }
        Ok(excludes)
    }

    /// Whether a path is excluded, given that the folders above it are not.
    pub fn excludes(&self, path: &str, is_folder: bool) -> bool {
        let mut last = None;
        for number in self.index.candidates(path) {
            let line = &self.lines[number];
            if line.pattern.matches(path, is_folder) {
                line.has_matched.store(true, Relaxed);
                last = last.max(Some(number));
            }
        }
        last.is_some_and(|number| !self.lines[number].is_negated)
    }

    /// Whether a path or a folder above it is excluded.
    pub fn covers(&self, path: &str, is_folder: bool) -> bool {
        let mut paths = ancestors(path).filter(|above| !above.is_empty());
        paths.any(|above| self.excludes(above, is_folder || above != path))
    }

    /// The patterns that have matched nothing, by number.
    pub fn unused(&self) -> Vec<usize> {
        (0..self.lines.len()).filter(|at| !self.lines[*at].has_matched.load(Relaxed)).collect()
    }
}
