//! Builds the search index: BM25F, with each term's weight in each skill worked out in advance.

use foldhash::{HashMap, HashSet};
use skillbake_catalog::index::Posting;
use skillbake_search::{each_word, is_everyday, is_stop_word, rarity, stem};

use crate::parse::entry::Entry;

/// How quickly repeats of a word stop counting.
const SATURATION: f32 = 2.0;

/// Each field's weight, and how far its length discounts it. The order is that of [`fields`].
const FIELDS: [(f32, f32); 6] =
    [(3.0, 0.5), (2.0, 0.6), (2.0, 0.3), (1.0, 0.5), (0.6, 0.6), (0.15, 0.8)];

pub struct Term {
    pub stem: String,
    pub rarity: f32,
    pub postings: Vec<Posting>,
}

/// The terms, sorted.
pub fn build(skills: &[Entry]) -> Vec<Term> {
    let mut vocabulary = Vocabulary::default();
    let mut counted: Vec<[Vec<u32>; 6]> =
        skills.iter().map(|skill| fields(skill).map(|text| vocabulary.terms(&text))).collect();
    let known = vocabulary.prose_words(&counted);
    for (skill, terms) in skills.iter().zip(&mut counted) {
        for word in skill.name.split('-') {
            terms[0].extend(vocabulary.terms(&compound_parts(word, &known).join(" ")));
        }
    }
    let average: [f32; 6] = std::array::from_fn(|field| {
        let lengths = counted.iter().map(|terms| terms[field].len()).filter(|length| *length > 0);
        lengths.clone().sum::<usize>() as f32 / lengths.count().max(1) as f32
    });

    let entry = |stem: String| Term { stem, rarity: 0.0, postings: Vec::new() };
    let mut entries: Vec<_> = vocabulary.stems.into_iter().map(entry).collect();
    let mut frequency = vec![0.0; entries.len()];
    // Toward a term's commonness, a passing mention counts as half a skill.
    let mut spread = vec![0.0f32; entries.len()];
    for (skill, fields) in counted.iter().enumerate() {
        for ((terms, (weight, discount)), average) in fields.iter().zip(FIELDS).zip(average) {
            let each = weight / (1.0 - discount + discount * terms.len() as f32 / average);
            terms.iter().for_each(|term| frequency[*term as usize] += each);
        }
        for term in fields.iter().flatten().map(|term| *term as usize) {
            let found: f32 = std::mem::take(&mut frequency[term]);
            if found > 0.0 {
                entries[term].postings.push(Posting::new(skill, found / (found + SATURATION)));
                spread[term] += found.clamp(0.5, 1.0);
            }
        }
    }
    for (entry, spread) in entries.iter_mut().zip(spread) {
        entry.rarity = rarity(skills.len(), spread);
        if is_everyday(&entry.stem) {
            entry.rarity /= 2.0;
        }
    }
    entries.sort_by(|a, b| a.stem.cmp(&b.stem));
    entries
}

/// Name, description, tags, capabilities, headings and body.
fn fields(skill: &Entry) -> [String; 6] {
    let outline = &skill.document.outline;
    let expertise = outline.expertise.as_deref().filter(|line| *line != skill.description);
    let frontmatter = &skill.document.frontmatter;
    let when_to_use =
        ["when_to_use", "when-to-use"].iter().find_map(|key| frontmatter.text(skill.text(), key));
    let headings: Vec<_> =
        outline.headings.iter().skip(1).map(|heading| heading.text.as_str()).collect();
    let phases = skill
        .files
        .iter()
        .filter(|file| file.path.starts_with("phases/"))
        .filter_map(|file| file.content.text());
    [
        format!("{} {}", skill.name, skill.title),
        format!(
            "{} {} {}",
            skill.description,
            expertise.unwrap_or_default(),
            when_to_use.unwrap_or_default()
        ),
        format!("{} {}", skill.tags.join(" "), skill.category()),
        skill.capabilities.join(" "),
        headings.join(" "),
        skill.document.body_text(skill.text()).chain(phases).collect::<Vec<_>>().join(" "),
    ]
}

/// Numbers the stems, and stems each word only once.
#[derive(Default)]
struct Vocabulary {
    by_word: HashMap<String, Option<u32>>,
    by_stem: HashMap<String, u32>,
    stems: Vec<String>,
}

impl Vocabulary {
    fn terms(&mut self, text: &str) -> Vec<u32> {
        let mut terms = Vec::new();
        each_word(text, |word| {
            terms.extend(self.by_word.get(word).copied().unwrap_or_else(|| self.learn(word)))
        });
        terms
    }

    fn learn(&mut self, word: &str) -> Option<u32> {
        let term = (!is_stop_word(word)).then(|| {
            *self.by_stem.entry(stem(word).into()).or_insert_with_key(|stem| {
                self.stems.push(stem.clone());
                self.stems.len() as u32 - 1
            })
        });
        self.by_word.insert(word.into(), term);
        term
    }

    /// The words whose stem stands in some description.
    fn prose_words(&self, counted: &[[Vec<u32>; 6]]) -> HashSet<String> {
        let mut in_prose = vec![false; self.stems.len()];
        counted
            .iter()
            .flat_map(|fields| &fields[1])
            .for_each(|term| in_prose[*term as usize] = true);
        let words = self
            .by_word
            .iter()
            .filter(|(_, term)| term.is_some_and(|term| in_prose[term as usize]));
        words.map(|(word, _)| word.clone()).collect()
    }
}

/// The known words that a name such as `webscraper` is run together from, longest first.
fn compound_parts<'w>(word: &'w str, known: &HashSet<String>) -> Vec<&'w str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    while start + 3 <= word.len() {
        // Three letters turn up by chance in the middle of a word.
        let is_part = |end: &usize| {
            let is_anchored = start == 0 || *end == word.len() || end - start > 3;
            end - start < word.len() && is_anchored && known.contains(&word[start..*end])
        };
        match (start + 3..=word.len()).rev().find(is_part) {
            Some(end) => parts.push(&word[std::mem::replace(&mut start, end)..end]),
            None => start += 1,
        }
    }
    let covered: usize = parts.iter().map(|part| part.len()).sum();
    if 2 * covered >= word.len() && word.len() >= 6 { parts } else { Vec::new() }
}
