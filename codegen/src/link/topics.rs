//! Says what a library holds in a bounded space: its names, or else its distinctive topics.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use skillbake_tables::search::{each_word, is_stop_word, stem};

use crate::parse::entry::Entry;

/// Words that skills of any field put in their names.
const GENERIC: &str = "add advanced analysis assistant basic best build builder check code create creation creator \
    dev development expert generate generation generator guide helper implementation make management manager \
    master mode new pattern patterns plugin plugins practices pro run setup skill skills tool tools update workflow write writing";

/// More than any budget has room for.
const MAX_TOPICS: usize = 300;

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
    /// Its shortest spelling.
    word: String,
    /// The skills that have it in their name, tags or category.
    named_by: BTreeSet<usize>,
    /// How many more only mention it in their description.
    mentions: usize,
}

/// A greedy cover: each topic in turn is the one that stands for most of the skills not yet
/// covered. A word that descriptions use far more than names do is everyday, and counts less.
fn topics(skills: &[&Entry]) -> Vec<String> {
    let generic: BTreeSet<_> = GENERIC.split(' ').collect();
    let mut topics: BTreeMap<String, Topic> = BTreeMap::new();
    for (at, skill) in skills.iter().enumerate() {
        each_word(
            &format!("{} {} {}", skill.name, skill.category(), skill.tags.join(" ")),
            |word| {
                if word.chars().count() > 1
                    && !word.starts_with(|c: char| c.is_ascii_digit())
                    && !is_stop_word(word)
                    && !generic.contains(word)
                {
                    let topic = topics.entry(stem(word).into()).or_default();
                    topic.named_by.insert(at);
                    if topic.word.is_empty() || word.len() < topic.word.len() {
                        topic.word = word.into();
                    }
                }
            },
        );
    }
    for (at, skill) in skills.iter().enumerate() {
        let mut stems = BTreeSet::new();
        each_word(&skill.description, |word| stems.extend([stem(word).into_owned()]));
        for stem in stems {
            topics
                .entry(stem)
                .and_modify(|topic| topic.mentions += usize::from(!topic.named_by.contains(&at)));
        }
    }
    let topics: Vec<_> = topics.into_values().collect();
    let mut covered = vec![false; skills.len()];
    let gain = |topic: &Topic, covered: &[bool]| {
        let new = topic.named_by.iter().filter(|at| !covered[**at]).count();
        let all = topic.named_by.len();
        (1000 * new + 100 * all) * all / (all + topic.mentions)
    };
    // A gain only falls, so one that is still the highest when worked out anew is the best.
    let mut queue: BinaryHeap<_> = topics
        .iter()
        .enumerate()
        .map(|(at, topic)| (gain(topic, &covered), std::cmp::Reverse(at)))
        .collect();
    let mut chosen = Vec::new();
    while let Some((known, at)) = queue.pop().filter(|_| chosen.len() < MAX_TOPICS) {
        let topic = &topics[at.0];
        match gain(topic, &covered) {
            now if now < known => queue.push((now, at)),
            _ => {
                topic.named_by.iter().for_each(|at| covered[*at] = true);
                chosen.push(topic.word.clone());
            }
        }
    }
    chosen
}
