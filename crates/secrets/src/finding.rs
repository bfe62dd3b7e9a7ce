//! What a scan reports, and how to take it out of a text.

use std::ops::Range;

/// Where a secret is and what kind it is. It never holds the secret itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding<'t> {
    /// The bytes of the secret; for one wrapped in base64, of the whole wrapper.
    pub range: Range<usize>,
    /// The format's id, such as `github-token`.
    pub format: &'t str,
    /// The format's name for people; the id for an in-house format.
    pub label: &'t str,
    /// How sure the scanner is.
    pub confidence: Confidence,
}

/// How sure the scanner is of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The value identifies itself as a credential, or is random and plainly named as one.
    Certain,
    /// Only its variable's name or its header makes the value suspect.
    Possible,
}

impl std::fmt::Display for Confidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Certain => "certain",
            Self::Possible => "possible",
        })
    }
}

/// Returns `text` with each finding replaced by `[REDACTED]`.
///
/// The findings may come in any order. Those that overlap share one replacement.
pub fn redact(text: &str, findings: &[Finding<'_>]) -> String {
    let mut ranges: Vec<_> = findings.iter().map(|f| f.range.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        let start = text.floor_char_boundary(range.start);
        if start >= copied {
            redacted.push_str(&text[copied..start]);
            redacted.push_str("[REDACTED]");
        }
        copied = copied.max(start).max(text.ceil_char_boundary(range.end));
    }
    redacted.push_str(&text[copied..]);
    redacted
}
