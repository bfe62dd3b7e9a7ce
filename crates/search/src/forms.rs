//! Finds the terms of the index that stand for a word, among the skills that a caller sees.

use std::borrow::Cow;

use skillbake_catalog::Catalog;
use skillbake_catalog::blob::Blob;
use skillbake_catalog::index::{Posting, Term};

use crate::common;
use crate::words::is_unspaced;

/// A word that only starts like the one asked for, or is one slip away, counts this much.
const KINDRED: f32 = 0.75;
/// Two stems are kindred if they share this many letters, or one of [`SHORTEST`] starts the other.
const SHARED_START: usize = 5;
const SHORTEST: usize = 4;
/// A slip is looked for after this many letters.
const SURE_START: usize = 2;
/// A bound on the work for one word.
const MAX_FORMS: usize = 24;
/// A few skills cannot show which words are rare, so this many unrelated ones are imagined.
const IMAGINED_SKILLS: usize = 5;

/// The index, as a library of only the visible skills would have it.
pub struct Lexicon {
    blob: Blob<'static>,
    terms: &'static [Term],
    /// By skill, unless all are visible.
    visible: Option<Vec<bool>>,
    /// How many are visible.
    pub skills: usize,
}

/// A term that stands for a word.
pub struct Form {
    pub postings: Cow<'static, [Posting]>,
    /// 1 for the word itself.
    pub likeness: f32,
    /// Among the visible skills.
    pub rarity: f32,
}

impl Lexicon {
    pub fn new(catalog: &Catalog, visible: Option<Vec<bool>>) -> Self {
        let skills = match &visible {
            Some(visible) => visible.iter().filter(|is_visible| **is_visible).count(),
            None => catalog.skills().len(),
        };
        let terms = catalog.blob.list(catalog.root().index.terms);
        Self { blob: catalog.blob, terms, visible, skills }
    }

    pub fn sees(&self, skill: usize) -> bool {
        self.visible.as_ref().is_none_or(|visible| visible[skill])
    }

    /// The stem itself, those that the stemmer leaves apart (`financ` and `financi`, or a word's
    /// cases in a language that it does not know), and, if it is no word, those one slip away.
    pub fn forms(&self, stem: &str) -> Vec<Form> {
        let letters = stem.chars().count();
        let has_kin =
            letters >= SHORTEST && stem.chars().all(|c| c.is_alphabetic() && !is_unspaced(c));
        let start = if has_kin { skillbake_text::prefix(stem, SHORTEST) } else { stem };
        let alike = starting(self.blob, self.terms, start);
        let itself = alike.binary_search_by(|term| self.blob.bytes(term.text).cmp(stem.as_bytes()));
        let itself = itself.ok().and_then(|at| self.form(&alike[at], 1.0));
        let is_known = itself.is_some();
        // A rare cousin must not outweigh the word itself.
        let ceiling = itself.as_ref().map_or(1.0, |form| form.rarity);
        let mut forms = Vec::from_iter(itself);
        if !has_kin {
            return forms;
        }
        let kindred = alike.iter().filter_map(|term| {
            let form = self.form(term, kinship(stem, self.blob.str(term.text))?)?;
            Some(Form { rarity: form.rarity.min(ceiling), ..form })
        });
        forms.extend(kindred.take(MAX_FORMS));
        if !is_known && letters > SHORTEST && !common::is_common(stem) {
            let near = starting(self.blob, self.terms, skillbake_text::prefix(stem, SURE_START));
            let slips = near.iter().filter(|term| self.is_slip(stem, term));
            forms.extend(slips.filter_map(|term| self.form(term, KINDRED)).take(MAX_FORMS));
        }
        forms
    }

    /// None if no visible skill has the term.
    fn form(&self, term: &Term, likeness: f32) -> Option<Form> {
        let mut postings = Cow::from(self.blob.list(term.postings));
        let mut spread = f32::from_le_bytes(term.spread);
        if self.visible.is_some() {
            postings = postings.iter().copied().filter(|it| self.sees(it.skill())).collect();
            spread = Posting::spread(&postings);
        }
        if postings.is_empty() {
            return None;
        }
        let rarity = common::rarity_among(self.skills + IMAGINED_SKILLS, spread);
        Some(Form { postings, likeness, rarity })
    }

    fn is_slip(&self, stem: &str, term: &Term) -> bool {
        let widest_letter = stem.chars().map(char::len_utf8).max().unwrap_or(1);
        if term.text.len.get().abs_diff(stem.len()) > widest_letter {
            return false;
        }
        let other = self.blob.str(term.text);
        // Most are ruled out by this, which is much quicker than their distance.
        let strangers = other.chars().filter(|c| !stem.contains(*c)).count();
        strangers <= 1 && strsim::osa_distance(other, stem) == 1
    }
}

fn starting<'t>(blob: Blob<'_>, terms: &'t [Term], start: &str) -> &'t [Term] {
    let start = start.as_bytes();
    let from = &terms[terms.partition_point(|term| blob.bytes(term.text) < start)..];
    &from[..from.partition_point(|term| blob.bytes(term.text).starts_with(start))]
}

/// How much another stem counts for this one, if they are kindred.
fn kinship(stem: &str, other: &str) -> Option<f32> {
    let (letters, other_letters) = (stem.chars().count(), other.chars().count());
    let shared = stem.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    if other == stem || shared < SHARED_START.min(letters).min(other_letters) {
        return None;
    }
    Some(KINDRED * (2 * shared) as f32 / (letters + other_letters) as f32)
}
