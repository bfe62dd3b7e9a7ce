//! Mends frontmatter whose meaning is plain though its YAML is broken, one entry at a time, so
//! that what was right stays as it was written.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;
use skillbake_text::quoted;

use super::lines::lines;
use super::yaml;

/// Keys whose brackets mean a list. Elsewhere, as in `argument-hint: [a] [b]`, they are text.
const LIST_KEYS: [&str; 5] = ["tags", "depends-on", "phases", "allowed-tools", "skills"];
/// Keys that start an entry even when they are indented by mistake.
const TOP_KEYS: [&str; 7] =
    ["name", "description", "license", "version", "tags", "metadata", "depends-on"];

/// One thing that was wrong, and the text that is read in its place.
pub struct Repair {
    pub range: Range<usize>,
    pub fault: String,
    pub advice: &'static str,
    pub replacement: String,
    /// Whether the author can only have meant this, so that `fix` may write it.
    pub certain: bool,
}

/// Whether YAML that parses also says what it looks like. `description: [TODO: write]` does not.
pub fn is_sound(yaml: &str, value: &Value) -> bool {
    let is_text = |value: &Value| !value.is_array() && !value.is_object();
    // A colon that is not YAML's leaves the whole line in the key. In quotes, it is meant.
    let keys_are_keys = |fields: &serde_json::Map<_, _>| {
        !fields.keys().any(|key: &String| {
            key.contains([':', '：'])
                && TOP_KEYS.iter().any(|top| key.starts_with(top))
                && yaml.lines().any(|line| line.trim_start().starts_with(key))
        })
    };
    value.is_null()
        || (value.as_object().is_some_and(keys_are_keys) && is_text(&value["description"]))
}

/// The repairs, in order, that the YAML in `range` needs and that can be made.
pub fn repair(text: &str, range: Range<usize>) -> Vec<Repair> {
    let block = &text[range.clone()];
    let mut repairs = Vec::new();
    let mut seen: HashMap<&str, Range<usize>> = HashMap::new();
    let margin = block.lines().find(|line| is_content(line)).map_or(0, indent);
    for entry in entries(text, range) {
        let written = &text[entry.clone()];
        let Some((key, _)) = split_key(written.trim_start().lines().next().unwrap_or_default())
        else {
            continue;
        };
        if let Some(earlier) = seen.insert(key, entry.clone()) {
            let same = text[earlier.clone()].trim() == written.trim();
            repairs.retain(|repair: &Repair| repair.range != earlier);
            repairs.push(Repair {
                range: earlier.start..earlier.end + 1,
                fault: format!("`{key}` is given twice, and the last is used"),
                advice: "remove one of them",
                replacement: String::new(),
                certain: same,
            });
        }
        let uses_alias = written.split('*').skip(1).any(|after| {
            let name = after.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            !name.is_empty() && block.contains(&format!(" &{name}"))
        });
        if uses_alias || (indent(written) == margin && is_valid(written)) {
            continue;
        }
        if let Some((mended, fault, advice)) = mend(written, 0) {
            let replacement = indented(&mended, margin);
            let fault = format!("`{key}` is not valid YAML: {fault}");
            repairs.push(Repair { range: entry, fault, advice, replacement, certain: true });
        }
    }
    repairs.sort_by_key(|repair| repair.range.start);
    repairs
}

/// The text of `range` with the repairs made.
pub fn apply(text: &str, range: Range<usize>, repairs: &[Repair]) -> String {
    let mut mended = String::new();
    let mut done = range.start;
    for repair in repairs {
        mended.extend([&text[done..repair.range.start], &repair.replacement]);
        done = repair.range.end;
    }
    mended + &text[done..range.end]
}

/// Splits `key: value`, also where the space is missing or the colon is full-width.
pub fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once([':', '：'])?;
    // In `"name:short": x`, that colon is inside the key.
    if key.starts_with(['"', '\'']) && !key[1..].contains(['"', '\'']) {
        return None;
    }
    let key = key.trim_end().trim_matches(['"', '\'']);
    let in_key = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '/');
    let is_key =
        key.starts_with(|c: char| c != '-') && key.chars().all(in_key) && !value.starts_with("//");
    is_key.then(|| (key, value.trim()))
}

/// The range of each entry: its key's line and those that continue it, less the last newline.
fn entries(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut entries: Vec<Range<usize>> = Vec::new();
    let (mut margin, mut holds_scalar) = (None, false);
    for (at, line) in lines(text, range).filter(|(_, line)| !line.trim().is_empty()) {
        if line.starts_with('#') || (margin.is_none() && !is_content(line)) {
            continue;
        }
        let margin = *margin.get_or_insert(indent(line));
        let key = split_key(line.trim_start());
        let starts = |(key, _): &(&str, &str)| {
            indent(line) <= margin || (holds_scalar && TOP_KEYS.contains(key))
        };
        match (key.filter(starts), entries.last_mut()) {
            (None, Some(entry)) => entry.end = at + line.len(),
            (key, _) => {
                holds_scalar = key.is_some_and(|(_, value)| {
                    !value.is_empty() && !value.starts_with(['|', '>', '{'])
                });
                entries.push(at..at + line.len());
            }
        }
    }
    entries
}

/// An entry as valid YAML with no margin, what was wrong with it, and the advice.
fn mend(entry: &str, depth: usize) -> Option<(String, &'static str, &'static str)> {
    if depth > 8
        || entry.lines().any(|line| line.starts_with("<<<<<<<") || line.starts_with("======="))
    {
        return None;
    }
    let (first, rest) = entry.split_once('\n').unwrap_or((entry, ""));
    let (key, value) = split_key(first.trim_start())?;
    let spaced = |line: &str| " ".repeat(indent(line)) + line.trim_start();
    let below = rest.lines().map(spaced).collect::<Vec<_>>().join("\n");
    let valid = |entry: String| Some(entry.trim_end().to_owned()).filter(|entry| is_valid(entry));

    if let Some(entry) = valid(format!("{}\n{below}", format!("{key}: {value}").trim_end())) {
        return Some((
            entry,
            "its spacing is off",
            "indent with spaces, and write `key: value` with a plain colon and space",
        ));
    }
    let advice = "put the value in quotes";
    if value.is_empty() && key != "description" {
        let child = |range: Range<usize>| {
            let child = &below[range];
            if is_valid(child) {
                Some(dedented(child))
            } else {
                mend(child, depth + 1).map(|mended| mended.0)
            }
        };
        let children: Option<Vec<String>> = if below.trim_start().starts_with("- ") {
            below.lines().filter(|line| is_content(line)).map(mend_item).collect()
        } else {
            entries(&below, 0..below.len()).into_iter().map(child).collect()
        };
        let entry = valid(format!("{key}:\n{}", indented(&children?.join("\n"), 2)))?;
        return Some((entry, "a value below it needs quotes or other indentation", advice));
    }
    let is_block = value.starts_with(['|', '>']) && value.len() <= 2;
    let parts = [if is_block { "" } else { value }].into_iter().chain(rest.lines()).map(str::trim);
    let joined = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    if LIST_KEYS.contains(&key)
        && let Some(items) = joined.strip_prefix('[')
    {
        let items =
            items.trim_end_matches(']').split(',').map(str::trim).filter(|item| !item.is_empty());
        let items: Vec<_> = items.map(|item| quoted(&unquoted(item))).collect();
        let entry = valid(format!("{key}: [{}]", items.join(", ")))?;
        return Some((
            entry,
            "its list is malformed",
            "close the list, and put its items in quotes",
        ));
    }
    // An open bracket could be text or a list cut short, and a name does not span lines.
    let unclosed = [('[', ']'), ('{', '}')]
        .iter()
        .any(|(open, close)| joined.starts_with(*open) && !joined.contains(*close));
    if unclosed || (key == "name" && !rest.trim().is_empty()) {
        return None;
    }
    let fault = match () {
        () if joined.starts_with(['"', '\'']) => "its quotes or backslashes do not pair up",
        () if joined.contains(": ") || joined.ends_with(':') => "it has a colon outside quotes",
        () if rest.is_empty() => "it starts with or holds a character that YAML reserves",
        () => "its further lines are not indented as YAML needs",
    };
    Some((valid(format!("{key}: {}", quoted(&unquoted(&joined))))?, fault, advice))
}

fn mend_item(line: &str) -> Option<String> {
    let item = line.trim().strip_prefix("- ")?.trim();
    let is_scalar = yaml::parse(item).is_ok_and(|value| !value.is_object() && !value.is_null());
    Some(format!("- {}", if is_scalar { item.to_owned() } else { quoted(&unquoted(item)) }))
}

/// The text inside the quotes that were meant to enclose it.
fn unquoted(value: &str) -> String {
    for (open, close) in [('"', '"'), ('\'', '\''), ('“', '”')] {
        let Some(rest) = value.strip_prefix(open) else { continue };
        // `"Tea" or "coffee"` starts and ends with quotes that enclose only parts of it.
        let first_closes = rest.split_once(close).is_some_and(|(before, after)| {
            !before.ends_with([' ', '(', '\\']) && after.starts_with([' ', ',']) && open != '\''
        });
        match rest.strip_suffix(close) {
            Some(inner) if !first_closes => return inner.replace("\\\"", "\""),
            None if !rest.contains(close) => return rest.into(),
            _ => {}
        }
    }
    value.into()
}

fn is_valid(entry: &str) -> bool {
    let mut margins = entry.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    let first_is_spaces = margins.next().is_some_and(|margin| margin.bytes().all(|b| b == b' '));
    first_is_spaces
        && yaml::parse(entry).is_ok_and(|value| value.is_object() && is_sound(entry, &value))
}

fn is_content(line: &str) -> bool {
    line.trim_start().starts_with(|c| c != '#')
}

/// The width of a line's margin, a tab counting as two.
fn indent(line: &str) -> usize {
    let margin = line.chars().take_while(|c| c.is_whitespace() && *c != '\n');
    margin.map(|c| if c == '\t' { 2 } else { 1 }).sum()
}

fn indented(text: &str, width: usize) -> String {
    text.lines().map(|line| " ".repeat(width) + line).collect::<Vec<_>>().join("\n")
}

fn dedented(text: &str) -> String {
    let margin = " ".repeat(indent(text));
    text.lines()
        .map(|line| line.strip_prefix(&margin).unwrap_or(line))
        .collect::<Vec<_>>()
        .join("\n")
}
