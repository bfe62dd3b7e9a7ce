//! Edits Codex's TOML config in place, comments and layout included.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::entry::Owner;
use super::{Entry, Message, Obstacle};

const SECTION: &str = "mcp_servers";

/// The text with the server in it, or without it.
pub fn set_server(
    text: &str,
    entry: &Entry,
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
    let owner = match config.get(SECTION).and_then(|servers| servers.get(&entry.name)) {
        Some(old) => {
            let args = old
                .get("args")
                .and_then(Item::as_array)
                .into_iter()
                .flatten()
                .filter_map(|arg| arg.as_str());
            entry.may_replace(
                &Vec::from_iter(old.get("command").and_then(Item::as_str).into_iter().chain(args)),
                tell,
            )?
        }
        None if !wanted => return Ok(text.into()),
        None => Owner::Skillbake,
    };
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let section = config.entry(SECTION).or_insert(Item::Table(implicit));
    let empty = if section.is_inline_table() {
        value(toml_edit::InlineTable::new())
    } else {
        toml_edit::table()
    };
    let servers = section
        .as_table_like_mut()
        .ok_or(Obstacle::Key { key: SECTION.into(), expected: "a table" })?;
    if wanted {
        if owner == Owner::Stranger {
            servers.remove(&entry.name);
        }
        let server = servers.entry(&entry.name).or_insert(empty);
        if server.get("command").and_then(Item::as_str) != Some(&entry.command) {
            server["command"] = value(&entry.command);
        }
        let args = server.get("args").and_then(Item::as_array);
        if args.is_none_or(|args| {
            !args.iter().map(|arg| arg.as_str()).eq(entry.args.iter().map(|arg| Some(arg.as_str())))
        }) {
            server["args"] = value(Array::from_iter(&entry.args));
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
