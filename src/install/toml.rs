//! Edits Codex's TOML config in place, comments and layout included.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, value};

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
    let mut config: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        // Its own message would quote the line, and this file holds tokens.
        let before = text.bytes().take(error.span().unwrap_or_default().start);
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        let cause = format!("{}, on line {line}", error.message().trim());
        Obstacle::Syntax { format: "TOML", cause }
    })?;
    let before = config.to_string();
    let old = config.get(section).and_then(|servers| servers.get(&entry.name)).map(plain);
    let owner = match &old {
        Some(old) => entry.may_replace(old, fields, wanted, tell)?,
        None if !wanted => return Ok(text.into()),
        None => Owner::Skillbake,
    };
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let table = config.entry(section).or_insert(Item::Table(implicit));
    let empty = if table.is_inline_table() {
        value(toml_edit::InlineTable::new())
    } else {
        toml_edit::table()
    };
    let servers = table
        .as_table_like_mut()
        .ok_or(Obstacle::Key { key: section.into(), expected: "a table" })?;
    if wanted {
        if owner == Owner::Stranger {
            servers.remove(&entry.name);
        }
        let server = servers.entry(&entry.name).or_insert(empty);
        let old = plain(server);
        if let Some(server) = server.as_table_like_mut() {
            for key in fields::outdated(&old, fields) {
                server.remove(key);
            }
        }
        for (key, new) in fields.iter().filter(|(key, new)| old[key] != **new) {
            set(&mut server[key], new);
        }
    } else if let Some(Item::Table(removed)) = servers.remove(&entry.name) {
        // The comments above a table belong to it, but they are the user's.
        let comments = removed
            .decor()
            .prefix()
            .and_then(|prefix| prefix.as_str())
            .filter(|prefix| prefix.contains('#'));
        config.set_trailing(format!(
            "{}{}",
            comments.unwrap_or_default(),
            config.trailing().as_str().unwrap_or_default()
        ));
    }
    Ok(match config.to_string() {
        same if same == before => text.into(),
        new if text.contains("\r\n") => new.replace("\r\n", "\n").replace('\n', "\r\n"),
        new => new,
    })
}

/// A table keeps the keys that the user has added to it.
fn set(item: &mut Item, new: &Value) {
    match new {
        Value::Object(fields) => {
            if !item.is_table_like() {
                *item = value(toml_edit::InlineTable::new());
            }
            for (key, new) in fields {
                set(&mut item[key], new);
            }
        }
        Value::Array(words) => {
            *item = value(Array::from_iter(words.iter().filter_map(Value::as_str)))
        }
        Value::Number(number) => *item = value(number.as_i64().unwrap_or_default()),
        _ => *item = value(new.as_str().unwrap_or_default()),
    }
}

/// An entry's tables, whole numbers, strings and lists of strings, as JSON.
fn plain(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key, plain(item))).collect();
    }
    match (item.as_array(), item.as_integer()) {
        (Some(words), _) => words.iter().filter_map(|word| word.as_str()).collect(),
        (_, Some(number)) => number.into(),
        _ => item.as_str().into(),
    }
}
