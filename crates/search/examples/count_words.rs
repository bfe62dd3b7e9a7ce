//! Prints `src/common-words.txt` for the skills whose paths are on standard input:
//!
//! ```sh
//! find LIBRARIES -name SKILL.md | cargo run -p skillbake-search --example count_words
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};

use skillbake_search::{each_word, is_stop_word, stem};

/// What fewer skills have says nothing about skills at large.
const LEAST_SKILLS: usize = 3;
/// A longer word with a digit is somebody's identifier.
const LONGEST_WITH_DIGIT: usize = 6;

fn main() -> io::Result<()> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let mut skills = 0;
    for path in io::stdin().lines() {
        let mut text = fs::read_to_string(path?)?;
        for key in ["\nname:", "\ndescription:", "\nlicense:"] {
            text = text.replacen(key, "\n", 1);
        }
        let mut stems = BTreeSet::new();
        each_word(&text, |word| {
            let is_identifier = word.len() > LONGEST_WITH_DIGIT && word.contains(char::is_numeric);
            if !is_stop_word(word) && !is_identifier {
                stems.insert(stem(word).into_owned());
            }
        });
        for stem in stems {
            *counts.entry(stem).or_default() += 1;
        }
        skills += 1;
    }
    let mut out = io::stdout().lock();
    for (stem, count) in counts {
        if count >= LEAST_SKILLS {
            writeln!(out, "{stem} {}", (1000 * count + skills / 2) / skills)?;
        }
    }
    Ok(())
}
