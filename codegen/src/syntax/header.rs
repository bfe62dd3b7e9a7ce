//! Finds and reads the Leeway header.

use std::ops::Range;

use super::lines::lines;
use super::markdown;

pub const FIVE_WH: [&str; 6] = ["WHAT", "WHY", "WHO", "WHERE", "WHEN", "HOW"];

pub struct Header {
    /// The whole header, with its comment marks and its last newline.
    pub range: Range<usize>,
    /// The line that announces it.
    pub marker: Range<usize>,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub key: String,
    pub value: String,
    /// The key's line, less comment marks.
    pub span: Range<usize>,
}

impl Header {
    /// The first header outside `frontmatter` and code fences.
    pub fn parse(text: &str, frontmatter: &Range<usize>) -> Option<Self> {
        if !text.contains("LEEWAY") {
            return None;
        }
        let fences = markdown::fences(text, frontmatter);
        let is_example = |at: &usize| {
            let fence = fences.partition_point(|fence| fence.end <= *at);
            frontmatter.contains(at) || fences.get(fence).is_some_and(|fence| fence.contains(at))
        };
        let (at, line) =
            lines(text, 0..text.len()).find(|(at, line)| is_marker(line) && !is_example(at))?;
        let after_marker = (at + line.len() + 1).min(text.len());
        let (range, content) = match enclosing_comment(text, at, line) {
            Some((range, close)) => (range, after_marker..close.max(after_marker)),
            None => {
                let end = uncommented_end(text, after_marker);
                (at..end, after_marker..end)
            }
        };
        Some(Self { range, marker: at..at + line.len(), fields: fields(text, content) })
    }

    /// The field with this key, preferring one that has a value.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields
            .iter()
            .filter(|field| field.key == key)
            .min_by_key(|field| field.value.is_empty())
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.field(key).map(|field| field.value.as_str()).filter(|value| !value.is_empty())
    }
}

fn is_marker(line: &str) -> bool {
    let line = bare(line.trim_start().trim_start_matches("<!--").trim_start_matches("/*"));
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    line.starts_with("LEEWAY") && words.eq(["LEEWAY", "HEADER", "DO", "NOT", "REMOVE"])
}

/// The range of the comment that opens on the marker's line or just above, and where it closes.
fn enclosing_comment(text: &str, at: usize, marker: &str) -> Option<(Range<usize>, usize)> {
    let before = text[..at + marker.find("LEEWAY")?]
        .trim_end_matches(|c: char| c.is_whitespace() || c == '*');
    let (start, closer) = if let Some(outside) = before.strip_suffix("<!--") {
        (outside.len(), "-->")
    } else if text[before.len()..].starts_with('*') {
        (before.strip_suffix('/')?.len(), "*/")
    } else {
        return None;
    };
    // A glob such as `**/x` in a value does not close the comment: the mark must end its line.
    let (line_at, line) =
        lines(text, at..text.len()).find(|(_, line)| line.trim_end().ends_with(closer))?;
    let end = (line_at + line.len() + 1).min(text.len());
    Some((start..end, line_at + line.trim_end().len() - closer.len()))
}

/// Without comment marks, a header ends before a heading or a paragraph that is not a section.
fn uncommented_end(text: &str, start: usize) -> usize {
    let (mut end, mut after_gap) = (start, false);
    for (at, line) in lines(text, start..text.len()) {
        let is_section = split_field(bare(line)).is_some_and(|(key, value)| {
            value.is_empty()
                || ["REGION", "TAG", "LICENSE"].contains(&key)
                || FIVE_WH.contains(&key)
        });
        if line.trim().is_empty() {
            after_gap = true;
        } else if line.starts_with(['#', '`']) || (after_gap && !is_section) {
            break;
        } else {
            (end, after_gap) = ((at + line.len() + 1).min(text.len()), false);
        }
    }
    end
}

fn fields(text: &str, content: Range<usize>) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for (at, line) in lines(text, content) {
        let content = bare(line);
        let end = at + line.trim_end().len();
        let span = end - content.len().min(end - at)..end;
        match (split_field(content), fields.last_mut()) {
            (Some((key, value)), _) => {
                fields.push(Field { key: key.into(), value: value.into(), span })
            }
            (None, Some(field)) if field.value.is_empty() => field.value = content.into(),
            _ => {}
        }
    }
    fields
}

/// Splits `KEY: value` or `KEY = value`.
fn split_field(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once([':', '='])?;
    let key = key.trim_end();
    let in_key = |b: u8| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_';
    (!key.is_empty() && key.bytes().all(in_key)).then(|| (key, value.trim()))
}

/// A line without its margin and ` * ` prefix.
fn bare(line: &str) -> &str {
    line.trim().trim_start_matches('*').trim_start()
}
