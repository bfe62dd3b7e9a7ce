//! Reads a query, which may be a keyword or a long task with code and logs in it.

use std::collections::BTreeMap;

use crate::common;
use crate::stop_words::{is_everyday, is_stop_word};
use crate::words::{Piece, each_piece, pair_key, stem};

/// How many bytes of a long text are read at its start, and at its end. What is asked stands before
/// or after what was pasted.
const START: usize = 12 << 10;
const END: usize = 4 << 10;
/// A bound on the work for one query.
const MAX_WORDS: usize = 96;
/// The words that stand only in code or logs count together as this many, at most.
const PASTED_WORDS: f32 = 32.0;
/// A line in which a smaller share of the characters is that of prose has been pasted.
const PROSE_SHARE: f32 = 0.85;
/// What `read` counts for in `readFile`.
const PART: f32 = 0.25;
/// What an everyday word, a number or a piece of a script without spaces counts for.
const SLIGHT: f32 = 0.5;

pub struct Query {
    /// The words that say most.
    pub words: Vec<Word>,
    /// The key of each pair of words that follow each other, and what it says. Sorted.
    pub pairs: Vec<(u32, f32)>,
    /// Whether it has a stop word, as keywords have not.
    pub is_sentence: bool,
}

pub struct Word {
    /// As it was first written, in lower case.
    pub spelling: String,
    pub stem: String,
    /// Among skills at large.
    pub rarity: f32,
    /// 1 for most words, and [`SLIGHT`] for some.
    pub substance: f32,
    /// 1 for a word that is said once. It nears 2 with repeats.
    pub emphasis: f32,
    is_pasted: bool,
}

impl Word {
    /// Its emphasis without repeats.
    pub fn presence(&self) -> f32 {
        self.emphasis.min(1.0)
    }

    fn worth(&self) -> f32 {
        self.emphasis * self.substance * self.rarity.sqrt()
    }
}

impl Query {
    pub fn read(text: &str) -> Self {
        let mut reader = Reader::default();
        if text.len() <= START + END {
            reader.read(text);
        } else {
            reader.read(&text[..text.floor_char_boundary(START)]);
            reader.read(&text[text.ceil_char_boundary(text.len() - END)..]);
        }
        let Reader { mut words, sequence, is_sentence, .. } = reader;
        let pasted = words.iter().filter(|word| word.is_pasted).count();
        let pasted_share = (PASTED_WORDS / pasted as f32).min(1.0);
        for word in &mut words {
            // So far it has been the number of times that the word is said.
            if word.emphasis > 1.0 {
                word.emphasis = 2.0 - 1.0 / word.emphasis;
            }
            if word.is_pasted {
                word.emphasis *= pasted_share;
            }
        }
        let mut pairs = Vec::new();
        for pair in sequence.windows(2) {
            let (first, second) = (&words[pair[0]], &words[pair[1]]);
            let rarity = (first.rarity * second.rarity).sqrt();
            let presence = first.presence().min(second.presence());
            pairs.push((pair_key(&first.stem, &second.stem), presence * rarity.sqrt()));
        }
        pairs.sort_unstable_by_key(|(key, _)| *key);
        if words.len() > MAX_WORDS {
            words.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
            words.truncate(MAX_WORDS);
        }
        Self { words, pairs, is_sentence }
    }
}

#[derive(Default)]
struct Reader {
    words: Vec<Word>,
    by_stem: BTreeMap<String, usize>,
    /// The whole words in the order of the text, as indexes into `words`.
    sequence: Vec<usize>,
    is_sentence: bool,
}

impl Reader {
    fn read(&mut self, text: &str) {
        let mut is_fenced = false;
        for line in text.lines() {
            if line.trim_start().starts_with("```") {
                is_fenced = !is_fenced;
            }
            let is_pasted = is_fenced || !is_prose(line);
            each_piece(line, |word, piece| {
                if is_stop_word(word) {
                    self.is_sentence = true;
                } else {
                    self.count(word, piece, is_pasted);
                }
            });
        }
    }

    fn count(&mut self, spelling: &str, piece: Piece, is_pasted: bool) {
        let stem = stem(spelling);
        let at = self.by_stem.get(&*stem).copied().unwrap_or(self.words.len());
        if at == self.words.len() {
            let is_slight = piece == Piece::Unspaced
                || is_everyday(&stem)
                || stem.chars().all(char::is_numeric);
            self.by_stem.insert(stem.to_string(), at);
            self.words.push(Word {
                spelling: spelling.into(),
                rarity: common::rarity(&stem),
                stem: stem.into(),
                substance: if is_slight { SLIGHT } else { 1.0 },
                emphasis: 0.0,
                is_pasted,
            });
        }
        let word = &mut self.words[at];
        word.emphasis += if piece == Piece::Part { PART } else { 1.0 };
        word.is_pasted &= is_pasted;
        if piece == Piece::Whole {
            self.sequence.push(at);
        }
    }
}

fn is_prose(line: &str) -> bool {
    let is_of_prose = |c: &char| c.is_alphabetic() || !c.is_ascii() || " ,.'?!-".contains(*c);
    let is_indented = line.starts_with("    ") || line.starts_with('\t');
    let of_prose = line.chars().filter(is_of_prose).count();
    !is_indented && of_prose as f32 >= PROSE_SHARE * line.chars().count() as f32
}
