//! The lines of a text, with their offsets.

use std::ops::Range;

/// The lines of a range of the text, without their newlines, each with its offset.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |next, line| {
        let at = std::mem::replace(next, *next + line.len());
        Some((at, line.strip_suffix('\n').unwrap_or(line)))
    })
}
