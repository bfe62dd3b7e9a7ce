//! Reads the text of one Markdown file: its frontmatter, its Leeway header and its outline.

pub mod markdown;
pub mod references;
pub mod yaml;

pub mod header;
pub mod repair;

pub mod frontmatter;

pub mod document;
pub mod grants;

use std::ops::Range;

/// Why an main file cannot be parsed.
#[derive(Debug)]
pub enum Failure {
    NotText,
    Syntax(Range<usize>, String),
    Limit(Range<usize>, &'static str),
}

/// Whether the text of an `index.md` declares a skill.
pub fn is_index_skill(text: &str) -> bool {
    frontmatter::Frontmatter::parse(text)
        .is_ok_and(|found| found.fields.contains_key("name") && found.fields.contains_key("phases"))
}

/// The lines of a range of the text, without their newlines, each with its offset.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |next, line| {
        let at = std::mem::replace(next, *next + line.len());
        Some((at, line.strip_suffix('\n').unwrap_or(line)))
    })
}
