//! A text as it reads, for the analyses: no invisible character splits a word in it.

use std::borrow::Cow;
use std::ops::Range;

use super::strays::{is_ignorable, next_unusual};

/// A text without the NULs, invisible characters and damaged bytes that follow ASCII. Those that
/// follow anything else split no word that an analysis looks for, and stay.
pub struct Bare<'t> {
    original: &'t [u8],
    bytes: Vec<u8>,
    /// Where some of the gaps end: in `bytes`, and in `original`.
    landmarks: Vec<(usize, usize)>,
}

/// Landmarks are this far apart at least, so that a text full of NULs costs little memory.
const STRIDE: usize = 64;

impl<'t> Bare<'t> {
    /// It is `None` if there is nothing to take out.
    pub fn of(original: &'t [u8]) -> Option<Self> {
        let mut gaps = gaps(original, 0).peekable();
        gaps.peek()?;
        let mut bytes = Vec::with_capacity(original.len());
        let (mut landmarks, mut next_landmark, mut copied) = (Vec::new(), 0, 0);
        for gap in gaps {
            bytes.extend(&original[copied..gap.start]);
            copied = gap.end;
            if gap.end >= next_landmark {
                landmarks.push((bytes.len(), gap.end));
                next_landmark = gap.end + STRIDE;
            }
        }
        bytes.extend(&original[copied..]);
        Some(Self { original, bytes, landmarks })
    }

    /// What is left of a text, for an analysis that tells no places.
    pub fn text(original: &'t str) -> Cow<'t, str> {
        match Self::of(original.as_bytes()) {
            Some(bare) => String::from_utf8_lossy(&bare.bytes).into_owned().into(),
            None => original.into(),
        }
    }

    /// What is left. It is UTF-8 if the original is.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where a range of [`bytes`](Self::bytes) is in the original.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        let start = self.offset(range.start);
        if range.is_empty() { start..start } else { start..self.offset(range.end - 1) + 1 }
    }

    fn offset(&self, wanted: usize) -> usize {
        let passed = self.landmarks.partition_point(|(bare, _)| *bare <= wanted);
        let Some(&(bare, from)) = self.landmarks[..passed].last() else { return wanted };
        // A gap that ends further on than this is the next landmark, which lies past `wanted`.
        let near = &self.original[..self.original.len().min(from + STRIDE)];
        let mut at = from + (wanted - bare);
        for gap in gaps(near, from) {
            if gap.start > at {
                break;
            }
            at += gap.len();
        }
        at
    }
}

/// The runs that are taken out.
fn gaps(text: &[u8], mut from: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        loop {
            let start = next_unusual(text, from)?;
            let mut end = start;
            if start == 0 || text[start - 1].is_ascii() {
                while let Some(length) = ignored_length(&text[end..]) {
                    end += length;
                }
            }
            if end > start {
                from = end;
                return Some(start..end);
            }
            // No gap starts before the next ASCII character.
            from = start + text[start..].iter().take_while(|byte| !byte.is_ascii()).count().max(1);
        }
    })
}

/// The length of the first character, if the analyses ignore it.
fn ignored_length(text: &[u8]) -> Option<usize> {
    let length = (text.first()?.leading_ones() as usize).max(1);
    let c = str::from_utf8(text.get(..length)?).ok()?.chars().next()?;
    let is_ignored = (c.is_control() && !c.is_whitespace()) || is_ignorable(c) || c == '\u{fffd}';
    is_ignored.then_some(length)
}
