//! The places in a prompt that take the caller's instruction. The compiler decides which they are
//! and marks them, and the server fills them in.

use std::fmt::Write;

/// Characters for private use, which stand before, inside and after a mark.
const OPEN: char = '\u{f8f0}';
const DIVIDE: char = '\u{f8f1}';
const CLOSE: char = '\u{f8f2}';

/// What a placeholder takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// The whole instruction.
    All,
    /// The word at this place, from 0. If there is none, the placeholder stays.
    Word(usize),
    /// The same, but it becomes empty.
    Named(usize),
}

/// Appends a marked placeholder.
pub fn mark(out: &mut String, takes: Takes, written: &str) {
    let _ = match takes {
        Takes::All => write!(out, "{OPEN}all{DIVIDE}{written}{CLOSE}"),
        Takes::Word(place) => write!(out, "{OPEN}word {place}{DIVIDE}{written}{CLOSE}"),
        Takes::Named(place) => write!(out, "{OPEN}named {place}{DIVIDE}{written}{CLOSE}"),
    };
}

/// Whether a text has any mark.
pub fn has_marks(text: &str) -> bool {
    text.contains(OPEN)
}

/// Replaces each mark, in one pass. `fill` gets the text so far, what the placeholder takes, and
/// how it was written.
pub fn replace(text: &str, mut fill: impl FnMut(&mut String, Takes, &str)) -> String {
    let mut pieces = text.split(OPEN);
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match read(piece) {
            Some((takes, written, rest)) => {
                fill(&mut out, takes, written);
                out += rest;
            }
            None => out.extend([OPEN.encode_utf8(&mut [0; 4]) as &str, piece]),
        }
    }
    out
}

fn read(piece: &str) -> Option<(Takes, &str, &str)> {
    let (kind, rest) = piece.split_once(DIVIDE)?;
    let (written, rest) = rest.split_once(CLOSE)?;
    let takes = match kind.split_once(' ') {
        Some(("word", place)) => Takes::Word(place.parse().ok()?),
        Some(("named", place)) => Takes::Named(place.parse().ok()?),
        _ => Takes::All,
    };
    Some((takes, written, rest))
}
