//! The distinctive topics of some skills, for where their names do not fit.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use foldhash::HashMap;
use skillbake_search::{each_word, is_everyday, is_stop_word, is_unspaced, stem};

use crate::analysis::similarity::proper_nouns;
use crate::parse::entry::Entry;

/// Words that skills of any field put in their names.
const GENERIC: &str = "action add advanced analysis analyze app assistant automate basic best build builder check \
    code convert create creation creator dev development expert feature file flow framework generate generation \
    generator guide helper implementation item make management manager map master mode new page pattern platform \
    plugin practice pro production project record resource run script setup skill structured tool toolkit update \
    workflow write";

/// English prefixes that are written with a hyphen, and name nothing by themselves.
const PREFIXES: [&str; 12] =
    ["anti", "auto", "co", "cross", "de", "inter", "multi", "non", "pre", "self", "semi", "sub"];

/// So few skills of the team's own are given by name, ahead of the topics of added ones.
const FEW_OWN: usize = 8;
/// More than any budget has room for.
const MAX_TOPICS: usize = 300;
/// What one skill adds to a topic's worth. It is large, so that whole-number roots stay precise.
const SKILL_WORTH: usize = 50;
const PRODUCT_WORTH: usize = 2 * SKILL_WORTH;
/// What so many skills are named for is a topic, even if no description says it.
const MANY_NAMES: usize = 8;

/// The most telling first. The team's `own` skills come before those that were `added`.
pub fn of(own: &[&Entry], added: &[&Entry]) -> Vec<String> {
    let all = [own, added].concat();
    let mut ordered = if added.is_empty() {
        Vec::new()
    } else if own.len() <= FEW_OWN {
        own.iter().map(|skill| skill.name.clone()).collect()
    } else {
        topics(own, Until::Covered)
    };
    let rest = if added.is_empty() || own.len() > FEW_OWN { &all } else { added };
    ordered.extend(topics(rest, Until::Full));
    let mut said = BTreeSet::new();
    ordered.retain(|topic| {
        let stems = Vec::from_iter(topic.split(' ').map(|word| stem(word).into_owned()));
        let is_new = stems.iter().all(|stem| !said.contains(stem));
        if is_new {
            said.extend(stems);
        }
        is_new
    });
    ordered
}

/// When a list of topics ends.
#[derive(PartialEq)]
enum Until {
    /// No topic stands for a further skill.
    Covered,
    Full,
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
    /// How many descriptions have it only inside a compound, as `metal` is in `bare-metal`.
    in_compounds: usize,
    /// The two words that it is one of, if it is never named without the other.
    phrase: Option<String>,
}

impl Topic {
    /// Its phrase, or its commonest spelling. A piece of a few names that nobody writes by itself,
    /// such as `ext`, has neither, nor has one that is mostly written as a piece.
    fn word(&self) -> Option<&String> {
        if self.phrase.is_some() {
            return self.phrase.as_ref();
        }
        if self.in_compounds > self.spellings.values().sum() {
            return None;
        }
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
            let says_little = is_stop_word(word)
                || is_everyday(&stem)
                || generic.contains(&stem)
                || PREFIXES.contains(&word);
            if word.chars().count() > 1 && !word.starts_with(char::is_numeric) && !says_little {
                let topic = topics.entry(stem.into()).or_default();
                topic.named_by.insert(at);
                topic.spellings.entry(word.into()).or_default();
            }
        });
    }
    // Descriptions share most of their words, and stemming is slow.
    let mut stems: HashMap<String, String> = HashMap::default();
    let mut stem = |word: &str| match stems.get(word) {
        Some(known) => known.clone(),
        None => stems.entry(word.into()).or_insert(stem(word).into()).clone(),
    };
    for (at, skill) in skills.iter().enumerate() {
        let mut mentioned = BTreeSet::new();
        let words = whole_words(skill);
        let compounds = words.iter().filter(|word| word.contains('-'));
        let pieces = compounds.flat_map(|compound| compound.split('-'));
        for piece in BTreeSet::from_iter(pieces.filter(|piece| !words.contains(*piece))) {
            topics.entry(stem(piece)).and_modify(|topic| topic.in_compounds += 1);
        }
        for word in words {
            let stem = stem(&word);
            let Some(topic) = topics.get_mut(&stem) else { continue };
            if !topic.named_by.contains(&at) && mentioned.insert(stem) {
                topic.mentions += 1;
            }
            topic.spellings.entry(word).and_modify(|uses| *uses += 1);
        }
        for word in BTreeSet::from_iter(proper_nouns(skill)) {
            topics.entry(stem(&word)).and_modify(|topic| topic.as_product += 1);
        }
    }
    join_phrases(skills, &generic, &mut topics);
    topics
}

/// Gives `squares` the phrase `least squares`, if every skill that is named for the one is named
/// for the other, and a description says it too. A word that is a wider topic joins no phrase.
fn join_phrases(
    skills: &[&Entry],
    generic: &BTreeSet<Cow<'_, str>>,
    topics: &mut BTreeMap<String, Topic>,
) {
    let mut named: BTreeMap<[&str; 2], BTreeSet<usize>> = BTreeMap::new();
    for (at, skill) in skills.iter().enumerate() {
        for pair in skill.name.split('-').zip(skill.name.split('-').skip(1)) {
            named.entry(pair.into()).or_default().insert(at);
        }
    }
    for (pair, holders) in named {
        let stems = pair.map(stem);
        let is_filler = |word: &&str| is_stop_word(word) || word.starts_with(char::is_numeric);
        let is_wider = |stem: &Cow<'_, str>| {
            generic.contains(&**stem)
                || topics.get(&**stem).is_some_and(|topic| topic.named_by != holders)
        };
        if pair.iter().any(is_filler) || stems.iter().any(is_wider) {
            continue;
        }
        let phrase = pair.join(" ");
        let description = |at: &usize| skills[*at].description.to_lowercase();
        let says_it = |at: &usize| description(at).replace('-', " ").contains(&phrase);
        // `stage dockerfile` is only the end of `multi-stage dockerfile`.
        let starts_in_compound = |at: &usize| description(at).contains(&format!("-{}", pair[0]));
        if holders.iter().any(says_it) && !holders.iter().any(starts_in_compound) {
            for stem in stems {
                if let Some(topic) = topics.get_mut(&*stem) {
                    topic.phrase.get_or_insert_with(|| phrase.clone());
                }
            }
        }
    }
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
fn topics(skills: &[&Entry], until: Until) -> Vec<String> {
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
        } else if until == Until::Full || topic.named_by.iter().any(|skill| !covered[*skill]) {
            for skill in &topic.named_by {
                covered[*skill] = true;
            }
            chosen.extend(topic.word().cloned());
        }
    }
    chosen
}
