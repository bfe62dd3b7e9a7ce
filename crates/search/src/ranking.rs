//! Orders the skills for a query, and says whether one of them fits.

use skillbake_catalog::{Catalog, names};

use crate::bm25;
use crate::vectors::{Vector, cosine};

/// A skill whose words fit this well is a close match.
const CLOSE_BY_WORDS: f32 = 0.32;
/// With a model, a skill's score is its cosine and this much of the square of its words' fit. The
/// square lets meaning decide between skills that share only a stray word with the query.
const WEIGHT_OF_WORDS: f32 = 1.25;
const CLOSE_WITH_MODEL: f32 = 0.35;
/// A skill that has no word of the query is a hit only from this cosine on.
const MIN_COSINE: f32 = 0.2;
/// The score of the skill whose name the query is.
const NAMED: f32 = f32::MAX;

/// The most skills that a prompt's hook names.
pub const MAX_SUGGESTIONS: usize = 3;

/// How well each skill fits one query.
pub struct Ranking {
    /// By skill. Zero is no match.
    scores: Vec<f32>,
    close: f32,
}

impl Ranking {
    /// `meaning` is the query's vector, if the library has a model. `named` is the entry whose
    /// [name](as_name) the query is, and leads.
    pub fn of(
        catalog: &Catalog,
        query: &str,
        meaning: Option<&Vector>,
        named: Option<usize>,
    ) -> Self {
        let mut ranking = Self { scores: fit_of_words(catalog, query), close: CLOSE_BY_WORDS };
        if let Some(meaning) = meaning {
            ranking.close = CLOSE_WITH_MODEL;
            for (score, skill) in ranking.scores.iter_mut().zip(catalog.skills()) {
                let cosine = cosine(meaning, catalog.blob.list(skill.vector));
                if *score > 0.0 || cosine >= MIN_COSINE {
                    *score = cosine.max(0.0) + WEIGHT_OF_WORDS * score.powi(2);
                }
            }
        }
        if let Some(score) = named.and_then(|entry| ranking.scores.get_mut(entry)) {
            *score = NAMED;
        }
        ranking
    }

    /// Up to `limit` of the skills that match, best first.
    pub fn best(&self, limit: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let scores = &self.scores;
        let order = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        // Most skills of a large library match a little, so few are worth a closer look.
        let (mut hits, mut to_beat) = (Vec::new(), 0.0);
        for (skill, score) in scores.iter().enumerate() {
            if *score > to_beat && is_wanted(skill) {
                hits.push(skill);
                if hits.len() / 2 > limit {
                    hits.sort_unstable_by(order);
                    to_beat = scores[hits[limit]];
                    hits.truncate(limit);
                }
            }
        }
        hits.sort_unstable_by(order);
        hits.truncate(limit);
        hits
    }

    /// The skills that a prompt's hook names, best first. Mostly there are none.
    pub fn suggestions(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut best = self.best(MAX_SUGGESTIONS, is_wanted);
        if !best.first().is_some_and(|skill| self.confidence(*skill) >= 1.0) {
            best.clear();
        }
        best
    }

    /// How sure it is that a skill fits, where 1 is just enough for the hook to speak.
    pub fn confidence(&self, skill: usize) -> f32 {
        self.closeness(skill) / 1.3
    }

    /// Whether a skill fits well enough to be followed.
    pub fn is_close(&self, skill: usize) -> bool {
        self.closeness(skill) >= 1.0
    }

    /// Whether the query is this skill's name.
    pub fn is_named(&self, skill: usize) -> bool {
        self.scores[skill] == NAMED
    }

    /// A skill's score, where 1 is just close.
    pub fn closeness(&self, skill: usize) -> f32 {
        self.scores[skill] / self.close
    }
}

/// Whether a prompt is a slash command, with which the user has chosen already. A path is none.
pub fn is_slash_command(prompt: &str) -> bool {
    let first = prompt.split_whitespace().next().unwrap_or_default();
    let is_name = |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains('/');
    first.strip_prefix('/').is_some_and(is_name)
}

/// The query spelled as a skill's name: in lower case, with hyphens for spaces.
pub fn as_name(query: &str) -> String {
    names::canonical(
        &skillbake_text::one_line(skillbake_text::prefix(query, 200))
            .to_lowercase()
            .replace(' ', "-"),
    )
}

/// The share of the query's rarity that each skill covers. Nobody's text covers all of a long
/// query, so the share is multiplied by the square root of the query's length in rare words.
fn fit_of_words(catalog: &Catalog, query: &str) -> Vec<f32> {
    let (terms, skills) = (catalog.blob.list(catalog.root().terms), catalog.skills().len());
    let (mut scores, asked) = bm25::weigh(catalog.blob, terms, skills, query);
    if asked > 0.0 {
        let length = (asked / bm25::rarity(skills, 0.0)).max(1.0);
        let scale = length.sqrt() / (asked * f32::from(u16::MAX));
        for score in &mut scores {
            *score *= scale;
        }
    }
    scores
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_best_few_are_the_start_of_the_whole_order() {
        let scores = Vec::from_iter((0..500).map(|skill| (skill * 37 % 101) as f32));
        let ranking = super::Ranking { scores, close: 1.0 };
        let all = ranking.best(usize::MAX, |skill| skill % 3 > 0);
        assert_eq!(all[..3], [131, 232, 434]);
        for limit in [0, 1, 5, 40] {
            assert_eq!(ranking.best(limit, |skill| skill % 3 > 0), all[..limit]);
        }
    }
}
