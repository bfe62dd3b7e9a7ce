//! Whether search and the hook gave the right skill, and if not, which skill won and why.

use std::collections::BTreeSet;

use skillbake_catalog::Catalog;
use skillbake_search::each_word;
use skillbake_search::ranking::Ranking;
use skillbake_search::vectors::cosine;

/// How many of the query's words are named for a skill.
const MAX_SHOWN: usize = 6;

/// What search made of one question.
pub struct Answer<'a> {
    pub catalog: &'a Catalog,
    pub query: &'a str,
    pub meaning: Option<Vec<i8>>,
    pub ranking: Ranking,
    /// Every skill that matches, best first.
    pub hits: Vec<usize>,
    /// The skills that the prompt hook names.
    pub suggested: Vec<usize>,
}

impl Answer<'_> {
    /// What is wrong, unless a model would be offered this skill without doubt.
    pub fn misses(&self, wanted: usize, top: usize) -> Option<Vec<String>> {
        let (name, winner) = (self.name(wanted), self.hits.first().copied());
        let fault = match self.hits.iter().position(|hit| *hit == wanted) {
            None => format!("`{name}` is not found at all"),
            Some(place) if place >= top => {
                format!("`{name}` is hit {}, and not among the first {top}", place + 1)
            }
            Some(_) if self.ranking.is_close(winner?) => return None,
            Some(_) => format!("`{name}` is found, but the reply says `No close match`"),
        };
        let mut lines = vec![fault];
        if let Some(winner) = winner.filter(|winner| *winner != wanted) {
            lines.push(format!("`{}` won, {}", self.name(winner), self.why(winner)));
        }
        if self.hits.contains(&wanted) {
            lines.push(format!("`{name}` matched {}", self.why(wanted)));
        }
        lines.push(format!(
            "help: put the words that a user would say into the description of `{name}`"
        ));
        Some(lines)
    }

    /// What is wrong with a hook that names only other skills.
    pub fn hook_misses(&self, wanted: usize) -> Vec<String> {
        let name = self.name(wanted);
        let mut lines =
            vec![format!("the hook names {}, and not `{name}`", self.suggested_names())];
        for skill in self.suggested.iter().take(1).chain([&wanted]) {
            lines.push(format!("`{}` matched {}", self.name(*skill), self.why(*skill)));
        }
        lines.push(format!(
            "help: put the words that a user would say into the description of `{name}`, or list the others in `acceptable_skills`"
        ));
        lines
    }

    /// What is wrong, if a model would be told to take this skill. A good near miss shares words
    /// with it, so a lower place in a search is no fault.
    pub fn wrongly_gives(&self, unwanted: usize) -> Option<Vec<String>> {
        let name = self.name(unwanted);
        let fault = if self.hits.first() == Some(&unwanted) && self.ranking.is_close(unwanted) {
            format!("`{name}` won")
        } else if self.suggested.contains(&unwanted) {
            format!("the hook names `{name}`")
        } else {
            return None;
        };
        Some(vec![
            format!("{fault}, though this should not trigger it, {}", self.why(unwanted)),
            format!(
                "help: take those words out of `{name}`, or give them to the skill that should win"
            ),
        ])
    }

    pub fn name(&self, skill: usize) -> &str {
        self.catalog.str(self.catalog.entries()[skill].name)
    }

    pub fn suggested_names(&self) -> String {
        let quoted = self.suggested.iter().map(|skill| format!("`{}`", self.name(*skill)));
        Vec::from_iter(quoted).join(", ")
    }

    /// How sure the hook is of a skill.
    pub fn confidence(&self, skill: usize) -> String {
        if self.ranking.is_named(skill) {
            return "the prompt for its name".into();
        }
        // Rounded down, so that a silent hook never shows 1.00.
        let confidence = (100.0 * self.ranking.confidence(skill)).floor() / 100.0;
        format!("a confidence of {confidence:.2}, where 1 is enough")
    }

    /// By which words and meaning a skill matches.
    pub fn why(&self, skill: usize) -> String {
        if self.ranking.is_named(skill) {
            return "since the question is its name".into();
        }
        let words = self.to_show(self.ranking.words_for(skill));
        let mut why = if words.is_empty() {
            "by no word".to_owned()
        } else {
            format!("by the words {}", words.join(", "))
        };
        if let Some(meaning) = &self.meaning {
            let vector = self.catalog.blob.list(self.catalog.entries()[skill].vector);
            why += &format!(" and a meaning that is {:.0}% alike", 100.0 * cosine(meaning, vector));
        }
        format!("{why} (score {:.2}, where 1 is close)", self.ranking.closeness(skill))
    }

    /// The query's words that no skill has, which count against all.
    pub fn unknown_words(&self) -> Vec<&str> {
        self.to_show(self.ranking.unknown_words())
    }

    /// The first few of the query's words, less those that are part of a secret.
    fn to_show<'w>(&self, mut words: Vec<&'w str>) -> Vec<&'w str> {
        let secrets = self.catalog.scanner().scan(self.query.as_bytes());
        let mut harmless = BTreeSet::new();
        each_word(&skillbake_secrets::redact(self.query, &secrets), |word| {
            harmless.insert(word.to_owned());
        });
        words.retain(|word| harmless.contains(*word));
        words.truncate(MAX_SHOWN);
        words
    }
}
