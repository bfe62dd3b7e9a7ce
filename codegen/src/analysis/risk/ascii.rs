//! Compiles the patterns that acts are found by.

use regex::bytes::{Regex, RegexBuilder};

/// A pattern for ASCII, in which blanks are only layout.
pub fn pattern(written: &str) -> Regex {
    let regex = RegexBuilder::new(written).unicode(false).ignore_whitespace(true).build();
    regex.expect("the pattern is valid")
}
