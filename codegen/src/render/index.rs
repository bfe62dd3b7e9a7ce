//! Builds the search index: BM25F, with each term's weight in each skill worked out in advance.

use foldhash::HashMap;
use skillbake_catalog::index::{Posting, Standing};
use skillbake_search::{Piece, common, each_piece, each_word, is_stop_word, pair_key, stem};

use crate::parse::entry::Entry;

/// How quickly repeats of a word stop counting.
const SATURATION: f32 = 1.25;

const NAME: Field = Field { weight: 3.0, discount: 0.5, usual_length: 6.0 };
const DESCRIPTION: Field = Field { weight: 2.0, discount: 0.75, usual_length: 40.0 };
const TAGS: Field = Field { weight: 2.0, discount: 0.3, usual_length: 4.0 };
const CAPABILITIES: Field = Field { weight: 1.0, discount: 0.5, usual_length: 16.0 };
const HEADINGS: Field = Field { weight: 0.6, discount: 0.6, usual_length: 36.0 };
const BODY: Field = Field { weight: 0.25, discount: 0.95, usual_length: 1200.0 };

/// What follows one of these in a sentence of a description is what the skill is not for.
const DISCLAIMERS: [&str; 7] = [
    "do not use",
    "don't use",
    "never use",
    "do not trigger",
    "do not invoke",
    "not intended for",
    "not for ",
];

/// A part of a skill's text.
struct Field {
    weight: f32,
    /// How far its length discounts it.
    discount: f32,
    /// In words, among public skills. The library's own average would let a skill's weights depend
    /// on skills that a caller cannot see.
    usual_length: f32,
}

pub struct Built {
    /// Sorted.
    pub terms: Vec<Term>,
    /// By skill.
    pub summaries: Vec<Summary>,
}

pub struct Term {
    pub stem: String,
    pub postings: Vec<Posting>,
}

/// See [`skillbake_catalog::index::Summary`].
pub struct Summary {
    pub name_rarity: f32,
    pub rarity: f32,
    pub pairs: Vec<u32>,
}

pub fn build(skills: &[Entry]) -> Built {
    let mut vocabulary = Vocabulary::default();
    let mut summaries = Vec::new();
    let mut frequency: Vec<f32> = Vec::new();
    for (at, skill) in skills.iter().enumerate() {
        let (purpose, disclaimed) = split_description(skill);
        let fields = fields(skill, &purpose, &disclaimed)
            .map(|(field, text)| (field, vocabulary.numbers(&text)));
        frequency.resize(vocabulary.terms.len(), 0.0);
        for (Field { weight, discount, usual_length }, terms) in &fields {
            let each = weight / (1.0 - discount + discount * terms.len() as f32 / usual_length);
            for term in terms {
                frequency[*term] += each;
            }
        }
        let in_name = vocabulary.distinct_numbers(&skill.name);
        let in_summary = vocabulary.distinct_numbers(&format!("{} {purpose}", skill.name));
        for term in fields.iter().flat_map(|(_, terms)| terms) {
            let found = std::mem::take(&mut frequency[*term]);
            if found > 0.0 {
                let standing = if in_name.contains(term) {
                    Standing::Name
                } else if in_summary.binary_search(term).is_ok() {
                    Standing::Description
                } else {
                    Standing::Text
                };
                let posting = Posting::new(at, found / (found + SATURATION), standing);
                vocabulary.terms[*term].postings.push(posting);
            }
        }
        summaries.push(Summary {
            name_rarity: vocabulary.rarity(&in_name),
            rarity: vocabulary.rarity(&in_summary),
            pairs: vocabulary.pairs(&[&skill.name, &purpose]),
        });
    }
    let mut terms = vocabulary.terms;
    terms.sort_unstable_by(|a, b| a.stem.cmp(&b.stem));
    Built { terms, summaries }
}

fn fields(skill: &Entry, purpose: &str, disclaimed: &str) -> [(Field, String); 6] {
    let mut name = vec![skill.name.as_str(), &skill.title];
    for word in skill.name.split('-') {
        name.extend(compound_parts(word, purpose));
    }
    let headings = skill.document.outline.headings.iter().skip(1);
    let headings = Vec::from_iter(headings.map(|heading| heading.text.as_str()));
    let mut body = Vec::from_iter(skill.document.body_text(skill.text()));
    let phases = skill.files.iter().filter(|file| file.path.starts_with("phases/"));
    body.extend(phases.filter_map(|file| file.content.text()));
    body.push(disclaimed);
    [
        (NAME, name.join(" ")),
        (DESCRIPTION, purpose.into()),
        (TAGS, format!("{} {}", skill.tags.join(" "), skill.category())),
        (CAPABILITIES, skill.capabilities.join(" ")),
        (HEADINGS, headings.join(" ")),
        (BODY, body.join(" ")),
    ]
}

/// What a skill says that it is for, and what it says that it is not for.
fn split_description(skill: &Entry) -> (String, String) {
    let document = &skill.document;
    let expertise = document.outline.expertise.as_deref().filter(|line| *line != skill.description);
    let when_to_use = ["when_to_use", "when-to-use"]
        .iter()
        .find_map(|key| document.frontmatter.text(skill.text(), key));
    let texts = [Some(skill.description.as_str()), expertise, when_to_use.as_deref()];
    let (mut purpose, mut disclaimed) = (Vec::new(), Vec::new());
    for sentence in texts.into_iter().flatten().flat_map(|text| text.split(". ")) {
        let lower = sentence.to_ascii_lowercase();
        let start = DISCLAIMERS.iter().filter_map(|disclaimer| lower.find(disclaimer)).min();
        let (before, after) = sentence.split_at(start.unwrap_or(sentence.len()));
        purpose.push(before);
        disclaimed.push(after);
    }
    (purpose.join(" "), disclaimed.join(" "))
}

/// Numbers the stems, and stems each word only once.
#[derive(Default)]
struct Vocabulary {
    /// Nearly every word fits in a number, which is compared without following a pointer.
    by_short_word: HashMap<u128, Option<u32>>,
    by_long_word: HashMap<String, Option<usize>>,
    by_stem: HashMap<String, usize>,
    terms: Vec<Term>,
    /// In whole hundredths, so that a sum does not depend on the order of its terms.
    rarities: HashMap<usize, f32>,
}

impl Vocabulary {
    fn numbers(&mut self, text: &str) -> Vec<usize> {
        let mut terms = Vec::new();
        each_word(text, |word| terms.extend(self.number(word)));
        terms
    }

    fn distinct_numbers(&mut self, text: &str) -> Vec<usize> {
        let mut terms = self.numbers(text);
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// A stop word has none.
    fn number(&mut self, word: &str) -> Option<usize> {
        if word.len() > size_of::<u128>() {
            if let Some(known) = self.by_long_word.get(word) {
                return *known;
            }
            let term = self.number_of_stem(word);
            self.by_long_word.insert(word.into(), term);
            return term;
        }
        let key = word.bytes().fold(0, |key, byte| key << 8 | u128::from(byte));
        if let Some(known) = self.by_short_word.get(&key) {
            return known.map(|term| term as usize);
        }
        let term = self.number_of_stem(word);
        self.by_short_word.insert(key, term.map(|term| term as u32));
        term
    }

    fn number_of_stem(&mut self, word: &str) -> Option<usize> {
        if is_stop_word(word) {
            return None;
        }
        Some(*self.by_stem.entry(stem(word).into()).or_insert_with_key(|stem| {
            self.terms.push(Term { stem: stem.clone(), postings: Vec::new() });
            self.terms.len() - 1
        }))
    }

    fn rarity(&mut self, terms: &[usize]) -> f32 {
        let hundredths = |term: &usize| {
            let look_up = || (100.0 * common::rarity(&self.terms[*term].stem)).ceil();
            *self.rarities.entry(*term).or_insert_with(look_up)
        };
        terms.iter().map(hundredths).sum::<f32>() / 100.0
    }

    fn pairs(&mut self, texts: &[&str]) -> Vec<u32> {
        let mut keys = Vec::new();
        for text in texts {
            let mut terms = Vec::new();
            each_piece(text, |word, piece| {
                if piece == Piece::Whole {
                    terms.extend(self.number(word));
                }
            });
            let stem = |term: usize| self.terms[term].stem.as_str();
            keys.extend(terms.windows(2).map(|pair| pair_key(stem(pair[0]), stem(pair[1]))));
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

/// The words that a name such as `webscraper` is run together from, longest first. They are those
/// of its description, and those that many skills have.
fn compound_parts<'w>(word: &'w str, description: &str) -> Vec<&'w str> {
    if word.len() < 6 || !word.is_ascii() || common::is_common(&stem(word)) {
        return Vec::new();
    }
    let mut own = Vec::new();
    each_word(description, |word| own.push(word.to_owned()));
    let is_known = |part: &str| {
        !is_stop_word(part) && (own.iter().any(|it| it == part) || common::is_common(&stem(part)))
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    while start + 3 <= word.len() {
        // Three letters turn up by chance in the middle of a word.
        let is_part = |end: &usize| {
            let is_anchored = start == 0 || *end == word.len() || end - start > 3;
            end - start < word.len() && is_anchored && is_known(&word[start..*end])
        };
        match (start + 3..=word.len()).rev().find(is_part) {
            Some(end) => parts.push(&word[std::mem::replace(&mut start, end)..end]),
            None => start += 1,
        }
    }
    let covered: usize = parts.iter().map(|part| part.len()).sum();
    if 2 * covered >= word.len() { parts } else { Vec::new() }
}
