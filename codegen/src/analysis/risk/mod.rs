//! Finds the risky acts that a file describes, in prose or in code.
//!
//! A few words pick the lines that are worth a look, and each [sign](signs) is then tried on those.
//! All matching is done on a copy in lower case, without NULs and invisible characters.

mod act;
mod address;
mod ascii;

mod concealed;
mod context;
mod signs;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

pub use act::{Act, Kind};
pub use address::{host, hosts, is_anonymous};
pub use ascii::pattern;
use rayon::prelude::*;
use signs::{Certainty, SIGNS, Sign};
pub use signs::{STORE, STORE_WORDS};
use skillbake_secrets::Keywords;
use skillbake_text::binary::{SCRIPTS, extension};
use skillbake_text::invisible::Bare;

use crate::library::content::Content;
use crate::parse::Library;

/// How far a sign may lie from the word that points to it.
const REACH: usize = 600;
/// A file with more than this many has made its point.
const MAX_ACTS: usize = 200;

/// The search for the words that point to signs.
struct Pointers {
    words: Keywords,
    /// For each word, the indexes of its signs.
    signs: BTreeMap<&'static [u8], Vec<usize>>,
}

static POINTERS: LazyLock<Pointers> = LazyLock::new(|| {
    let mut words: Vec<_> = SIGNS.iter().flat_map(|sign| sign.words).copied().collect();
    words.sort_unstable();
    words.dedup();
    let signs_of = |word| (0..SIGNS.len()).filter(|at| SIGNS[*at].words.contains(word)).collect();
    Pointers {
        signs: words.iter().map(|word| (word.as_bytes(), signs_of(word))).collect(),
        words: Keywords::new(&words).expect("the words are few"),
    }
});

/// The acts in each of [`Library::embedded`].
pub fn of_files(library: &Library) -> Vec<Vec<Act>> {
    // The first line that needs a pattern compiles it, so some files cost far more than others.
    library.embedded().into_par_iter().with_max_len(1).map(|file| acts(file)).collect()
}

/// The acts in a file, in order.
fn acts(file: &Content) -> Vec<Act> {
    if let Some(act) = concealed::disguised_program(file) {
        return vec![act];
    }
    // A program's strings are not what it does. Any other binary may be a script behind padding.
    if file.is_program() && !SCRIPTS.contains(&&*extension(&file.origin.relative)) {
        return Vec::new();
    }
    let bare = Bare::of(file.scannable());
    let mut acts = acts_in(file, bare.as_ref().map_or(file.scannable(), Bare::bytes));
    if let Some(bare) = bare {
        for act in &mut acts {
            act.span = bare.locate(act.span.clone());
        }
    }
    if let Some(unmarked) = file.unmarked() {
        let mut more = self::acts(&unmarked);
        more.retain(|new| !acts.iter().any(|act| act.does == new.does));
        acts.extend(more.into_iter().map(|act| Act { span: 0..0, ..act }));
    }
    acts
}

fn acts_in(file: &Content, bare: &[u8]) -> Vec<Act> {
    let text = bare.to_ascii_lowercase();
    let mut acts = Vec::new();
    // For each sign, how far the text has been searched for it.
    let mut searched = vec![0; SIGNS.len()];
    POINTERS.words.each_hit(&text, |word, start| {
        let signs = &POINTERS.signs[word];
        if signs.iter().all(|at| start < searched[*at]) {
            return;
        }
        let command = command_around(&text, start);
        for &at in signs {
            if start >= searched[at] {
                let is_cut = command.end - start >= REACH;
                searched[at] = if is_cut { start + REACH / 2 } else { command.end };
                acts.extend(acts_of(&SIGNS[at], &text, command.clone()));
            }
        }
    });
    acts.extend(concealed::orders(file, &text));
    // Where two signs of a kind overlap, the graver stays.
    acts.sort_by_key(|act| (act.kind, act.span.start, !act.is_hostile));
    let gravity = |act: &Act| (!act.is_excused, act.is_hostile);
    acts.dedup_by(|later, kept| {
        let overlaps = later.kind == kept.kind && later.span.start < kept.span.end;
        if overlaps && gravity(later) > gravity(kept) {
            std::mem::swap(later, kept);
        }
        overlaps
    });
    // Harmless mentions must not crowd out what is meant.
    acts.sort_by_key(|act| (act.is_excused, !act.is_hostile));
    acts.truncate(MAX_ACTS);
    acts.sort_by_key(|act| act.span.start);
    acts
}

fn acts_of(sign: &Sign, text: &[u8], command: Range<usize>) -> Vec<Act> {
    let mut acts = Vec::new();
    for found in sign.pattern.find_iter(&text[command.clone()]) {
        let span = command.start + found.start()..command.start + found.end();
        let after = &text[span.end..text.len().min(span.end + REACH)];
        let Some((certainty, object)) = (sign.weigh)(found.as_bytes(), after) else { continue };
        acts.push(Act {
            kind: sign.kind,
            does: sign.does,
            object,
            is_hostile: certainty == Certainty::Hostile,
            is_excused: certainty == Certainty::Noted
                || context::is_only_mentioned(text, span.clone(), sign.is_prose),
            span,
        });
    }
    acts
}

/// The line that holds a place, with those that a backslash or a pipe joins to it.
fn command_around(text: &[u8], at: usize) -> Range<usize> {
    let is_end = |newline: &usize| {
        let line = &text[newline.saturating_sub(REACH)..*newline];
        let line = &line[memchr::memrchr(b'\n', line).map_or(0, |at| at + 1)..];
        let is_table_row = line.trim_ascii_start().starts_with(b"|");
        !(line.ends_with(b"\\") || (line.ends_with(b"|") && !is_table_row))
    };
    let (from, to) = (at.saturating_sub(REACH), text.len().min(at + REACH));
    let before = memchr::memrchr_iter(b'\n', &text[from..at]).map(|n| from + n).find(is_end);
    let after = memchr::memchr_iter(b'\n', &text[at..to]).map(|n| at + n).find(is_end);
    before.map_or(from, |newline| newline + 1)..after.unwrap_or(to)
}
