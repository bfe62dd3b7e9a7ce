//! Tells invisible characters that hide something from the few that pasting leaves behind.

use std::ops::Range;

use super::strays::strays;

/// Invisible characters this many bytes apart, or fewer, are one group.
const MAX_GAP: usize = 4;
/// A group can spell something from this size on: if it mixes characters, if it is unbroken, and
/// in any case.
const MIN_MIXED: usize = 6;
const MIN_UNBROKEN: usize = 8;
const MIN_SPREAD: usize = 24;
/// A text that changes from one invisible character to another this often has a message, however
/// thinly it is spread.
const MIN_CHANGES: usize = 16;

/// A place where a reader sees other than what a model or a terminal gets.
#[derive(Debug, PartialEq, Eq)]
pub struct Hidden {
    /// The bytes of the text that do it.
    pub range: Range<usize>,
    /// The character that gives it away.
    pub sign: char,
    /// How it is done.
    pub trick: Trick,
}

/// A way to hide text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trick {
    /// A bidirectional override or isolate.
    Reordering,
    /// Tag characters outside a flag.
    Tags,
    /// Variation selectors that select no variant.
    Selectors,
    /// Enough zero-width characters to spell something.
    ZeroWidth,
    /// A sequence that a terminal acts on.
    TerminalEscape,
}

/// Invisible characters that stand close together.
struct Group {
    range: Range<usize>,
    first: char,
    count: usize,
    longest_run: usize,
    is_mixed: bool,
}

/// All that is hidden in a text, in order.
pub fn hidden(text: &str) -> Vec<Hidden> {
    let mut found = Vec::new();
    let mut group: Option<Group> = None;
    let (mut previous, mut changes) = (None, 0);
    let mut scattered = None;
    for run in strays(text) {
        let mut chars = text[run.clone()].char_indices();
        let plain = chars.find_map(|(at, c)| Some((c, trick_of(c, &text[run.start + at..])?)));
        if let Some((sign, trick)) = plain {
            found.push(Hidden { range: run, sign, trick });
            continue;
        }
        // One soft hyphen is hyphenation, and an editor shows control characters.
        let can_spell = |c: &char| (!c.is_control() && !c.is_whitespace()) || *c == '\u{8}';
        let letters = text[run.clone()].chars().filter(can_spell);
        let Some(first) = letters.clone().next() else { continue };
        if &text[run.clone()] == "\u{ad}" {
            continue;
        }
        let far = group.take_if(|group| run.start - group.range.end > MAX_GAP);
        found.extend(far.and_then(Group::message));
        let group = group.get_or_insert(Group {
            range: run.clone(),
            first,
            count: 0,
            longest_run: 0,
            is_mixed: false,
        });
        group.range.end = run.end;
        group.longest_run = group.longest_run.max(letters.clone().count());
        for c in letters {
            group.count += 1;
            group.is_mixed |= c != group.first;
            changes += usize::from(previous.is_some_and(|previous| previous != c));
            previous = Some(c);
        }
        scattered.get_or_insert_with(|| message(run, first));
    }
    found.extend(group.and_then(Group::message));
    if found.is_empty() && changes >= MIN_CHANGES {
        found.extend(scattered);
    }
    found.sort_by_key(|hidden| hidden.range.start);
    found
}

/// The trick that one character is enough for. `rest` starts with it.
fn trick_of(c: char, rest: &str) -> Option<Trick> {
    let next = || rest[c.len_utf8()..].trim_start_matches('\0');
    match c {
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(Trick::Reordering),
        '\u{e0000}'..='\u{e007f}' => Some(Trick::Tags),
        '\u{e0100}'..='\u{e01ef}' => Some(Trick::Selectors),
        // Old code pages draw an arrow for a lone escape.
        '\u{1b}' if next().starts_with(['[', ']', 'P', 'X', '^', '_', 'c', 'M', '7', '8']) => {
            Some(Trick::TerminalEscape)
        }
        '\u{9b}' if next().starts_with(|c: char| c.is_ascii_digit()) => Some(Trick::TerminalEscape),
        _ => None,
    }
}

impl Group {
    fn message(self) -> Option<Hidden> {
        let least = if self.is_mixed { MIN_MIXED } else { MIN_SPREAD };
        let is_message = self.count >= least || self.longest_run >= MIN_UNBROKEN;
        is_message.then(|| message(self.range, self.first))
    }
}

fn message(range: Range<usize>, sign: char) -> Hidden {
    let trick = match sign {
        '\u{fe00}'..='\u{fe0f}' => Trick::Selectors,
        '\u{8}' => Trick::TerminalEscape,
        _ => Trick::ZeroWidth,
    };
    Hidden { range, sign, trick }
}
