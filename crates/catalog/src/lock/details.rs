//! Says from what to what a value of the config has changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::Value;
use skillbake_text::{one_line, some_of};

const MAX_DETAILS: usize = 4;
/// A longer value is not cut but left out, since a mask would not know a part of a secret.
const MAX_VALUE: usize = 120;

/// The changes between two values, on one line. What is not set is null.
pub(super) fn between(old: &Value, new: &Value) -> String {
    let mut details = Vec::new();
    compare("", old, new, &mut details);
    let more = details.len().saturating_sub(MAX_DETAILS);
    details.truncate(MAX_DETAILS);
    if more > 0 {
        details.push(format!("and {more} more"));
    }
    details.join("; ")
}

/// The setting `layer` is a profile for each lower layer, which a source is too.
pub(super) fn of_layers(old: &Value, new: &Value) -> String {
    format!("the profiles of the layers and sources {}", from_to(old, new))
}

fn compare(path: &str, old: &Value, new: &Value, details: &mut Vec<String>) {
    if old == new {
        return;
    }
    let subject = if path.is_empty() { String::new() } else { format!("`{path}` ") };
    if let (Some(old), Some(new)) = (by_name(old), by_name(new)) {
        for key in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            let inner = if path.is_empty() { (*key).to_owned() } else { format!("{path}.{key}") };
            match [&old, &new].map(|side| side.get(key).copied().unwrap_or(&Value::Null)) {
                [Value::Null, Value::Object(_)] => details.push(format!("`{inner}` is new")),
                [Value::Object(_), Value::Null] => details.push(format!("`{inner}` is gone")),
                [old, new] => compare(&inner, old, new, details),
            }
        }
        return;
    }
    let before = details.len();
    if let (Some(old), Some(new)) = (items(old), items(new)) {
        for (verb, ours, theirs) in [("gains", new, old), ("loses", old, new)] {
            let theirs: HashSet<_> = theirs.iter().collect();
            let only_ours = ours.iter().filter(|item| !theirs.contains(item));
            let only_ours = Vec::from_iter(only_ours.map(shown));
            if !only_ours.is_empty() {
                details.push(format!("{subject}{verb} {}", some_of(&only_ours, MAX_DETAILS)));
            }
        }
    }
    if details.len() == before {
        details.push(format!("{subject}{}", from_to(old, new)));
    }
}

/// The parts of a table, or of a list of tables that have a name each.
fn by_name(value: &Value) -> Option<BTreeMap<&str, &Value>> {
    match value {
        Value::Null => Some(BTreeMap::new()),
        Value::Object(table) => Some(table.iter().map(|(key, it)| (key.as_str(), it)).collect()),
        Value::Array(list) => {
            let named = list.iter().filter_map(|item| Some((item["name"].as_str()?, item)));
            let named = BTreeMap::from_iter(named);
            (!list.is_empty() && named.len() == list.len()).then_some(named)
        }
        _ => None,
    }
}

fn items(value: &Value) -> Option<&[Value]> {
    if value.is_null() { Some(&[]) } else { value.as_array().map(Vec::as_slice) }
}

fn from_to(old: &Value, new: &Value) -> String {
    format!("went from {} to {}", shown(old), shown(new))
}

fn shown(value: &Value) -> String {
    let text = plain(value);
    match value {
        Value::Null => "nothing".into(),
        _ if text.len() <= MAX_VALUE => format!("`{text}`"),
        Value::Array(list) => format!("a list of {}", list.len()),
        Value::Object(_) => "a long table".into(),
        _ => format!("a text of {} characters", text.chars().count()),
    }
}

/// With no escapes, which would hide a secret from a mask.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => one_line(text),
        Value::Array(list) => format!("[{}]", Vec::from_iter(list.iter().map(plain)).join(", ")),
        Value::Object(table) => {
            let pairs = table.iter().map(|(key, value)| format!("{key} = {}", plain(value)));
            format!("{{{}}}", Vec::from_iter(pairs).join(", "))
        }
        _ => value.to_string(),
    }
}
