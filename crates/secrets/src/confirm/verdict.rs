//! The answer that each kind of confirmation gives.

use std::ops::Range;

use crate::finding::Confidence;

/// What came of a keyword hit.
pub(crate) enum Verdict {
    /// No secret, and little was read to learn that.
    Clean,
    /// No secret, after reading up to this offset.
    CleanUpTo(usize),
    Secret(Range<usize>, Confidence),
}
