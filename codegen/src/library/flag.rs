//! A yes or a no, however it is written.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// What to write in place of a value that is neither.
pub const EXPECTED: &str = "`true` or `false`";

/// YAML 1.1 made booleans of all these words, and `metadata` may hold only strings.
pub fn of_text(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

pub fn of(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(flag) => Some(*flag),
        Value::String(text) => of_text(text),
        Value::Number(number) => of_text(&number.to_string()),
        _ => None,
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    match of(&value) {
        None if !value.is_null() => Err(serde::de::Error::custom(format!("expected {EXPECTED}"))),
        flag => Ok(flag),
    }
}
