//! Finds a file's YAML frontmatter, reads it, and says where each key stands.

use std::ops::Range;

use serde_json::{Map, Value};

use super::failure::Failure;
use super::lines::lines;
use super::repair::{self, Repair};
use super::yaml;
use crate::library::flag;

const MAX_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Frontmatter {
    /// The whole block, fences included. Empty if the file has none.
    pub range: Range<usize>,
    /// What stands between the fences.
    pub yaml: Range<usize>,
    pub fields: Map<String, Value>,
    /// See [`yaml::spellings`].
    pub spellings: Value,
    /// What had to be assumed to read it.
    pub repairs: Vec<Repair>,
}

impl Frontmatter {
    /// Reads the frontmatter that opens the text, behind blank lines and comments at most.
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let Some(mut found) = locate(text) else { return Ok(Self::default()) };
        let first_line = found.range.start..found.range.start + 3;
        if found.yaml.len() > MAX_BYTES {
            return Err(Failure::Limit(first_line, "it is larger than 64 KiB"));
        }
        let block = &text[found.yaml.clone()];
        let mut mended_text = None;
        let parsed = match yaml::parse(block) {
            Ok(value) if repair::is_sound(block, &value) => Ok(value),
            Err(yaml::Error::Limit(limit)) => Err(yaml::Error::Limit(limit)),
            unsound => {
                let repairs = repair::repair(text, found.yaml.clone());
                let repaired = repair::apply(text, found.yaml.clone(), &repairs);
                let mended = yaml::parse(&repaired);
                if mended.is_ok() {
                    mended_text = Some(repaired);
                }
                found.repairs.extend(repairs);
                mended.or_else(|error| {
                    if matches!(error, yaml::Error::Limit(_)) { Err(error) } else { unsound }
                })
            }
        };
        if let Ok(value) = &parsed {
            found.spellings = yaml::spellings(mended_text.as_deref().unwrap_or(block), value);
        }
        found.fields = match parsed {
            Ok(Value::Object(fields)) => fields,
            Ok(Value::Null) => Map::new(),
            // Prose between two rules is Markdown.
            Ok(_) => return Ok(Self::default()),
            Err(yaml::Error::Limit(limit)) => return Err(Failure::Limit(first_line, limit)),
            Err(yaml::Error::Syntax { offset, message }) => {
                return Err(
                    match lines(text, found.yaml.clone()).find(|(_, l)| l.starts_with("<<<<<<<")) {
                        Some((at, _)) => Failure::Syntax(
                            at..at + 7,
                            "it has an unresolved merge conflict".into(),
                        ),
                        None => {
                            let at = text.floor_char_boundary(
                                (found.yaml.start + offset).min(found.yaml.end - 1),
                            );
                            Failure::Syntax(at..at, message)
                        }
                    },
                );
            }
        };
        found.note_cut_description(text);
        Ok(found)
    }

    pub fn exists(&self) -> bool {
        !self.range.is_empty()
    }

    /// The values of a key at the top level and under `metadata`.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &Value> {
        let nested = self.fields.get("metadata").and_then(|metadata| metadata.get(key));
        self.fields.get(key).into_iter().chain(nested).filter(|value| !value.is_null())
    }

    /// A key that says yes or no, at the top level or else under `metadata`.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.values(key).find_map(flag::of)
    }

    /// A top-level scalar as its author wrote it: `1.10` stays `1.10`.
    pub fn top_text(&self, text: &str, key: &str) -> Option<String> {
        self.as_written(text, key, self.fields.get(key)?)
    }

    /// Like [`Self::top_text`], but also from under `metadata`.
    pub fn text(&self, text: &str, key: &str) -> Option<String> {
        self.values(key).find_map(|value| self.as_written(text, key, value))
    }

    /// The items of a key that holds a list or a string with commas.
    pub fn list(&self, key: &str) -> Vec<String> {
        let items = self.values(key).flat_map(|value| match value {
            Value::Array(items) => items.iter().filter_map(item_text).collect(),
            Value::String(items) => items.split([',', '，', '、']).map(str::to_owned).collect(),
            other => Vec::from_iter(item_text(other)),
        });
        items.map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
    }

    /// Where a key's value stands, from its first character to the end of that line. A key that
    /// cannot be found stands for the opening fence.
    pub fn value_span(&self, text: &str, key: &str) -> Range<usize> {
        let with_key = lines(text, self.yaml.clone()).filter_map(|(at, line)| {
            let (found, value) = repair::split_key(line.trim_start())?;
            let end = at + line.trim_end().len();
            let span = if value.is_empty() { at..end } else { end - value.len()..end };
            (found == key).then_some((line.len() - line.trim_start().len(), span))
        });
        let fence = self.range.start..(self.range.start + 3).min(self.range.end);
        with_key.min_by_key(|(indent, _)| *indent).map_or(fence, |(_, span)| span)
    }

    /// Where each item of a key's list stands.
    pub fn item_spans(&self, text: &str, key: &str, items: &[String]) -> Vec<Range<usize>> {
        if items.is_empty() {
            return Vec::new();
        }
        let value = self.value_span(text, key);
        let end = self.yaml.end.max(value.start);
        let in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        let find = |item: &str, from: usize| {
            let mut spans = text[from..end].match_indices(item).map(|(at, _)| from + at);
            let is_whole = |at: &usize| {
                !text[..*at].ends_with(in_name) && !text[at + item.len()..].starts_with(in_name)
            };
            spans.find(is_whole).map(|at| at..at + item.len())
        };
        let mut spans = Vec::new();
        // The items come in the order written, so each search starts where the last one ended.
        let mut from = value.start;
        for item in items {
            let found = find(item, from).or_else(|| find(item, value.start));
            from = found.as_ref().map_or(from, |span| span.end);
            spans.push(found.unwrap_or(value.clone()));
        }
        spans
    }

    fn as_written(&self, text: &str, key: &str, value: &Value) -> Option<String> {
        let written = match value {
            Value::String(string) => string.clone(),
            Value::Number(_) | Value::Bool(_) => {
                let raw = text[self.value_span(text, key)].split(" #").next().unwrap_or_default();
                if yaml::parse(raw).is_ok_and(|again| again == *value) {
                    raw.into()
                } else {
                    value.to_string()
                }
            }
            _ => return None,
        };
        Some(written.trim().to_owned()).filter(|written| !written.is_empty())
    }

    /// ` #` starts a comment, which is rarely what the author of `Post to #kitchen` meant.
    fn note_cut_description(&mut self, text: &str) {
        let span = self.value_span(text, "description");
        let written = &text[span.clone()];
        let Some(read) = self.fields.get("description").and_then(Value::as_str) else { return };
        let cut =
            written.strip_prefix(read).map(str::trim_start).filter(|cut| cut.starts_with('#'));
        if let Some(cut) = cut.filter(|cut| cut.len() > 1 && !cut.starts_with("# ")) {
            self.repairs.push(Repair {
                range: span.end - cut.len()..span.end,
                fault: "YAML reads the rest of this description as a comment, and drops it".into(),
                advice: "put the description in quotes, or write `# ` before a real comment",
                replacement: String::new(),
                certain: false,
            });
        }
    }
}

/// Where the text goes on after its frontmatter, if it has one that can be read.
pub fn end(text: &str) -> usize {
    Frontmatter::parse(text).map_or(0, |frontmatter| frontmatter.range.end)
}

/// A list item, which for a phase may be a mapping with a `name`.
fn item_text(item: &Value) -> Option<String> {
    match item {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        _ => Some(item["name"].as_str().map_or_else(|| item.to_string(), str::to_owned)),
    }
}

fn locate(text: &str) -> Option<Frontmatter> {
    let mut rest = text.trim_start_matches(is_blank);
    while let Some(after) = skip_comment(rest) {
        rest = after.trim_start_matches(is_blank);
    }
    let start = text.len() - rest.len();
    let mut all = lines(text, start..text.len());
    let is_fence =
        |line: &str| line.starts_with("---") && line.trim_end().bytes().all(|b| b == b'-');
    let (_, opening) = all.next().filter(|(_, line)| is_fence(line))?;
    let yaml_start = (start + opening.len() + 1).min(text.len());
    let is_entry = |line: &str| repair::split_key(line.trim_start()).is_some();

    // Without a closing fence the next `---` is a rule far down the body, behind a heading and prose.
    let (mut first_gap, mut in_prose, mut previous) = (None, false, opening);
    for (at, line) in all {
        if is_fence(line) || line.trim_end() == "..." {
            let range = start..(at + line.len() + 1).min(text.len());
            let sound = || yaml::parse(&text[yaml_start..at]).is_ok_and(|value| value.is_object());
            if !in_prose || (at - yaml_start <= MAX_BYTES && sound()) {
                return Some(Frontmatter { range, yaml: yaml_start..at, ..Frontmatter::default() });
            }
            break;
        }
        let is_heading = line.starts_with("# ") || line.starts_with("## ");
        if at > yaml_start
            && (is_heading
                || (previous.trim().is_empty()
                    && !line.starts_with([' ', '\t'])
                    && !line.is_empty()
                    && !is_entry(line)))
        {
            first_gap.get_or_insert(if previous.trim().is_empty() {
                at - previous.len() - 1
            } else {
                at
            });
        }
        let follows_heading =
            first_gap.is_some_and(|gap| text[gap..at].trim_start().starts_with('#'));
        in_prose |= follows_heading && line.starts_with(char::is_alphabetic) && !is_entry(line);
        previous = line;
    }
    let end = first_gap.unwrap_or(text.len()).max(yaml_start);
    if !is_entry(text[yaml_start..end].trim_start().lines().next()?) {
        return None;
    }
    let unclosed = Repair {
        range: end..end,
        fault: "the frontmatter has no closing `---`".into(),
        advice: "add `---` here",
        replacement: if text[..end].ends_with('\n') { "---\n" } else { "\n---\n" }.into(),
        certain: true,
    };
    Some(Frontmatter {
        spellings: Value::Null,
        range: start..end,
        yaml: yaml_start..end,
        fields: Map::new(),
        repairs: vec![unclosed],
    })
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

fn skip_comment(text: &str) -> Option<&str> {
    let after = |(open, close): (&str, &str)| Some(text.strip_prefix(open)?.split_once(close)?.1);
    [("<!--", "-->"), ("/*", "*/")].into_iter().find_map(after)
}
