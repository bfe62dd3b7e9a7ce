//! Finds the skills that an agent could confuse. They are compared by vectors if the library has a
//! search model, and otherwise by the words of their names and descriptions.

use foldhash::HashMap;
use rayon::prelude::*;
use skillbake_search::vectors::cosine_of;
use skillbake_search::{each_word, is_stop_word, stem};

use super::forest::Forest;
use crate::parse::Library;
use crate::parse::entry::Entry;

const MAX_NEIGHBOURS: usize = 5;
/// A skill is compared with at most this many others for each of its words, so that the work grows
/// no faster than the library.
const MAX_SHARERS: usize = 32;
/// How many of the best candidates then get an exact cosine.
const MAX_CANDIDATES: usize = 12;
/// A few skills cannot show which words are rare, so this many unrelated ones are imagined.
const IMAGINED_SKILLS: f32 = 20.0;
/// A word that only the name has counts this much, since the description says when to use a skill.
const ONLY_IN_NAME: f32 = 0.5;
/// Toward how common a word is, any number of skills with much the same description count as this many.
const MAX_OF_FAMILY: f32 = 2.0;

const BY_WORDS: Scale = Scale { near: 0.15, close: 0.4, twin: 0.65 };
const BY_VECTORS: Scale = Scale { near: 0.4, close: 0.7, twin: 0.85 };

/// The cosine at which each [`Degree`] starts.
struct Scale {
    near: f32,
    close: f32,
    twin: f32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Degree {
    /// On a related topic.
    Near,
    /// A search for one is likely to find the other.
    Close,
    /// Their descriptions do not say which to take.
    Twin,
}

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub skill: usize,
    pub cosine: f32,
    pub degree: Degree,
}

/// For each skill, the nearest of those that a model can choose, nearest first.
pub(super) fn neighbours(library: &Library, vectors: &[Vec<i8>]) -> Vec<Vec<Neighbour>> {
    let skills = library.skills();
    let words = if vectors.is_empty() { Some(Words::of(skills)) } else { None };
    let forest = Forest::of(vectors);
    let widen = |vector: &Vec<i8>| Vec::from_iter(vector.iter().copied().map(i16::from));
    let vectors = Vec::from_iter(vectors.iter().map(widen));
    let squares = Vec::from_iter(vectors.iter().map(|vector| dot(vector, vector)));
    let nearest = |shared: &mut Vec<f32>, at: usize| {
        let (mut others, scale) = match &words {
            Some(words) => (words.compare(at, shared), BY_WORDS),
            None => {
                let compare = |other: usize| {
                    let product = dot(&vectors[at], &vectors[other]);
                    (other, cosine_of(product, squares[at], squares[other]))
                };
                (forest.around(at).into_iter().map(compare).collect(), BY_VECTORS)
            }
        };
        others.retain(|(other, cosine)| {
            *other != at && *cosine >= scale.near && !skills[*other].user_only
        });
        keep_best(&mut others, MAX_NEIGHBOURS);
        let neighbour = |(skill, cosine): (usize, f32)| {
            let degree = if cosine >= scale.twin && !differ_in_product(&skills[at], &skills[skill])
            {
                Degree::Twin
            } else if cosine >= scale.close {
                Degree::Close
            } else {
                Degree::Near
            };
            Neighbour { skill, cosine, degree }
        };
        others.into_iter().map(neighbour).collect()
    };
    (0..skills.len()).into_par_iter().map_init(|| vec![0.0; skills.len()], nearest).collect()
}

/// Each pair that is at least so alike, once, with the earlier skill first.
pub fn pairs(
    library: &Library,
    neighbours: &[Vec<Neighbour>],
    least: Degree,
) -> Vec<(usize, Neighbour)> {
    let mut pairs = Vec::new();
    for (at, neighbours) in neighbours.iter().enumerate() {
        for &other in neighbours {
            if other.degree >= least && !library.entries[at].user_only {
                pairs
                    .push((at.min(other.skill), Neighbour { skill: at.max(other.skill), ..other }));
            }
        }
    }
    pairs.sort_by_key(|(first, second)| (*first, second.skill));
    pairs.dedup_by_key(|(first, second)| (*first, second.skill));
    pairs
}

/// For each of so many skills, the first of those that a chain of the pairs joins it to.
pub fn leaders(skills: usize, pairs: &[(usize, Neighbour)]) -> Vec<usize> {
    let mut leaders = Vec::from_iter(0..skills);
    for (at, other) in pairs {
        let [a, b] = [*at, other.skill].map(|skill| leader(&mut leaders, skill));
        leaders[a.max(b)] = a.min(b);
    }
    (0..skills).map(|skill| leader(&mut leaders, skill)).collect()
}

/// The root of a skill's tree, as in any union-find.
fn leader(leaders: &mut [usize], mut skill: usize) -> usize {
    while leaders[skill] != skill {
        leaders[skill] = leaders[leaders[skill]];
        skill = leaders[skill];
    }
    skill
}

/// In blocks of 16-bit numbers, it compiles to the multiply-and-add that every processor has.
fn dot(a: &[i16], b: &[i16]) -> i32 {
    const BLOCK: usize = 32;

    let sum = |a: &[i16], b: &[i16]| -> i32 {
        a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum()
    };
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<BLOCK>(), b.as_chunks::<BLOCK>());
    a_blocks.iter().zip(b_blocks).map(|(a, b)| sum(a, b)).sum::<i32>() + sum(a_rest, b_rest)
}

fn keep_best(scored: &mut Vec<(usize, f32)>, count: usize) {
    let order = |(a, a_cosine): &(usize, f32), (b, b_cosine): &(usize, f32)| {
        b_cosine.total_cmp(a_cosine).then(a.cmp(b))
    };
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
}

/// Whether each is named for a product or a format that the other is not named for, as are a review
/// for AWS and the same review for Azure.
fn differ_in_product(a: &Entry, b: &Entry) -> bool {
    let is_named_for = |skill: &Entry, word: &str| skill.name.split('-').any(|part| part == word);
    let has_own_product = |skill: &Entry, other: &Entry| {
        proper_nouns(skill).any(|word| is_named_for(skill, &word) && !is_named_for(other, &word))
    };
    has_own_product(a, b) && has_own_product(b, a)
}

/// The words of a description that have a capital in the middle of a sentence, in lower case.
pub fn proper_nouns(skill: &Entry) -> impl Iterator<Item = String> {
    let sentences = skill.description.split(". ");
    let inner = sentences.flat_map(|it| it.split(|c: char| !c.is_alphanumeric()).skip(1));
    inner.filter(|word| word.contains(char::is_uppercase)).map(str::to_lowercase)
}

/// The skills as TF-IDF vectors of length one.
struct Words {
    /// For each skill, its terms in order, with their weights.
    skills: Vec<Vec<(usize, f32)>>,
    /// For each term, its skills in order, with its weight in each.
    holders: Vec<Vec<(usize, f32)>>,
}

impl Words {
    fn of(entries: &[Entry]) -> Self {
        let (mut skills, terms) = numbered_terms(entries);
        let shares = shares(&skills, terms);
        let all = shares.iter().sum::<f32>() + IMAGINED_SKILLS;
        let mut spread = vec![0.0f32; terms];
        for (skill, share) in skills.iter().zip(shares) {
            for (term, _) in skill {
                spread[*term] += share;
            }
        }
        let mut holders = vec![Vec::new(); terms];
        for (at, skill) in skills.iter_mut().enumerate() {
            for (term, weight) in skill.iter_mut() {
                *weight *= f32::ln_1p(all / spread[*term].max(1.0));
            }
            let length = skill.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            for (term, weight) in skill {
                *weight /= length;
                holders[*term].push((at, *weight));
            }
        }
        Self { skills, holders }
    }

    /// The cosines with the skills that share most of its words. `shared` is room for a sum for each
    /// skill, which is zero before and after.
    fn compare(&self, at: usize, shared: &mut [f32]) -> Vec<(usize, f32)> {
        let own = &self.skills[at];
        let mut sharers = Vec::new();
        for (term, weight) in own {
            let holders = &self.holders[*term];
            // Skills are in the order of their names, so the likeliest stand around this one.
            let place = holders.partition_point(|(skill, _)| *skill < at);
            let around = holders[place.saturating_sub(MAX_SHARERS / 2)..].iter().take(MAX_SHARERS);
            for (other, other_weight) in around {
                if shared[*other] == 0.0 {
                    sharers.push(*other);
                }
                shared[*other] += weight * other_weight;
            }
        }
        let with_sum = |other: usize| (other, std::mem::take(&mut shared[other]));
        let mut candidates = Vec::from_iter(sharers.into_iter().map(with_sum));
        keep_best(&mut candidates, MAX_CANDIDATES);
        for (other, cosine) in &mut candidates {
            let products = self.skills[*other].iter().filter_map(|(term, weight)| {
                Some(weight * own[own.binary_search_by_key(term, |(term, _)| *term).ok()?].1)
            });
            *cosine = products.sum();
        }
        candidates
    }
}

/// How much each skill counts toward how common its words are. If every twin counted in full, a
/// crowd of them would make their shared words weightless, and each would seem unlike the others.
fn shares(skills: &[Vec<(usize, f32)>], terms: usize) -> Vec<f32> {
    fn described(skill: &[(usize, f32)]) -> impl Iterator<Item = usize> {
        skill.iter().filter(|(_, weight)| *weight > ONLY_IN_NAME).map(|(term, _)| *term)
    }

    let mut holders = vec![0usize; terms];
    for term in skills.iter().flat_map(|skill| described(skill)) {
        holders[term] += 1;
    }
    // A family's descriptions are the same but for a few words that are far rarer than the rest.
    let family = |skill: &Vec<(usize, f32)>| {
        let mut counts = Vec::from_iter(described(skill).map(|term| holders[term]));
        counts.sort_unstable();
        let median = counts.get(counts.len().saturating_sub(1) / 2).copied().unwrap_or_default();
        Vec::from_iter(described(skill).filter(|term| 2 * holders[*term] > median))
    };
    let families = Vec::from_iter(skills.iter().map(family));
    let mut sizes: HashMap<&[usize], f32> = HashMap::default();
    for family in &families {
        *sizes.entry(family).or_default() += 1.0;
    }
    families.iter().map(|family| (MAX_OF_FAMILY / sizes[family.as_slice()]).min(1.0)).collect()
}

/// Each skill's distinct stems by number, with the weight of their field, and how many stems there are.
fn numbered_terms(entries: &[Entry]) -> (Vec<Vec<(usize, f32)>>, usize) {
    let mut by_word: HashMap<String, Option<usize>> = HashMap::default();
    let mut by_stem: HashMap<String, usize> = HashMap::default();
    let mut number = |word: &str| {
        if let Some(known) = by_word.get(word) {
            return *known;
        }
        let next = by_stem.len();
        let term = if is_stop_word(word) {
            None
        } else {
            Some(*by_stem.entry(stem(word).into()).or_insert(next))
        };
        by_word.insert(word.into(), term);
        term
    };
    let mut skills = Vec::new();
    for entry in entries {
        let mut terms = Vec::new();
        for (text, weight) in [(&entry.description, 1.0), (&entry.name, ONLY_IN_NAME)] {
            each_word(text, |word| terms.extend(number(word).map(|term| (term, weight))));
        }
        terms.sort_by_key(|(term, _)| *term);
        terms.dedup_by_key(|(term, _)| *term);
        skills.push(terms);
    }
    (skills, by_stem.len())
}
