//! Orders the skills for a query, and says whether one of them fits.

use skillbake_catalog::{Catalog, names};

use crate::forms::Lexicon;
use crate::matches::{Look, Matches};
use crate::vectors::{Vector, cosine};

/// The most skills that a prompt's hook names.
pub const MAX_SUGGESTIONS: usize = 3;
/// After the first, it names those that are close, and have this share of the first one's score.
const RUNNER_UP: f32 = 0.5;

/// Whoever searches wants a skill, so a few words are enough.
const CLOSE: Bar = Bar { unsaid: 0.3, evidence: 0.81, with_model: 0.75 };
/// Most prompts want none, and a short one is mostly a reply.
const SUGGESTED: Bar = Bar { unsaid: 1.5, evidence: 1.055, with_model: 1.05 };
/// No skill covers all of a long query, so the evidence that is asked for grows with this power of
/// the query's weight.
const GROWTH: f32 = 0.53;

/// So many of the best skills get a closer look. The last stands for those that match by chance.
const CANDIDATES: usize = 10;
/// Evidence grows with this power of a skill's lead over that one. The score that is added to both
/// keeps a lead over nothing from being endless.
const LEAD_POWER: f32 = 0.3;
const LEAD_FLOOR: f32 = 0.2;

/// A skill with this share of another's evidence fits as well.
const AS_WELL: f32 = 0.85;
/// A few own skills among many added ones seldom match by chance, so their evidence counts up to
/// this much more.
const OWN_AMONG_ADDED: f32 = 0.4;

/// With a model, a skill's score is its cosine and this much of its words' score.
const WEIGHT_OF_WORDS: f32 = 0.8;
/// A cosine above this speaks for a skill, and one below it against.
const NEUTRAL_COSINE: f32 = 0.3;
const WEIGHT_OF_COSINE: f32 = 2.5;
/// A skill that has no word of the query is a hit only from this cosine on.
const MIN_COSINE: f32 = 0.2;
/// The score of the skill whose name the query is.
const NAMED: f32 = f32::MAX;

/// How well a skill must fit.
struct Bar {
    /// The weight that is added to every query's.
    unsaid: f32,
    /// What a query of weight 1 must say for the skill.
    evidence: f32,
    /// What the words and the cosine must reach together, where the words alone need 1.
    with_model: f32,
}

/// How well each skill fits one query.
pub struct Ranking {
    matches: Matches,
    /// By skill. Zero is no match.
    by_words: Vec<f32>,
    candidates: Vec<(usize, Look)>,
    /// The score by words of the last candidate.
    by_chance: f32,
    /// What the evidence for one of the team's own skills is multiplied by.
    own_favour: f32,
    with_model: Option<WithModel>,
    named: Option<usize>,
}

/// Each is by skill.
struct WithModel {
    cosines: Vec<f32>,
    scores: Vec<f32>,
}

impl Ranking {
    /// `meaning` is the query's vector, if the library has a model. `named` is the entry whose
    /// [name](as_name) the query is, and leads. `visible` says of each skill whether the caller
    /// sees it, unless they see all. The others change nothing.
    pub fn of(
        catalog: &Catalog,
        query: &str,
        meaning: Option<&Vector>,
        named: Option<usize>,
        visible: Option<Vec<bool>>,
    ) -> Self {
        let lexicon = Lexicon::new(catalog, visible);
        let matches = Matches::of(catalog, &lexicon, query);
        let mut by_words = matches.scores();
        let best = best_of(&by_words, CANDIDATES, |_| true);
        let by_chance = best.get(CANDIDATES - 1).map_or(0.0, |last| by_words[*last]);
        let mut candidates = Vec::from_iter(best.into_iter().map(|at| (at, matches.look_at(at))));
        for (skill, look) in &candidates {
            by_words[*skill] = look.rescore(by_words[*skill]);
        }
        candidates.sort_by(|(a, _), (b, _)| by_words[*b].total_cmp(&by_words[*a]));
        prefer_own(&candidates, &mut by_words);
        let with_model = meaning.map(|meaning| {
            let scale = WEIGHT_OF_WORDS / (1.0 + matches.weight()).sqrt();
            let (mut cosines, mut scores) = (Vec::new(), Vec::new());
            for (at, skill) in catalog.skills().iter().enumerate() {
                let cosine = cosine(meaning, catalog.blob.list(skill.vector));
                let is_hit = by_words[at] > 0.0 || (cosine >= MIN_COSINE && lexicon.sees(at));
                scores.push(if is_hit { cosine.max(0.0) + scale * by_words[at] } else { 0.0 });
                cosines.push(cosine);
            }
            WithModel { cosines, scores }
        });
        let named = named.filter(|entry| *entry < by_words.len());
        let added = catalog.indexes(catalog.root().index.added).filter(|at| lexicon.sees(*at));
        let own_favour =
            1.0 + OWN_AMONG_ADDED * added.count() as f32 / lexicon.skills.max(1) as f32;
        let mut ranking =
            Self { matches, by_words, candidates, by_chance, own_favour, with_model, named };
        if let Some(skill) = named {
            match &mut ranking.with_model {
                Some(with_model) => with_model.scores[skill] = NAMED,
                None => ranking.by_words[skill] = NAMED,
            }
        }
        ranking
    }

    /// Up to `limit` of the skills that match, best first.
    pub fn best(&self, limit: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        best_of(self.scores(), limit, is_wanted)
    }

    /// The skills that a prompt's hook names, best first. Mostly there are none.
    pub fn suggestions(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut best = self.best(MAX_SUGGESTIONS, is_wanted);
        let Some(&first) = best.first() else { return best };
        if self.confidence(first) < 1.0 {
            return Vec::new();
        }
        let scores = self.scores();
        best.retain(|skill| self.is_close(*skill) && scores[*skill] >= RUNNER_UP * scores[first]);
        best
    }

    /// How sure it is that a skill fits, where 1 is just enough for the hook to speak.
    pub fn confidence(&self, skill: usize) -> f32 {
        self.fit(skill, &SUGGESTED)
    }

    /// Whether a skill fits well enough to be followed.
    pub fn is_close(&self, skill: usize) -> bool {
        self.closeness(skill) >= 1.0
    }

    /// How well a skill fits a search, where 1 is just close.
    pub fn closeness(&self, skill: usize) -> f32 {
        let fit = self.fit(skill, &CLOSE).max(self.confidence(skill));
        if self.look_at(skill).has_every_word { fit.max(1.0) } else { fit }
    }

    /// Whether the query is this skill's name.
    pub fn is_named(&self, skill: usize) -> bool {
        self.named == Some(skill)
    }

    /// The query's words that count for a skill, the weightiest first.
    pub fn words_for(&self, skill: usize) -> Vec<&str> {
        self.matches.words_for(skill)
    }

    /// The query's words that no skill has, which count against all.
    pub fn unknown_words(&self) -> Vec<&str> {
        self.matches.unknown_words().collect()
    }

    fn scores(&self) -> &[f32] {
        self.with_model.as_ref().map_or(&self.by_words, |with_model| &with_model.scores)
    }

    fn look_at(&self, skill: usize) -> Look {
        let known = self.candidates.iter().find(|(candidate, _)| *candidate == skill);
        known.map_or_else(|| self.matches.look_at(skill), |(_, look)| *look)
    }

    /// 1 just reaches the bar.
    fn fit(&self, skill: usize, bar: &Bar) -> f32 {
        if self.is_named(skill) {
            return NAMED;
        }
        let lead = (self.by_words[skill] + LEAD_FLOOR) / (self.by_chance + LEAD_FLOOR);
        let needed = bar.evidence * (bar.unsaid + self.matches.weight()).powf(GROWTH);
        let look = self.look_at(skill);
        let favour = if look.is_added { 1.0 } else { self.own_favour };
        let by_words = favour * look.evidence() * lead.powf(LEAD_POWER) / needed;
        let Some(with_model) = &self.with_model else { return by_words };
        let by_meaning = WEIGHT_OF_COSINE * (with_model.cosines[skill] - NEUTRAL_COSINE);
        (by_words + by_meaning).max(0.0) / bar.with_model
    }
}

/// One rare word can put an added skill first. If the query says as much for one of the team's own,
/// that goes before it.
fn prefer_own(candidates: &[(usize, Look)], scores: &mut [f32]) {
    let Some((first, best)) = candidates.first() else { return };
    let fits_as_well = |look: &Look| !look.is_added && look.evidence() >= AS_WELL * best.evidence();
    if best.is_added
        && let Some((own, _)) = candidates.iter().find(|(_, look)| fits_as_well(look))
    {
        scores[*own] = scores[*first].next_up();
    }
}

fn best_of(scores: &[f32], limit: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_best_few_are_the_start_of_the_whole_order() {
        let scores = Vec::from_iter((0..500).map(|skill| (skill * 37 % 101) as f32));
        let best = |limit| super::best_of(&scores, limit, |skill| skill % 3 > 0);
        let all = best(usize::MAX);
        assert_eq!(all[..3], [131, 232, 434]);
        for limit in [0, 1, 5, 40] {
            assert_eq!(best(limit), all[..limit]);
        }
    }
}
