//! Edits a JSON config in place, comments and layout included.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::entry::{Entry, Fields, Owner};
use super::error::Obstacle;
use super::fields;
use super::request::Message;

/// The text with the server in it, or without it.
pub fn set_server(
    text: &str,
    section: &str,
    entry: &Entry,
    fields: &Fields,
    wanted: bool,
    tell: &dyn Fn(Message),
) -> Result<String, Obstacle> {
    let name = &entry.name;
    let (root, mut now) = parse(text)?;
    let owner = match now[section].get(name) {
        Some(old) => entry.may_replace(old, fields, wanted, tell)?,
        None if !wanted => return Ok(text.into()),
        None => Owner::Skillbake,
    };
    let servers = object(&top(&root)?, section)?;
    if let Some(server) = servers.get(name)
        && (!wanted || owner == Owner::Stranger)
    {
        server.remove();
        now[section][name].take();
    }
    if !wanted {
        return Ok(root.to_string());
    }
    // Only our own keys are set, so that one that the user added, such as `env`, stays.
    let server = object(&servers, name)?;
    for key in fields::outdated(&now[section][name], fields) {
        if let Some(field) = server.get(key) {
            field.remove();
        }
    }
    if fields::loses_token(&now[section][name], fields)
        && let Some(headers) = server.object_value("headers")
        && let Some(token) = headers.get("Authorization")
    {
        token.remove();
    }
    for (key, value) in fields {
        let mut value = value.clone();
        // The user may have added a header.
        if let (Some(ours), Some(theirs)) = (value.as_object(), now[section][name][key].as_object())
        {
            value = theirs.clone().into_iter().chain(ours.clone()).collect();
        }
        if now[section][name][key] == value {
            continue;
        }
        let value = &value;
        match server.get(key) {
            Some(field) => field.set_value(input(value)),
            None => drop(server.append(key, input(value))),
        }
    }
    Ok(root.to_string())
}

/// The text with `wanted` as our only hook for the event, and everyone else's as they were.
pub fn set_hook(
    text: &str,
    event: &str,
    wanted: Option<&Value>,
    is_ours: &dyn Fn(&Value) -> bool,
) -> Result<String, Obstacle> {
    let (root, now) = parse(text)?;
    let groups = now["hooks"][event].as_array().map_or(&[][..], Vec::as_slice);
    let ours = Vec::from_iter(groups.iter().flat_map(handlers_of).filter(is_ours));
    // The user may have added a key, such as `timeout`.
    let has_all_of = |old: &Value, new: &Value| {
        new.as_object().into_iter().flatten().all(|(key, value)| old[key] == *value)
    };
    let new = wanted.map_or(Vec::new(), handlers_of);
    if ours.len() == new.len() && ours.iter().zip(&new).all(|(old, new)| has_all_of(old, new)) {
        return Ok(text.into());
    }
    let top = top(&root)?;
    let hooks = object(&top, "hooks")?;
    let list = hooks
        .array_value_or_create(event)
        .ok_or(Obstacle::Key { key: event.into(), expected: "an array" })?;
    for (node, group) in list.elements().into_iter().zip(groups) {
        let handlers = handlers_of(group);
        if !handlers.iter().any(is_ours) {
            continue;
        }
        match node.as_object().and_then(|group| group.array_value("hooks")) {
            // A group that we share with others stays.
            Some(shared) if !handlers.iter().all(is_ours) => {
                for (node, handler) in shared.elements().into_iter().zip(&handlers) {
                    if is_ours(handler) {
                        node.remove();
                    }
                }
            }
            _ => node.remove(),
        }
    }
    if let Some(group) = wanted {
        list.append(input(group));
    }
    // What was made to hold the hook goes with it, unless someone has put a comment there.
    let is_blank = |text: String| text.chars().all(|c| c.is_whitespace() || "[]{},".contains(c));
    if let Some(key) = hooks.get(event)
        && is_blank(list.to_string())
    {
        key.remove();
    }
    if let Some(key) = top.get("hooks")
        && is_blank(hooks.to_string())
    {
        key.remove();
    }
    Ok(root.to_string())
}

/// The hooks for an event. A file that cannot be parsed has none.
pub fn handlers(text: &str, event: &str) -> Vec<Value> {
    // Few files have comments, and this parser is the faster.
    let now: Value = serde_json::from_str(text)
        .unwrap_or_else(|_| parse(text).map(|(_, now)| now).unwrap_or_default());
    now["hooks"][event].as_array().into_iter().flatten().flat_map(handlers_of).collect()
}

fn handlers_of(group: &Value) -> Vec<Value> {
    group["hooks"].as_array().cloned().unwrap_or(vec![group.clone()])
}

/// The text with this key at its top level. A value that is there already stays.
pub fn set_default(text: &str, key: &str, value: &Value) -> Result<String, Obstacle> {
    let (root, now) = parse(text)?;
    if now.get(key).is_none() {
        top(&root)?.append(key, input(value));
    }
    Ok(root.to_string())
}

/// Takes comments and trailing commas, as the clients do. Anything looser is refused.
fn parse(text: &str) -> Result<(CstRootNode, Value), Obstacle> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options)
        .map_err(|error| Obstacle::Syntax { format: "JSON", cause: error.to_string() })?;
    let now = root.to_serde_value().unwrap_or_default();
    Ok((root, now))
}

fn top(root: &CstRootNode) -> Result<CstObject, Obstacle> {
    root.object_value_or_create().ok_or(Obstacle::NotAnObject)
}

fn object(parent: &CstObject, key: &str) -> Result<CstObject, Obstacle> {
    parent
        .object_value_or_create(key)
        .ok_or_else(|| Obstacle::Key { key: key.into(), expected: "an object" })
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(value) => CstInputValue::Number(value.to_string()),
        Value::String(value) => CstInputValue::String(value.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
