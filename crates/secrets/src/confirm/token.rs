//! Confirms a vendor's token at its prefix: alphabet, length and boundaries.

use std::ops::Range;

use super::verdict::Verdict;
use super::wrapped;
use crate::automaton::table::{Anchor, Piece};
use crate::bytes::{count, starts_word};
use crate::finding::Confidence;
use crate::value::{placeholder, words};

pub(crate) fn confirm(text: &[u8], anchor: &Anchor<'_>, keyword: Range<usize>) -> Verdict {
    let Some(start) = find_start(text, anchor, keyword.start) else {
        return Verdict::Clean;
    };
    let mut end = keyword.end;
    let (mut could_go_on, mut widest) = (false, 0);
    for piece in anchor.after.iter().map(Piece::read) {
        let taken = piece.take(text[end..].iter());
        // A full stop ends the sentence more often than the token.
        let stops = count(text[end..end + taken].iter().rev(), |byte| byte == b'.');
        let spare = taken.saturating_sub(piece.min.into());
        if taken < piece.min.into() {
            return Verdict::CleanUpTo(end + taken);
        }
        end += taken - stops.min(spare);
        could_go_on = taken < piece.max.into();
        widest = widest.max(piece.alphabet.count_ones());
    }
    let cut_short = could_go_on && end - start < 64 && placeholder::is_cut(&text[end..]);
    let runs_on = text[end - 1] != b'=' && text.get(end).is_some_and(u8::is_ascii_alphanumeric);
    if cut_short || runs_on {
        return Verdict::CleanUpTo(end);
    }
    let body = match anchor.before {
        [] => &text[keyword.end..end],
        _ => &text[start..end],
    };
    // Random text of a tiny alphabet is full of repeats and runs.
    let made_up = match widest {
        ..10 => body.iter().all(|&byte| byte == body[0]),
        _ => placeholder::is_placeholder(body) || words::is_wordy(body),
    };
    if made_up || inside_blob(text, start, anchor.keyword) {
        return Verdict::CleanUpTo(end);
    }
    let start = if anchor.context { keyword.end } else { start };
    Verdict::Secret(start..end, Confidence::Certain)
}

fn find_start(text: &[u8], anchor: &Anchor<'_>, mut start: usize) -> Option<usize> {
    for piece in anchor.before.iter().rev().map(Piece::read) {
        let taken = piece.take(text[..start].iter().rev());
        if taken < piece.min.into() {
            return None;
        }
        start -= taken;
    }
    // Telegram's URLs put the token straight after `/bot`.
    let apart = starts_word(text, start) || text[..start].ends_with(b"/bot");
    (apart || !text[start].is_ascii_alphanumeric()).then_some(start)
}

/// Enough base64 holds any prefix that is made of its characters.
fn inside_blob(text: &[u8], start: usize, keyword: &[u8]) -> bool {
    let Some(before) = text[..start].last_chunk::<48>() else {
        return false;
    };
    matches!(before, [.., b'+' | b'/' | b'-' | b'_'])
        && before.iter().chain(keyword).all(|&b| wrapped::is_base64(b))
        && words::word_share(before) < 50
}
