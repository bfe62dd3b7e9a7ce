//! The byte layout of a generated table, which needs no alignment and no parsing.
//!
//! Integers are little-endian. A table is a run of sections, each after its length as a `u32`:
//!
//! 1. the first matching state and the longest keyword's length, two `u32`s;
//! 2. for each byte value, where its column of transitions starts, a `u32`;
//! 3. the transitions, a `u16` for each state, column by column, the last padded to 65,536;
//! 4. for each matching state and one more, where its matches start, a `u32`;
//! 5. the matches, each the `u32` offset of an anchor;
//! 6. the anchors.

use crate::kind::Kind;

/// Takes the next section off the front of `table`.
pub(crate) fn section<'t>(table: &mut &'t [u8]) -> Option<&'t [u8]> {
    let (length, rest) = table.split_first_chunk()?;
    let (section, rest) = rest.split_at_checked(index(*length))?;
    *table = rest;
    Some(section)
}

/// Reads a stored `u32`.
#[inline(always)]
pub(crate) fn index(bytes: [u8; 4]) -> usize {
    u32::from_le_bytes(bytes) as usize
}

/// A keyword and what to check around it.
///
/// Stored as its kind, its `context` flag and the five lengths, a byte each, then the contents.
pub(crate) struct Anchor<'t> {
    pub kind: Kind,
    /// The keyword only introduces the secret, and is no part of it.
    pub context: bool,
    pub keyword: &'t [u8],
    pub id: &'t [u8],
    pub label: &'t [u8],
    pub before: &'t [[u8; Piece::SIZE]],
    pub after: &'t [[u8; Piece::SIZE]],
}

impl<'t> Anchor<'t> {
    /// Reads the anchor at the front of `bytes`.
    #[inline]
    pub fn read(bytes: &'t [u8]) -> Option<Self> {
        let (&[kind, context, keyword, id, label, before, after], mut rest) =
            bytes.split_first_chunk()?;
        let mut take = |count: u8, size: usize| rest.split_off(..usize::from(count) * size);
        Some(Self {
            kind: *Kind::ALL.get(usize::from(kind))?,
            context: context != 0,
            keyword: take(keyword, 1)?,
            id: take(id, 1)?,
            label: take(label, 1)?,
            before: take(before, Piece::SIZE)?.as_chunks().0,
            after: take(after, Piece::SIZE)?.as_chunks().0,
        })
    }

    /// Appends the anchor, whose parts are each shorter than 256.
    #[cfg(feature = "generate")]
    pub fn write(&self, out: &mut Vec<u8>) {
        let texts = [self.keyword, self.id, self.label];
        out.extend([self.kind as u8, u8::from(self.context)]);
        out.extend(texts.map(|text| text.len() as u8));
        out.extend([self.before.len() as u8, self.after.len() as u8]);
        out.extend(texts.concat());
        out.extend(self.before.as_flattened());
        out.extend(self.after.as_flattened());
    }
}

/// A stretch of a token: so many characters of one alphabet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    /// One bit for each ASCII character.
    pub alphabet: u128,
    pub min: u16,
    /// `u16::MAX` stands for no limit.
    pub max: u16,
}

impl Piece {
    pub const SIZE: usize = 20;

    pub fn read(bytes: &[u8; Self::SIZE]) -> Self {
        let [alphabet @ .., a, b, c, d] = *bytes;
        Self {
            alphabet: u128::from_le_bytes(alphabet),
            min: u16::from_le_bytes([a, b]),
            max: u16::from_le_bytes([c, d]),
        }
    }

    #[cfg(feature = "generate")]
    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        let mut bytes = [0; Self::SIZE];
        bytes[..16].copy_from_slice(&self.alphabet.to_le_bytes());
        bytes[16..18].copy_from_slice(&self.min.to_le_bytes());
        bytes[18..].copy_from_slice(&self.max.to_le_bytes());
        bytes
    }

    pub fn allows(self, byte: u8) -> bool {
        byte < 128 && (self.alphabet >> byte) & 1 == 1
    }

    /// How many of `bytes` the piece takes. It is greedy, and never gives any back.
    pub fn take<'a>(self, bytes: impl Iterator<Item = &'a u8>) -> usize {
        let limit = match self.max {
            u16::MAX => usize::MAX,
            max => usize::from(max),
        };
        bytes.take(limit).take_while(|&&b| self.allows(b)).count()
    }
}
