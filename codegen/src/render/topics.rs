//! Says what a library holds in a bounded space: its names, or else its distinctive topics.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use skillbake_search::{each_word, is_everyday, is_stop_word, is_unspaced, stem};

use crate::analysis::similarity::proper_nouns;
use crate::parse::entry::Entry;

/// Words that skills of any field put in their names.
const GENERIC: &str = "action add advanced analysis analyze app assistant automate basic best build builder check \
    code convert create creation creator dev development expert feature file flow framework generate generation \
    generator guide helper implementation item make management manager map master mode new page pattern platform \
    plugin practice pro production project record resource run script setup skill structured tool toolkit update \
    workflow write";

/// More than any budget has room for.
const MAX_TOPICS: usize = 300;
/// What one skill adds to a topic's worth. It is large, so that whole-number roots stay precise.
const SKILL_WORTH: usize = 50;
const PRODUCT_WORTH: usize = 2 * SKILL_WORTH;
/// What so many skills are named for is a topic, even if no description says it.
const MANY_NAMES: usize = 8;

pub struct Contents {
    names: String,
    topics: Vec<String>,
}

impl Contents {
    pub fn of(skills: &[&Entry]) -> Self {
        let names: Vec<_> = skills.iter().map(|skill| skill.name.as_str()).collect();
        Self { names: format!("Skills: {}.", names.join(", ")), topics: topics(skills) }
    }

    /// At most `room` characters.
    pub fn within(&self, room: usize) -> String {
        const END: &str = " and more.";
        if self.names.len() <= room {
            return self.names.clone();
        }
        let (mut line, mut separator) = (String::new(), "Topics: ");
        for topic in &self.topics {
            if line.chars().count() + separator.len() + topic.chars().count() + END.len() > room {
                break;
            }
            line.extend([separator, topic]);
            separator = ", ";
        }
        if line.is_empty() { line } else { line + END }
    }
}

#[derive(Default)]
struct Topic {
    /// Each way in which names and tags spell it, and how many skills use that as a word by itself.
    spellings: BTreeMap<String, usize>,
    /// The skills that have it in their name, tags or category.
    named_by: BTreeSet<usize>,
    /// How many more only mention it in their description.
    mentions: usize,
    /// How many descriptions write it as a proper noun, as they do a product or a language.
    as_product: usize,
}

impl Topic {
    /// Its commonest spelling. A piece of a few names that nobody writes by itself, such as `ext`,
    /// has none.
    fn word(&self) -> Option<&String> {
        let (word, uses) = self.spellings.iter().rev().max_by_key(|(_, uses)| **uses)?;
        // Two letters are a word only if several skills say so.
        let least = if word.len() <= 2 { 4 } else { 1 };
        if *uses >= least || self.named_by.len() >= MANY_NAMES { Some(word) } else { None }
    }
}

/// The words of the skills' names, tags and categories, by stem.
fn candidates(skills: &[&Entry]) -> BTreeMap<String, Topic> {
    let generic: BTreeSet<_> = GENERIC.split(' ').map(stem).collect();
    let mut topics: BTreeMap<String, Topic> = BTreeMap::new();
    for (at, skill) in skills.iter().enumerate() {
        let labels = format!("{} {} {}", skill.name, skill.category(), skill.tags.join(" "));
        each_word(&labels.to_lowercase(), |word| {
            let stem = stem(word);
            let says_little = is_stop_word(word) || is_everyday(&stem) || generic.contains(&stem);
            if word.chars().count() > 1 && !word.starts_with(char::is_numeric) && !says_little {
                let topic = topics.entry(stem.into()).or_default();
                topic.named_by.insert(at);
                topic.spellings.entry(word.into()).or_default();
            }
        });
    }
    for (at, skill) in skills.iter().enumerate() {
        let mut mentioned = BTreeSet::new();
        for word in whole_words(skill) {
            let stem = stem(&word).into_owned();
            let Some(topic) = topics.get_mut(&stem) else { continue };
            if !topic.named_by.contains(&at) && mentioned.insert(stem) {
                topic.mentions += 1;
            }
            topic.spellings.entry(word).and_modify(|uses| *uses += 1);
        }
        for word in BTreeSet::from_iter(proper_nouns(skill)) {
            topics.entry(stem(&word).into()).and_modify(|topic| topic.as_product += 1);
        }
    }
    topics
}

/// What stands between blanks in a skill's description and tags: `side` is no word of `side-by-side`.
fn whole_words(skill: &Entry) -> BTreeSet<String> {
    let text = format!("{} {} {}", skill.description, skill.category(), skill.tags.join(" "));
    let mut words = BTreeSet::new();
    for piece in text.to_lowercase().split(|c: char| c.is_whitespace() || c == '/') {
        if piece.contains(is_unspaced) {
            each_word(piece, |word| words.extend([word.to_owned()]));
        } else {
            let is_punctuation = |c: char| !c.is_alphanumeric() && !matches!(c, '+' | '#' | '.');
            words.insert(piece.trim_end_matches('.').trim_matches(is_punctuation).to_owned());
        }
    }
    words
}

/// A greedy cover: each topic in turn is the one that stands for most skills, where a skill that an
/// earlier topic stands for counts half, and mentions count by their square root. Those as a
/// product count twice more, since that is what people ask for.
fn topics(skills: &[&Entry]) -> Vec<String> {
    let topics: Vec<_> =
        candidates(skills).into_values().filter(|topic| topic.word().is_some()).collect();
    let mut covered = vec![false; skills.len()];
    let gain = |topic: &Topic, covered: &[bool]| {
        let new = topic.named_by.iter().filter(|at| !covered[**at]).count();
        // Descriptions are full of verbs, and one skill may well be named for any of them.
        let mentions = topic.mentions.min(topic.named_by.len().pow(2));
        SKILL_WORTH * (new + topic.named_by.len())
            + (SKILL_WORTH.pow(2) * mentions).isqrt()
            + (PRODUCT_WORTH.pow(2) * topic.as_product).isqrt()
    };
    let mut queue: BinaryHeap<_> = topics
        .iter()
        .enumerate()
        .map(|(at, topic)| (gain(topic, &covered), std::cmp::Reverse(at)))
        .collect();
    let mut chosen = Vec::new();
    while chosen.len() < MAX_TOPICS
        && let Some((known, at)) = queue.pop()
    {
        let topic = &topics[at.0];
        let now = gain(topic, &covered);
        // A gain only falls, so one that is still the highest when worked out anew is the best.
        if now < known {
            queue.push((now, at));
        } else {
            for skill in &topic.named_by {
                covered[*skill] = true;
            }
            chosen.extend(topic.word().cloned());
        }
    }
    chosen
}
