//! Tells the invisible characters that a script or an emoji needs from those that none does.

use std::ops::Range;

/// Unicode's `Default_Ignorable_Code_Point`, with the marks of an annotation.
pub(super) fn is_ignorable(c: char) -> bool {
    matches!(
        c as u32,
        0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f
            | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f
            | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a
            | 0xe0000..=0xe0fff
    )
}

/// The offset of the next byte that is not printable ASCII, a tab or a line feed.
pub(super) fn next_unusual(text: &[u8], from: usize) -> Option<usize> {
    const BLOCK: usize = 32;

    let is_usual =
        |byte: &u8| (byte.wrapping_sub(b' ') <= b'~' - b' ') | (byte.wrapping_sub(b'\t') <= 1);
    // With no early exit inside a block, the test compiles to vector instructions.
    let is_all_usual = |block: &&[u8; BLOCK]| block.iter().fold(true, |all, it| all & is_usual(it));
    if !is_usual(text.get(from)?) {
        return Some(from);
    }
    let start = from + BLOCK * text[from..].as_chunks().0.iter().take_while(is_all_usual).count();
    text[start..].iter().position(|byte| !is_usual(byte)).map(|at| start + at)
}

/// Each run of invisible characters that no emoji or script accounts for.
pub(super) fn strays(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_unseen = |at: usize, c: char| match c {
        '\t' | '\n' => false,
        '\r' => !text[at..].starts_with("\r\n"),
        '\u{2028}' | '\u{2029}' => true,
        _ => c.is_control() || is_ignorable(c),
    };
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next_unusual(text.as_bytes(), from)?;
            let seen = text[start..].char_indices().find(|(at, c)| !is_unseen(start + at, *c));
            let end = seen.map_or(text.len(), |(at, _)| start + at);
            let after = seen.map(|(_, c)| c);
            from = end + after.map_or(0, char::len_utf8);
            if start == end {
                from += drawing_length(&text.as_bytes()[from..]);
                continue;
            }
            let before = text[..start].chars().next_back().unwrap_or('\n');
            let start = start + flag_length(before, &text[start..end]);
            if !is_ordinary(before, &text[start..end], after.unwrap_or('\n')) {
                return Some(start..end);
            }
        }
    })
}

/// The length of the arrows, boxes and other symbols that a text opens with, which diagrams have
/// long rows of.
fn drawing_length(text: &[u8]) -> usize {
    3 * text.as_chunks().0.iter().take_while(|it| matches!(it, [0xe2, 0x82..=0xbf, _])).count()
}

/// Whether writing or emoji need this run between these two characters.
fn is_ordinary(before: char, run: &str, after: char) -> bool {
    /// As in a selector and a joiner.
    const MAX_RUN: usize = 2;

    let is_beside = |is_of_kind: fn(char) -> bool| is_of_kind(before) || is_of_kind(after);
    let belongs = |(at, c): (usize, char)| match c as u32 {
        0xfe0e | 0xfe0f => {
            let is_keycap = matches!(before, '0'..='9' | '#' | '*') && after == '\u{20e3}';
            at == 0 && (is_keycap || before >= '\u{2000}' || matches!(before, '©' | '®'))
        }
        0xfe00..=0xfe02 => at == 0 && before >= '\u{1000}',
        // Registered variants of ideographs keep to the first selectors.
        0xe0100..=0xe011f => at == 0 && is_ideograph(before),
        0x180b..=0x180f => is_beside(|c| matches!(c, '\u{1800}'..='\u{18af}')),
        0x200d if is_symbol(before) && is_symbol(after) => true,
        0x61c | 0x200b..=0x200f => is_beside(is_of_shaped_script),
        _ => false,
    };
    run.chars().nth(MAX_RUN).is_none() && run.chars().enumerate().all(belongs)
}

/// Hebrew, Arabic, and the scripts of South and South-East Asia, which join letters, part words
/// or change direction with invisible marks.
fn is_of_shaped_script(c: char) -> bool {
    matches!(c as u32, 0x590..=0x1cff | 0xa800..=0xabff | 0xfb1d..=0xfdff | 0xfe70..=0xfefc | 0x10800..=0x11fff)
}

fn is_ideograph(c: char) -> bool {
    matches!(c as u32, 0x3005..=0x3007 | 0x3400..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x3ffff)
}

fn is_symbol(c: char) -> bool {
    matches!(c as u32, 0x2190..=0x2bff | 0x1f000..=0x1faff)
}

/// The length of the tags that make a black flag a region's: up to seven letters or digits, then
/// a cancel tag. Anything longer is a message dressed as a flag.
fn flag_length(before: char, tags: &str) -> usize {
    let is_code = |c: &char| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    let code = tags.chars().take(8).take_while(is_code).count();
    let is_closed = tags.chars().nth(code) == Some('\u{e007f}');
    if before == '\u{1f3f4}' && is_closed && (3..=7).contains(&code) { (code + 1) * 4 } else { 0 }
}
