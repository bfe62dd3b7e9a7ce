//! Scores skills by the words of a query.
//!
//! The compiler works out each term's BM25 weight in each skill, so a query only adds up.

use skillbake_catalog::blob::Blob;
use skillbake_catalog::index::Term;

use crate::stop_words::{is_everyday, is_stop_word};
use crate::words::{each_word, is_unspaced, stem};

/// A word that only starts like the one asked for counts this much.
const KINDRED: f32 = 0.75;
/// Two stems are kindred if they share this many bytes, or one of at least four starts the other.
const SHARED_START: usize = 5;
/// How much of a query is read.
pub const MAX_QUERY_CHARS: usize = 4096;
/// Bounds on the work for one query.
const MAX_WORDS: usize = 64;
const MAX_KINDRED: usize = 24;
const MAX_NEIGHBOURS: usize = 400;
/// With this many terms, a library knows two thirds of the words that are used of its topics.
const FAIR_VOCABULARY: f32 = 3000.0;
/// In a script without spaces, most pairs of characters are no word, so an unknown one says little.
const UNKNOWN_PAIR: f32 = 0.25;

/// BM25's inverse document frequency of a term that `spread` of the skills have.
pub fn rarity(skills: usize, spread: f32) -> f32 {
    (1.0 + (skills as f32 - spread + 0.5) / (spread + 0.5)).ln()
}

/// Each skill's score for a query, by index. Zero is no match.
pub fn scores(blob: Blob<'_>, terms: &[Term], skills: usize, query: &str) -> Vec<f32> {
    weigh(blob, terms, skills, query).0
}

/// The scores, and the rarity of all the query's words together.
pub(crate) fn weigh(blob: Blob<'_>, terms: &[Term], skills: usize, query: &str) -> (Vec<f32>, f32) {
    let mut scores = vec![0.0; skills];
    let mut asked = 0.0;
    // For one word, only the best of its forms counts: what it gave each skill so far.
    let mut best = vec![(usize::MAX, 0.0); skills];
    for (word, (stem, times)) in query_stems(query).iter().enumerate() {
        let emphasis = 2.0 - 1.0 / times;
        let forms = forms(blob, terms, stem);
        let rarest = forms.iter().map(|(_, weight)| *weight).reduce(f32::max);
        asked += emphasis * rarest.unwrap_or_else(|| unknown_rarity(terms, skills, stem));
        for (term, weight) in forms {
            for posting in blob.list(term.postings) {
                let skill = usize::from(u16::from_le_bytes(posting.skill));
                let score = emphasis * weight * f32::from(u16::from_le_bytes(posting.weight));
                let so_far = if best[skill].0 == word { best[skill].1 } else { 0.0 };
                if score > so_far {
                    scores[skill] += score - so_far;
                    best[skill] = (word, score);
                }
            }
        }
    }
    (scores, asked)
}

/// How much it says that no skill has a word. A library with little text lacks most words.
fn unknown_rarity(terms: &[Term], skills: usize, stem: &str) -> f32 {
    let known_share = 1.0 - (-(terms.len() as f32) / FAIR_VOCABULARY).exp();
    let is_pair = stem.starts_with(is_unspaced) && stem.chars().count() == 2;
    let rarity = known_share * rarity(skills, 0.0);
    if is_pair {
        rarity * UNKNOWN_PAIR
    } else if is_everyday(stem) {
        rarity / 2.0
    } else {
        rarity
    }
}

/// The query's stems and how often each is said, without stop words unless it has nothing else.
fn query_stems(query: &str) -> Vec<(String, f32)> {
    let mut words: Vec<String> = Vec::new();
    each_word(skillbake_text::prefix(query, MAX_QUERY_CHARS), |word| words.push(word.into()));
    if !words.iter().all(|word| is_stop_word(word)) {
        words.retain(|word| !is_stop_word(word));
    }
    let mut stems: Vec<(String, f32)> = Vec::new();
    for stem in words.iter().map(|word| stem(word)) {
        match stems.iter().position(|(known, _)| *known == stem) {
            Some(at) => stems[at].1 += 1.0,
            None if stems.len() < MAX_WORDS => stems.push((stem.into_owned(), 1.0)),
            None => {}
        }
    }
    stems
}

/// The terms that stand for a stem, each with its weight: itself, those that the stemmer leaves
/// apart (`financ` and `financi`), and, if it is unknown, those one slip away.
fn forms<'t>(blob: Blob<'_>, terms: &'t [Term], stem: &str) -> Vec<(&'t Term, f32)> {
    let text = |term: &Term| blob.bytes(term.text);
    let rarity = |term: &Term| f32::from_le_bytes(term.rarity);
    let starting = |start: &[u8]| {
        let from = &terms[terms.partition_point(|term| text(term) < start)..];
        &from[..from.partition_point(|term| text(term).starts_with(start))]
    };
    let bytes = stem.as_bytes();
    let exact = starting(bytes).first().filter(|term| text(term) == bytes);
    let mut forms = Vec::from_iter(exact.map(|term| (term, rarity(term))));
    if bytes.len() < 4 || !bytes.iter().all(u8::is_ascii_alphabetic) {
        return forms;
    }
    // A rare cousin must not outweigh the word itself.
    let ceiling = exact.map_or(f32::MAX, rarity);
    let kindred = starting(&bytes[..4]).iter().take(MAX_NEIGHBOURS).filter_map(|term| {
        let other = text(term);
        let shared = bytes.iter().zip(other).take_while(|(a, b)| a == b).count();
        let is_kindred = other != bytes && shared >= SHARED_START.min(bytes.len()).min(other.len());
        let overlap = (2 * shared) as f32 / (bytes.len() + other.len()) as f32;
        is_kindred.then(|| (term, KINDRED * overlap * rarity(term).min(ceiling)))
    });
    forms.extend(kindred.take(MAX_KINDRED));
    if exact.is_none() && bytes.len() >= 5 {
        let is_slip = |term: &&Term| {
            text(term).len().abs_diff(bytes.len()) <= 1
                && strsim::osa_distance(blob.str(term.text), stem) == 1
        };
        let slips = starting(&bytes[..2]).iter().take(8 * MAX_NEIGHBOURS).filter(is_slip);
        forms.extend(slips.take(MAX_KINDRED).map(|term| (term, KINDRED * rarity(term))));
    }
    forms
}
