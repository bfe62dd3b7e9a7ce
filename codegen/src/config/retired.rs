//! What a stored config may say and nothing heeds: one key, and the name of one rule.

use toml_edit::{DocumentMut, Item, TableLike};

pub const KEY: &str = "edition";
pub const RULE: &str = "lock-outdated";
/// The comment that `init` wrote above the key.
#[cfg(feature = "cli")]
const COMMENT: &str = "# Rules that a later edition brings are only notes until you raise this.\n";

/// A parser's message, without the key among those that it lists.
pub fn unlisted(message: &str) -> String {
    message.replace(&format!("one of `{KEY}`, "), "one of ")
}

/// The text of a valid config without them, if it has any. Its lines end in LF.
#[cfg(feature = "cli")]
pub fn removed_from(text: &str) -> Option<String> {
    let mut config: DocumentMut = text.parse().ok()?;
    let before = config.to_string();
    // The comments above the key are often those of the whole file, so they stay.
    let above = config.key(KEY).and_then(|key| key.leaf_decor().prefix()?.as_str());
    let above = above.unwrap_or_default().replace(COMMENT, "");
    remove(&mut config);
    if config.to_string() == before { None } else { Some(format!("{above}{config}")) }
}

pub fn remove(config: &mut DocumentMut) {
    config.remove(KEY);
    if let Some(rules) = config.get_mut("rules").and_then(Item::as_table_like_mut) {
        rules.remove(RULE);
    }
    let is_kept = |waiver: &dyn TableLike| waiver.get("rule").and_then(Item::as_str) != Some(RULE);
    match config.get_mut("waiver") {
        Some(Item::ArrayOfTables(waivers)) => waivers.retain(|waiver| is_kept(waiver)),
        Some(Item::Value(toml_edit::Value::Array(waivers))) => {
            waivers.retain(|waiver| waiver.as_inline_table().is_none_or(|table| is_kept(table)));
        }
        _ => {}
    }
}
