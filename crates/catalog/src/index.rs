//! The records of the search index.

use bytemuck::{Pod, Zeroable};

use crate::blob::{List, Span};

/// A stem, and the skills that have it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    /// The stem.
    pub text: Span,
    /// How rare it is: BM25's inverse document frequency, as an `f32`.
    pub rarity: [u8; 4],
    /// By skill.
    pub postings: List<Posting>,
}

/// How much a term says about one skill.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Posting {
    /// The skill's index.
    pub skill: [u8; 2],
    /// In 65,535ths.
    pub weight: [u8; 2],
}

impl Posting {
    /// `weight` is from 0 to 1.
    ///
    /// # Panics
    /// Past 65,536 skills, which the limit on a library rules out.
    pub fn new(skill: usize, weight: f32) -> Self {
        let skill = u16::try_from(skill).expect("a library has at most 50,000 skills");
        Self {
            skill: skill.to_le_bytes(),
            weight: ((weight * 65535.0).ceil() as u16).to_le_bytes(),
        }
    }
}
