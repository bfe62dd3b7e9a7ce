//! The records of the search index.
//!
//! What they say of one skill depends on no other, so that a caller who sees a part of the library
//! gets the results of a library that has only that part.

use bytemuck::{Pod, Zeroable};

use crate::blob::{Int, List, Span};

/// The whole index.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Index {
    /// Sorted by their text.
    pub terms: List<Term>,
    /// By skill.
    pub summaries: List<Summary>,
    /// The skills that are not the team's own.
    pub added: List<Int>,
}

/// A stem, and the skills that have it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    /// The stem.
    pub text: Span,
    /// By skill.
    pub postings: List<Posting>,
    /// Their [`Posting::spread`], as an `f32`.
    pub spread: [u8; 4],
}

/// What a skill's name and description say as a whole.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    /// The rarities of the name's words, summed, as an `f32`.
    pub name_rarity: [u8; 4],
    /// The same for the name and the description.
    pub rarity: [u8; 4],
    /// The key of each pair of words that follow each other in them, as a `u32`.
    pub pairs: List<[u8; 4]>,
}

/// The most telling part of a skill in which a term stands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Standing {
    /// Any other part.
    Text,
    /// Its description.
    Description,
    /// Its name.
    Name,
}

/// How much a term says about one skill.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Posting {
    skill: [u8; 2],
    /// In 255ths.
    weight: u8,
    standing: u8,
}

impl Posting {
    /// `weight` is from 0 to 1.
    ///
    /// # Panics
    /// Past 65,536 skills, which the limit on a library rules out.
    pub fn new(skill: usize, weight: f32, standing: Standing) -> Self {
        let skill = u16::try_from(skill).expect("a library has at most 50,000 skills");
        let weight = (weight * 255.0).round().max(1.0) as u8;
        Self { skill: skill.to_le_bytes(), weight, standing: standing as u8 }
    }

    /// How many skills have a term. One that only mentions it in passing counts half.
    pub fn spread(postings: &[Self]) -> f32 {
        const IN_PASSING: f32 = 0.35;
        let about = postings.iter().filter(|posting| posting.weight() >= IN_PASSING).count();
        (postings.len() + about) as f32 / 2.0
    }

    /// The skill's index.
    #[inline]
    pub fn skill(self) -> usize {
        u16::from_le_bytes(self.skill).into()
    }

    /// From 0 to 1.
    #[inline]
    pub fn weight(self) -> f32 {
        f32::from(self.weight) * (1.0 / 255.0)
    }

    /// Whether the term stands in this part of the skill, or in a more telling one.
    #[inline]
    pub fn stands_in(self, part: Standing) -> bool {
        self.standing >= part as u8
    }
}
