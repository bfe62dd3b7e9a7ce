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
    openings(text, from).filter_map(move |start| {
        if start < from {
            return None;
        }
        from = start;
        while let Some(length) = ignored_length(&text[from..]) {
            from += length;
        }
        (from > start).then_some(start..from)
    })
}

/// Each byte after ASCII with which an ignored character may start. In an image there are many,
/// so they are found a block at a time, with no branch to mispredict.
fn openings(text: &[u8], from: usize) -> impl Iterator<Item = usize> {
    let (mut block, mut marks) = (from..from, 0u64);
    std::iter::from_fn(move || {
        while marks == 0 {
            let start = next_unusual(text, block.end)?;
            block = start..text.len().min(start + u64::BITS as usize);
            let bytes = &text[block.clone()];
            let is_at_ascii = start == 0 || text[start - 1].is_ascii();
            let after_ascii = (bits(bytes, |byte| byte.is_ascii()) << 1) | u64::from(is_at_ascii);
            marks = after_ascii & bits(bytes, may_open);
        }
        let at = block.start + marks.trailing_zeros() as usize;
        marks &= marks - 1;
        Some(at)
    })
}

/// A bit for each of up to 64 bytes that passes a test.
#[inline(always)]
fn bits(bytes: &[u8], test: impl Fn(u8) -> bool) -> u64 {
    /// Multiplying by this gathers the lowest bit of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let mut passed = [0; u64::BITS as usize];
    for (passed, byte) in passed.iter_mut().zip(bytes) {
        *passed = u8::from(test(*byte));
    }
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56;
    passed.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}

/// Whether some ignored character starts with a byte. With no branch, it compiles to vector compares.
#[inline(always)]
fn may_open(byte: u8) -> bool {
    let is_control = (byte < b' ') & (byte.wrapping_sub(b'\t') > b'\r' - b'\t');
    let leads = [0x7f, 0xc2, 0xcd, 0xd8, 0xe1, 0xe2, 0xe3, 0xef, 0xf0, 0xf3];
    leads.iter().fold(is_control, |any, lead| any | (byte == *lead))
}

/// The length of the first character, if the analyses ignore it.
fn ignored_length(text: &[u8]) -> Option<usize> {
    let first = *text.first()?;
    if !may_open(first) {
        return None;
    }
    if first.is_ascii() {
        return Some(1);
    }
    let length = first.leading_ones() as usize;
    let c = str::from_utf8(text.get(..length)?).ok()?.chars().next()?;
    is_ignored(c).then_some(length)
}

fn is_ignored(c: char) -> bool {
    (c.is_control() && !c.is_whitespace()) || is_ignorable(c) || c == '\u{fffd}'
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_test_of_first_bytes_misses_no_character() {
        for c in char::MIN..=char::MAX {
            let length = super::ignored_length(c.encode_utf8(&mut [0; 4]).as_bytes());
            assert_eq!(length.is_some(), super::is_ignored(c), "{c:?}");
        }
    }
}
