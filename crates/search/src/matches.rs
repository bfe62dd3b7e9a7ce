//! What the words of one query say about each skill: a score to order them by, and the evidence
//! that one of them fits at all.
//!
//! A word's rarity in the library tells its skills apart, so the score rests on that. Whether a
//! query is about a skill rests on the word's rarity among skills at large.

use skillbake_catalog::Catalog;
use skillbake_catalog::blob::Blob;
use skillbake_catalog::index::{Index, Standing};

use crate::forms::{Form, Lexicon};
use crate::query::{Query, Word};
use crate::words::is_unspaced;

/// An added skill's score is this share of what it would be as one of the team's own.
const ADDED: f32 = 0.7;
/// A term that counts less than this share of the weightiest is left out of the scores. Such
/// terms have the longest lists.
const NEGLIGIBLE: f32 = 0.08;
/// A word that no skill has counts up to this many times more against them all.
const UNKNOWN: f32 = 2.3;
/// A small library lacks most words. In one of this many skills, half of that counts.
const FAIR_SIZE: f32 = 50.0;
/// A word is at most this many times as rare as in the library. The table of common words knows
/// little but English, and nothing of a team's own.
const RARER_THAN_HERE: f32 = 3.0;

/// What a pair of words, and all of a name or of a description, add to a skill's score.
const TO_SCORE: Gains = Gains { pair: 0.2, name: 0.3, summary: 0.8 };
/// The same for its evidence.
const TO_EVIDENCE: Gains = Gains { pair: 0.4, name: 0.3, summary: 2.0 };

struct Gains {
    pair: f32,
    name: f32,
    summary: f32,
}

pub struct Matches {
    blob: Blob<'static>,
    index: &'static Index,
    words: Vec<Match>,
    pairs: Vec<(u32, f32)>,
    is_sentence: bool,
    /// What the weight of a word that no skill has is multiplied by.
    unknown: f32,
}

/// A word of the query, with the terms that stand for it.
struct Match {
    word: Word,
    forms: Vec<Form>,
    /// How much it says about what the query is for.
    weight: f32,
}

/// How far a skill has a word, in the best of its forms. Each is from 0 to 1.
#[derive(Default)]
struct Presence {
    weight: f32,
    in_name: f32,
    in_summary: f32,
}

/// What a closer look at one skill shows.
#[derive(Clone, Copy, Default)]
pub struct Look {
    /// What the query's words say for it.
    words: f32,
    /// What the pairs of words say that its name or description has too.
    pairs: f32,
    /// The share of its name that the query has.
    name: f32,
    /// The same, of its name and description.
    summary: f32,
    /// Whether those have every word of the query.
    pub has_every_word: bool,
    /// Whether it is not one of the team's own.
    pub is_added: bool,
}

impl Look {
    /// How much the query says for the skill.
    pub fn evidence(&self) -> f32 {
        self.raise(self.words, &TO_EVIDENCE)
    }

    /// The skill's score after this look, which is no lower.
    pub fn rescore(&self, score: f32) -> f32 {
        let share = if self.is_added { ADDED } else { 1.0 };
        share * self.raise(score / share, &TO_SCORE)
    }

    fn raise(&self, sum: f32, gains: &Gains) -> f32 {
        let factor = 1.0 + gains.name * self.name + gains.summary * self.summary;
        (sum + gains.pair * self.pairs) * factor
    }
}

impl Matches {
    pub fn of(catalog: &Catalog, lexicon: &Lexicon, query: &str) -> Self {
        let Query { words, pairs, is_sentence } = Query::read(query);
        let matched = |word: Word| {
            let forms = lexicon.forms(&word.stem);
            let rarity_here = forms.iter().map(|form| form.rarity).reduce(f32::max).unwrap_or(1.0);
            let rarity = word.rarity.min(RARER_THAN_HERE * rarity_here);
            Match { weight: word.presence() * word.substance * rarity.sqrt(), word, forms }
        };
        let words = words.into_iter().map(matched).collect();
        let skills = lexicon.skills as f32;
        let unknown = 1.0 + UNKNOWN * skills / (skills + FAIR_SIZE);
        Self {
            blob: catalog.blob,
            index: &catalog.root().index,
            words,
            pairs,
            is_sentence,
            unknown,
        }
    }

    /// Each skill's BM25F score. Zero is no match.
    pub fn scores(&self) -> Vec<f32> {
        let skills = self.blob.list(self.index.summaries).len();
        let mut scores = vec![0.0; skills];
        let factors = self.words.iter().flat_map(|it| it.forms.iter().map(|form| it.factor(form)));
        let least = NEGLIGIBLE * factors.fold(0.0, f32::max);
        // For one word, only the best of its forms counts.
        let mut best = vec![0.0f32; skills];
        for found in &self.words {
            let forms = found.forms.iter().map(|form| (&*form.postings, found.factor(form)));
            let forms = Vec::from_iter(forms.filter(|(_, factor)| *factor >= least));
            if let [(postings, factor)] = forms[..] {
                for posting in postings {
                    scores[posting.skill()] += factor * posting.weight();
                }
                continue;
            }
            for (postings, factor) in &forms {
                for posting in *postings {
                    let best = &mut best[posting.skill()];
                    *best = best.max(factor * posting.weight());
                }
            }
            for (postings, _) in &forms {
                for posting in *postings {
                    scores[posting.skill()] += std::mem::take(&mut best[posting.skill()]);
                }
            }
        }
        for skill in self.blob.list(self.index.added) {
            scores[skill.get()] *= ADDED;
        }
        scores
    }

    /// How much the query says in all.
    pub fn weight(&self) -> f32 {
        let weight = |found: &Match| {
            // In a script without spaces, most pairs of characters are no word.
            let is_missing = found.forms.is_empty() && !found.word.stem.contains(is_unspaced);
            if is_missing { self.unknown * found.weight } else { found.weight }
        };
        self.words.iter().map(weight).sum()
    }

    /// The query's words that count for a skill, the weightiest first.
    pub fn words_for(&self, skill: usize) -> Vec<&str> {
        let weigh = |found: &Match| found.weight * found.presence(skill).weight;
        let mut words = Vec::from_iter(self.words.iter().filter(|found| weigh(found) > 0.0));
        words.sort_by(|a, b| weigh(b).total_cmp(&weigh(a)));
        words.iter().map(|found| found.word.spelling.as_str()).collect()
    }

    /// The query's words that no skill has.
    pub fn unknown_words(&self) -> impl Iterator<Item = &str> {
        let unknown = self.words.iter().filter(|found| found.forms.is_empty());
        unknown.map(|found| found.word.spelling.as_str())
    }

    pub fn look_at(&self, skill: usize) -> Look {
        let added = self.blob.list(self.index.added);
        // A sentence with only one word of substance, such as "run it", says too little.
        let fewest_words = if self.is_sentence { 2 } else { 1 };
        let mut look = Look {
            has_every_word: self.words.len() >= fewest_words,
            is_added: added.binary_search_by_key(&skill, |it| it.get()).is_ok(),
            ..Look::default()
        };
        for found in &self.words {
            let Presence { weight, in_name, in_summary } = found.presence(skill);
            look.words += weight * found.weight;
            look.name += in_name * found.word.presence() * found.word.rarity;
            look.summary += in_summary * found.word.presence() * found.word.rarity;
            look.has_every_word &= in_summary > 0.0;
        }
        let summary = &self.blob.list(self.index.summaries)[skill];
        let share = |part: f32, whole: [u8; 4]| {
            (part / f32::from_le_bytes(whole).max(f32::MIN_POSITIVE)).min(1.0)
        };
        look.name = share(look.name, summary.name_rarity);
        look.summary = share(look.summary, summary.rarity);
        for key in self.blob.list(summary.pairs) {
            let key = u32::from_le_bytes(*key);
            if let Ok(at) = self.pairs.binary_search_by_key(&key, |(key, _)| *key) {
                look.pairs += self.pairs[at].1;
            }
        }
        look
    }
}

impl Match {
    /// What the weight of a form's postings is multiplied by, for a score.
    fn factor(&self, form: &Form) -> f32 {
        let Word { emphasis, substance, rarity, .. } = self.word;
        emphasis * substance * rarity.sqrt().sqrt() * form.likeness * form.rarity
    }

    fn presence(&self, skill: usize) -> Presence {
        let mut best = Presence::default();
        for form in &self.forms {
            let Ok(at) = form.postings.binary_search_by_key(&skill, |it| it.skill()) else {
                continue;
            };
            let posting = form.postings[at];
            best.weight = best.weight.max(form.likeness * posting.weight());
            if posting.stands_in(Standing::Name) {
                best.in_name = best.in_name.max(form.likeness);
            }
            if posting.stands_in(Standing::Description) {
                best.in_summary = best.in_summary.max(form.likeness);
            }
        }
        best
    }
}
