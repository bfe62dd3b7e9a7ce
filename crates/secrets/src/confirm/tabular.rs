//! Finds the values that a Markdown table gives for a secret's name: in its row, or in its column.

use std::ops::Range;

use super::named;
use crate::value::key_name::Secrecy;
use crate::value::literal::skip;
use crate::value::{literal, words};

/// A longer line is not read as a row, so that a name costs no more than its table's length.
const MAX_ROW: usize = 512;
/// Nor is a column further to the right than this.
const MAX_COLUMN: usize = 12;

/// `end` is where the cell with the name ends.
pub(crate) fn each_value(
    text: &[u8],
    end: usize,
    secrecy: Secrecy,
    found: &mut dyn FnMut(Range<usize>),
) {
    let Some(row) = row_around(text, end) else { return };
    let mut judge = |cell| {
        if let Some(range) = sole_literal(text, cell)
            && named::fits(secrecy, &text[range.clone()])
        {
            found(range);
        }
    };
    let mut rows = std::iter::successors(row_after(text, &row), |row| row_after(text, row));
    if !rows.next().is_some_and(|next| is_rule(&text[next])) {
        return cells(text, end..row.end).for_each(judge);
    }
    let column = cells(text, row.start..end).count().saturating_sub(1);
    if column >= MAX_COLUMN {
        return;
    }
    for row in rows.take_while(|row| !is_rule(&text[row.clone()])) {
        if let Some(cell) = cells(text, row).nth(column) {
            judge(cell);
        }
    }
}

/// The line around an offset, if it is short and has a bar.
fn row_around(text: &[u8], at: usize) -> Option<Range<usize>> {
    let reach = at.saturating_sub(MAX_ROW)..text.len().min(at + MAX_ROW);
    let start = memchr::memrchr(b'\n', &text[reach.start..at]).map_or(0, |n| reach.start + n + 1);
    let end = memchr::memchr(b'\n', &text[at..reach.end]).map_or(text.len(), |n| at + n);
    let is_row = end - start <= MAX_ROW && text[start..end].contains(&b'|');
    if is_row { Some(start..end) } else { None }
}

fn row_after(text: &[u8], row: &Range<usize>) -> Option<Range<usize>> {
    if row.end < text.len() { row_around(text, row.end + 1) } else { None }
}

/// Whether a row is the one under the header.
fn is_rule(row: &[u8]) -> bool {
    row.contains(&b'-') && row.iter().all(|byte| b"|-: \t\r".contains(byte))
}

/// A bar at the start of a row opens its first cell.
fn cells(text: &[u8], row: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let first = skip(text, row.start, b" \t").min(row.end);
    let mut start = first + usize::from(text[first..row.end].starts_with(b"|"));
    text[start..row.end].split(|&byte| byte == b'|').map(move |cell| {
        let range = start..start + cell.len();
        start = range.end + 1;
        range
    })
}

/// The literal that is all of a cell.
fn sole_literal(text: &[u8], cell: Range<usize>) -> Option<Range<usize>> {
    let text = &text[..cell.end];
    let literal = literal::literal(text, skip(text, cell.start, b" \t"))?;
    let is_alone = text[literal.range.end..].iter().all(|byte| b" \t\r`\"'".contains(byte));
    let is_marked = literal.is_quoted || words::is_random(&text[literal.range.clone()]);
    if is_alone && is_marked { Some(literal.range) } else { None }
}
