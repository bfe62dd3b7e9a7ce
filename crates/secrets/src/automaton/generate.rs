//! Builds the table: aho-corasick's automaton, which it cannot serialise, walked into bytes.

use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;
use aho_corasick::{Anchored, MatchKind};

use super::shape::{self, Shape};
use super::step::{Column, MAX_KEYWORD};
use super::table::{Anchor, Piece};
use crate::formats::{CustomFormat, FORMATS, Rule};
use crate::kind::Kind;

const MAX_ID: usize = 64;
const MAX_LENGTH: usize = 4096;

/// Why the table cannot be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// An in-house format cannot be used.
    #[error("secret format `{id}`: {fault}")]
    Format {
        /// Its index among the in-house formats.
        position: usize,
        /// Its id.
        id: String,
        /// What is wrong with it.
        fault: FormatFault,
    },
    /// There are more keywords than the automaton has states for.
    #[error(
        "the secret formats' prefixes do not fit in one automaton: \
        list fewer `[[secret]]` formats, or shorten their prefixes"
    )]
    TooMany,
}

/// What is wrong with an in-house format, and the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum FormatFault {
    #[error("the id is not a plain name; use 1 to {MAX_ID} letters, digits, `-`, `_` or `.`")]
    Id,
    #[error("two formats have this id; rename one")]
    RepeatedId,
    #[error(
        "the prefix is unusable; give 2 to {MAX_KEYWORD} printable ASCII characters, no spaces"
    )]
    Prefix,
    #[error("the alphabet {0}; list characters and ranges, such as \"a-zA-Z0-9_-\"")]
    Alphabet(&'static str),
    #[error(
        "the length [{0}, {1}] is not a range within 1 to {MAX_LENGTH}; \
        give the least and the greatest length after the prefix, such as [32, 40]"
    )]
    Length(usize, usize),
}

/// Builds the table for [`Scanner`](crate::Scanner), with the built-in and the `custom` formats.
///
/// The same formats give the same bytes on every platform.
pub fn build_table(custom: &[CustomFormat]) -> Result<Vec<u8>, TableError> {
    table_of(Anchors::collect(custom)?)
}

pub(crate) fn table_of(anchors: Anchors) -> Result<Vec<u8>, TableError> {
    let dfa = DFA::builder()
        .match_kind(MatchKind::Standard)
        .prefilter(false)
        .build(&anchors.keywords)
        .map_err(|_| TableError::TooMany)?;
    let (bytes, classes) = byte_classes(&anchors.keywords);
    let states = walk(&dfa, &bytes)?;
    let mut numbers = vec![0; states.iter().max().map_or(0, |state| state.as_usize() + 1)];
    for (&state, number) in states.iter().zip(0..=u16::MAX) {
        numbers[state] = number;
    }
    let first_match = states.partition_point(|&state| !dfa.is_match(state));

    let mut transitions = Vec::with_capacity(2 * bytes.len() * states.len());
    for &byte in &bytes {
        for &state in &states {
            transitions.extend(numbers[dfa.next_state(Anchored::No, state, byte)].to_le_bytes());
        }
    }
    transitions.resize(transitions.len() - 2 * states.len() + size_of::<Column>(), 0);
    let (mut match_starts, mut matches) = (vec![0], Vec::new());
    for &state in &states[first_match..] {
        let patterns = (0..dfa.match_len(state)).map(|i| dfa.match_pattern(state, i));
        let mut offsets: Vec<_> = patterns.map(|id| anchors.offsets[id.as_usize()]).collect();
        offsets.sort_unstable();
        matches.extend(offsets);
        match_starts.push(matches.len());
    }

    let mut table = Vec::new();
    for section in [
        stored(&[first_match, dfa.max_pattern_len()]),
        stored(&classes.map(|class| class * states.len())),
        transitions,
        stored(&match_starts),
        stored(&matches),
        anchors.records,
    ] {
        table.extend(stored(&[section.len()]));
        table.extend(section);
    }
    Ok(table)
}

/// Every keyword, with the offset of its record.
#[derive(Default)]
pub(crate) struct Anchors {
    pub keywords: Vec<String>,
    offsets: Vec<usize>,
    records: Vec<u8>,
}

impl Anchors {
    pub fn collect(custom: &[CustomFormat]) -> Result<Self, TableError> {
        let mut anchors = Self::default();
        // In-house formats come first, so that they name a token that a built-in one also fits.
        for (position, format) in custom.iter().enumerate() {
            let shape = custom_shape(format, &custom[..position])
                .map_err(|fault| TableError::Format { position, id: format.id.clone(), fault })?;
            anchors.add(Kind::Token, &format.id, &format.id, shape);
        }
        for format in FORMATS {
            match format.rule {
                Rule::Shapes(notation) => {
                    let shapes = shape::parse(notation).expect("a test parses each built-in shape");
                    for shape in shapes {
                        anchors.add(Kind::Token, format.id, format.label, shape);
                    }
                }
                Rule::Keywords(kind, keywords) => {
                    for keyword in keywords.iter().copied().flat_map(spellings) {
                        let shape = Shape { keyword, ..Shape::default() };
                        anchors.add(kind, format.id, format.label, shape);
                    }
                }
            }
        }
        Ok(anchors)
    }

    pub fn add(&mut self, kind: Kind, id: &str, label: &str, shape: Shape) {
        let pieces = |pieces: &[Piece]| pieces.iter().map(|p| p.to_bytes()).collect::<Vec<_>>();
        self.offsets.push(self.records.len());
        let anchor = Anchor {
            kind,
            context: shape.context,
            keyword: shape.keyword.as_bytes(),
            id: id.as_bytes(),
            label: label.as_bytes(),
            before: &pieces(&shape.before),
            after: &pieces(&shape.after),
        };
        anchor.write(&mut self.records);
        self.keywords.push(shape.keyword);
    }
}

/// A keyword in small letters also stands for its capitalised and its upper-case form.
fn spellings(keyword: &str) -> Vec<String> {
    let mut spellings = vec![keyword.to_owned()];
    if keyword.starts_with(char::is_lowercase) && !keyword.contains(char::is_uppercase) {
        spellings.push(keyword[..1].to_uppercase() + &keyword[1..]);
        spellings.push(keyword.to_uppercase());
    }
    spellings
}

fn custom_shape(format: &CustomFormat, earlier: &[CustomFormat]) -> Result<Shape, FormatFault> {
    let (id, prefix, (min, max)) = (&format.id, &format.prefix, format.length);
    let in_id = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if !(1..=MAX_ID).contains(&id.len()) || !id.bytes().all(in_id) {
        return Err(FormatFault::Id);
    }
    if earlier.iter().any(|other| other.id == *id) {
        return Err(FormatFault::RepeatedId);
    }
    if !(2..=MAX_KEYWORD).contains(&prefix.len()) || !prefix.bytes().all(|b| b.is_ascii_graphic()) {
        return Err(FormatFault::Prefix);
    }
    let alphabet = shape::alphabet(&format.alphabet).map_err(FormatFault::Alphabet)?;
    if min == 0 || min > max || max > MAX_LENGTH {
        return Err(FormatFault::Length(min, max));
    }
    Ok(Shape {
        keyword: prefix.clone(),
        after: vec![Piece { alphabet, min: min as u16, max: max as u16 }],
        ..Shape::default()
    })
}

/// One byte of each class that the keywords tell apart, and the class of every byte.
fn byte_classes(keywords: &[String]) -> (Vec<u8>, [usize; 256]) {
    // No keyword holds a NUL, so it stands for all the bytes that none holds.
    let mut bytes = vec![0];
    bytes.extend(keywords.concat().bytes());
    bytes.sort_unstable();
    bytes.dedup();
    let class = |byte: usize| bytes.binary_search(&(byte as u8));
    let classes = std::array::from_fn(|byte| class(byte).unwrap_or(0));
    (bytes, classes)
}

/// The states: the start first, the matching ones last, and otherwise breadth first.
///
/// Text spends its time in shallow states, and this order puts them on the same cache lines.
fn walk(dfa: &DFA, bytes: &[u8]) -> Result<Vec<StateID>, TableError> {
    let start = dfa.start_state(Anchored::No).map_err(|_| TableError::TooMany)?;
    let mut states = vec![start];
    let mut seen = vec![false; start.as_usize() + 1];
    seen[start] = true;
    let mut visited = 0;
    while let Some(&state) = states.get(visited) {
        for &byte in bytes {
            let next = dfa.next_state(Anchored::No, state, byte);
            seen.resize(seen.len().max(next.as_usize() + 1), false);
            if !std::mem::replace(&mut seen[next], true) {
                states.push(next);
            }
        }
        visited += 1;
    }
    if states.len() > usize::from(u16::MAX) {
        return Err(TableError::TooMany);
    }
    states.sort_by_key(|&state| dfa.is_match(state));
    Ok(states)
}

fn stored(numbers: &[usize]) -> Vec<u8> {
    let bytes = numbers.iter().map(|&number| (number as u32).to_le_bytes());
    bytes.flatten().collect()
}
