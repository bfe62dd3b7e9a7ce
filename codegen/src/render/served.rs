//! A `SKILL.md` as the Skills extension needs it: valid, and in YAML that every host reads alike.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};
use skillbake_text::{quoted, shorten};

use crate::parse::entry::Entry;

pub struct Served<'s> {
    pub text: Cow<'s, str>,
    pub frontmatter: Map<String, Value>,
    /// Where the frontmatter stood in the file, and how long the one in front is.
    replaced: Option<(Range<usize>, usize)>,
}

impl<'s> Served<'s> {
    pub fn of(skill: &'s Entry) -> Self {
        let (text, written) = (skill.text(), &skill.document.frontmatter);
        let mut fields = written.fields.clone();
        let description = fields.get("description").and_then(Value::as_str);
        if description
            .is_none_or(|text| text.trim() != skill.description || text.chars().count() > 1024)
            || skill.description.is_empty()
        {
            let description =
                if skill.description.is_empty() { &skill.title } else { &skill.description };
            fields.shift_insert(0, "description".into(), shorten(description, 1024).into());
        }
        if fields.get("name").is_none_or(|name| *name != *skill.name) {
            fields.shift_insert(0, "name".into(), skill.name.as_str().into());
        }
        if let Some(Value::String(text)) = fields.get_mut("compatibility") {
            *text = shorten(text, 500).into();
        }
        let is_fenced =
            text.starts_with("---\n") && &text[written.yaml.end..written.range.end] == "---\n";
        if fields == written.fields
            && is_fenced
            && written.repairs.is_empty()
            && is_portable(&text[written.yaml.clone()])
        {
            return Self { text: text.into(), frontmatter: fields, replaced: None };
        }
        let lines: String = fields
            .iter()
            .map(|(key, value)| {
                format!("{}: {}\n", yaml_key(key), flow_as(value, &written.spellings[key]))
            })
            .collect();
        let head = format!("---\n{lines}---\n");
        let text = [&head, &text[..written.range.start], &text[written.range.end..]].concat();
        Self {
            text: text.into(),
            frontmatter: fields,
            replaced: Some((written.range.clone(), head.len())),
        }
    }

    /// Where some words of the file's frontmatter next stand in the served one.
    pub fn find_in_frontmatter(&self, words: &str, from: usize) -> Option<Range<usize>> {
        let head = self.text.get(from..crate::syntax::frontmatter::end(&self.text))?;
        let start = from + head.find(words)?;
        Some(start..start + words.len())
    }

    /// Where a range of the file, outside its frontmatter, lies in the served text.
    pub fn locate(&self, range: &Range<usize>) -> Range<usize> {
        let Some((removed, head)) = &self.replaced else { return range.clone() };
        let start = head + range.start - if range.start >= removed.end { removed.len() } else { 0 };
        start..start + range.len()
    }
}

/// Whether the YAML keeps to the plain forms on which all parsers agree. The TypeScript client
/// refuses anchors, tags and quotes that span lines, and parsers differ on numbers like `010`.
fn is_portable(yaml: &str) -> bool {
    let mut block_margin = None;
    yaml.lines().filter(|line| !line.is_empty()).all(|line| {
        let content = line.trim_start_matches(' ');
        let margin = line.len() - content.len();
        if line
            .contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}'))
        {
            return false;
        }
        if block_margin.take_if(|outer| margin <= *outer).is_none() && block_margin.is_some() {
            return !content.is_empty();
        }
        let item = content.strip_prefix("- ");
        let entry = item
            .unwrap_or(content)
            .split_once(':')
            .filter(|(key, rest)| is_plain_key(key) && (rest.is_empty() || rest.starts_with(' ')));
        match entry.map(|(_, value)| value).or(item).map(str::trim) {
            Some("|" | "|-" | ">" | ">-") => {
                block_margin = Some(margin + item.map_or(0, |_| 2));
                true
            }
            Some(value) => is_portable_value(value),
            None => content.is_empty() || content.starts_with('#'),
        }
    })
}

fn is_portable_value(value: &str) -> bool {
    let is_plain = |text: &str| {
        let is_number = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        let is_simple_number = text.len() < 15
            && text.bytes().all(|b| b.is_ascii_digit() || b == b'.')
            && (!text.starts_with('0') || text.starts_with("0.") || text == "0");
        !text.starts_with(['&', '*', '!', '|', '>', '{', '[', '"', '\'', '?', '%', '@', '`'])
            && (!is_number || is_simple_number)
    };
    let is_scalar = |text: &str| {
        let single = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        is_plain(text)
            || single.is_some_and(|inner| !inner.replace("''", "").contains('\''))
            || serde_json::from_str::<String>(text).is_ok()
    };
    match value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(items) => {
            !items.contains([':', '#']) && items.split(',').map(str::trim).all(is_scalar)
        }
        None => is_scalar(value),
    }
}

fn is_plain_key(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_./".contains(&b))
        && !["true", "false", "null"].contains(&&*key.to_lowercase())
}

fn yaml_key(key: &str) -> String {
    if is_plain_key(key) { key.into() } else { flow(&key.into()) }
}

/// A value on one line, in the part of YAML that is also JSON.
pub fn flow(value: &Value) -> String {
    flow_as(value, &Value::Null)
}

/// A fraction keeps its spelling, if all parsers read that alike.
fn flow_as(value: &Value, spelled: &Value) -> String {
    match value {
        Value::Number(_) => match spelled.as_str() {
            Some(written)
                if is_portable_value(written)
                    && !written.ends_with('.')
                    && !written.starts_with('.') =>
            {
                written.into()
            }
            _ => value.to_string(),
        },
        Value::Array(items) => {
            let items = items.iter().enumerate().map(|(at, item)| flow_as(item, &spelled[at]));
            format!("[{}]", items.collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let entries: Vec<_> = fields
                .iter()
                .map(|(key, value)| {
                    format!("{}: {}", flow(&key.as_str().into()), flow_as(value, &spelled[key]))
                })
                .collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::String(text) => {
            let is_unprintable = |c: char| {
                c.is_control()
                    || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
            };
            quoted(text)
                .chars()
                .map(|c| if is_unprintable(c) { format!("\\u{:04x}", c as u32) } else { c.into() })
                .collect()
        }
        other => other.to_string(),
    }
}
