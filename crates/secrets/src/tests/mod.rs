//! The scanner's tests. Each builds its tokens at run time, so that the repository holds none.

mod automaton;
mod carriers;
mod custom;
mod documents;
mod fields;
mod files;
mod manual;
mod near_misses;

use std::sync::LazyLock;

use super::{Scanner, build_table};
use crate::automaton::shape::{self, Shape};
use crate::automaton::table::Piece;
use crate::finding::Confidence;

fn scanner() -> Scanner<'static> {
    static TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| build_table(&[]).unwrap());
    Scanner::new(&TABLE)
}

/// Each finding's text, format and confidence.
fn found(text: &str) -> Vec<(&str, &'static str, Confidence)> {
    let findings = scanner().scan(text.as_bytes()).into_iter();
    findings.map(|f| (&text[f.range], f.format, f.confidence)).collect()
}

/// A seeded source of tokens (SplitMix64).
struct Mint(u64);

impl Mint {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn draw(&mut self, alphabet: u128, length: usize) -> String {
        let allowed: Vec<u8> = (0..128).filter(|byte| (alphabet >> byte) & 1 == 1).collect();
        (0..length).map(|_| char::from(allowed[self.below(allowed.len())])).collect()
    }

    fn text(&mut self, ranges: &str, length: usize) -> String {
        self.draw(shape::alphabet(ranges).unwrap(), length)
    }

    fn alnum(&mut self, length: usize) -> String {
        self.text("a-zA-Z0-9", length)
    }

    fn github(&mut self) -> String {
        format!("ghp_{}", self.alnum(36))
    }

    /// The shortest token of a shape, and the offset at which its secret starts.
    fn token(&mut self, shape: &Shape) -> (String, usize) {
        let mut fill = |pieces: &[Piece]| -> String {
            pieces.iter().map(|p| self.draw(p.alphabet, p.min.into())).collect()
        };
        let token = fill(&shape.before) + &shape.keyword + &fill(&shape.after);
        (token, if shape.context { shape.keyword.len() } else { 0 })
    }
}
