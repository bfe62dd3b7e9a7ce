//! Finds the values that a CSV or TSV table gives for a secret's name: in its column, or beside it.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};
use skillbake_text::invisible::Bare;

use super::name::file_name;
use crate::confirm::named;
use crate::finding::Finding;
use crate::formats::COLUMN_SECRET;
use crate::value::key_name::Secrecy;
use crate::value::{key_name, words};

/// Of two that are as frequent, the later is taken.
const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];
/// Titles and notes may stand above the header, which is among this many rows.
const HEAD_ROWS: usize = 30;
const HEAD_BYTES: usize = 8192;
const MAX_NAME: usize = 64;

/// Whether a file is a table, by its extension or by a first line of names, one of them a secret's.
pub(super) fn is_table(path: &str, text: &[u8]) -> bool {
    let extension = file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    if words::among(extension.as_bytes(), "csv tsv tab psv") {
        return true;
    }
    let head = &text[..text.len().min(HEAD_BYTES)];
    let first_line = &head[..memchr::memchr2(b'\n', b'\r', head).unwrap_or(0)];
    let cells = first_line.split(|byte| b",;\t".contains(byte));
    let mut names = cells.map(|cell| &cell[content(cell, 0..cell.len())]);
    names.clone().count() > 1
        && names.clone().all(is_name)
        && names.any(|name| key_name::classify(name).is_some())
}

/// `table` is the part of `text` that is one table.
pub(super) fn find(text: &[u8], table: Range<usize>) -> Vec<Finding<'static>> {
    let written = &text[table.clone()];
    let bare = Bare::of(written);
    let mut findings = in_table(bare.as_ref().map_or(written, Bare::bytes));
    for Finding { range, .. } in &mut findings {
        let inside = bare.as_ref().map_or(range.clone(), |bare| bare.locate(range.clone()));
        *range = table.start + inside.start..table.start + inside.end;
    }
    findings
}

fn in_table(text: &[u8]) -> Vec<Finding<'static>> {
    let mut findings = Vec::new();
    let mut judge = |(name, secrecy): (&[u8], Secrecy), cell: &Range<usize>| {
        let value = &text[cell.clone()];
        if named::fits(secrecy, value) {
            findings.push(COLUMN_SECRET.at(cell.clone(), named::confidence(name, secrecy, value)));
        }
    };
    let secret_name = |cell: &Range<usize>| {
        let name = &text[cell.clone()];
        if is_name(name) { Some((name, key_name::classify(name)?)) } else { None }
    };
    let (mut header, mut header_width, mut number) = (Vec::new(), 0, 0);
    each_row(text, |row| {
        let width = row.iter().filter(|cell| !cell.is_empty()).count();
        number += usize::from(width > 0);
        // One cell above wider rows was a title.
        let is_below_title = header_width == 1 && width > 1;
        if is_below_title {
            (header, header_width) = (Vec::new(), 0);
        }
        for (name, cell) in header.iter().zip(row) {
            if let Some(name) = name {
                judge(*name, cell);
            }
        }
        if let [first, second, ..] = row
            && let Some(name) = secret_name(first)
        {
            judge(name, second);
        }
        // A wider row of names is a likelier header than the one before it.
        if number <= HEAD_ROWS && width > header_width {
            let names: Vec<_> = row.iter().map(secret_name).collect();
            if names.iter().any(Option::is_some) {
                (header, header_width) = (names, width);
            }
        }
    });
    findings
}

/// Gives the content of each row's cells.
fn each_row(text: &[u8], mut visit: impl FnMut(&[Range<usize>])) {
    let delimiter = delimiter_of(text);
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    // Findings are ranges of the text, so the unquoted copy of a cell is not used.
    let mut unquoted = [0; 1024];
    let (mut row, mut start, mut at) = (Vec::new(), 0, 0);
    loop {
        let (result, read, _) = reader.read_field(&text[at..], &mut unquoted);
        at += read;
        match result {
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            ReadFieldResult::Field { record_end } => {
                let end = at - usize::from(!record_end);
                row.push(content(text, start..end));
                start = at;
                if record_end {
                    visit(&row);
                    row.clear();
                }
            }
            ReadFieldResult::End => return,
        }
    }
}

/// The delimiter that is on the most lines of the head, or else the most frequent one there.
fn delimiter_of(table: &[u8]) -> u8 {
    let head = &table[..table.len().min(HEAD_BYTES)];
    let frequency = |delimiter: &u8| {
        let lines = head.split(|byte| b"\r\n".contains(byte));
        let lines = lines.filter(|line| line.contains(delimiter)).count();
        (lines, memchr::memchr_iter(*delimiter, head).count())
    };
    DELIMITERS.into_iter().max_by_key(frequency).unwrap_or(b',')
}

/// A cell without the blanks and the quotes around it.
fn content(text: &[u8], cell: Range<usize>) -> Range<usize> {
    let trimmed = |cell: Range<usize>| {
        let start = cell.end - text[cell.clone()].trim_ascii_start().len();
        start..start + text[cell].trim_ascii().len()
    };
    let cell = trimmed(cell);
    match text[cell.clone()] {
        [b'"', .., b'"'] | [b'\'', .., b'\''] => trimmed(cell.start + 1..cell.end - 1),
        _ => cell,
    }
}

fn is_name(cell: &[u8]) -> bool {
    let in_name = |byte: &u8| !byte.is_ascii_punctuation() || b"_-.:/()*#".contains(byte);
    cell.len() <= MAX_NAME && cell.iter().all(in_name)
}
