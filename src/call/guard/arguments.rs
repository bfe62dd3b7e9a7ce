//! Holds arguments to their declarations, and forgives the ways in which clients send them.

use serde_json::{Map, Value};
use skillbake_catalog::names;
use skillbake_catalog::schema::{Kind, Param};
use skillbake_text::{prefix, shorten};

use crate::call::reply::Refusal;
use crate::call::values;

/// The key under which arguments that are no object are scanned and recorded.
pub const UNREAD: &str = "arguments";

/// Reads a value that was sent as a string of JSON, and drops one that stands for "not given".
pub fn coerce(params: &[Param], given: &mut Map<String, Value>) {
    given.retain(|key, value| {
        let Some(param) = params.iter().find(|param| param.name == key) else {
            return !value.is_null();
        };
        let is_blank = value.as_str().is_some_and(|text| text.trim().is_empty());
        if let (Value::String(text), false) =
            (&*value, matches!(param.kind, Kind::Text | Kind::Choice(_)))
            && !values::are_too_many(text.as_bytes())
            && let Some(read) = serde_json::from_str(text)
                .ok()
                .filter(|read: &Value| read.is_null() || fits(param.kind, read))
        {
            *value = read;
        }
        // Some models fill in every argument, with 0 for a number that they do not mean to give.
        let is_zero = matches!(param.kind, Kind::Integer(1.., _)) && value.as_f64() == Some(0.0);
        !value.is_null() && (param.required || !(is_blank || is_zero))
    });
}

pub fn validate(params: &[Param], given: &Map<String, Value>) -> Result<(), Refusal> {
    let refuse = |message: String| {
        Err(Refusal::by_rule("arguments", format!("Invalid arguments: {message}.")))
    };
    let is_left_unread =
        |value: &Value| value.as_str().is_some_and(|text| values::are_too_many(text.as_bytes()));
    // Clients add arguments of their own, so an unknown one is refused only if it may be a slip.
    for key in given.keys().filter(|key| params.iter().all(|param| param.name != *key)) {
        let known = || Vec::from_iter(params.iter().map(|param| param.name)).join("`, `");
        if key == UNREAD && is_left_unread(&given[key]) {
            return refuse(values::TOO_MANY.into());
        }
        if key == UNREAD {
            return refuse(format!("they must be a JSON object, with the keys `{}`", known()));
        }
        if let Some(meant) = params.iter().find(|param| is_slip(key, param.name, given)) {
            return refuse(format!(
                "there is no argument `{}`; did you mean `{}`? The arguments are `{}`",
                shorten(key, 80),
                meant.name,
                known()
            ));
        }
    }
    for Param { name, kind, required, description } in params {
        // There are few, and a hash would cost more than looking at each.
        match given.iter().find(|(key, _)| key == name).map(|(_, value)| value) {
            None if *required => {
                return refuse(format!(
                    "`{name}` is required. Give it as {} ({description})",
                    expected(*kind)
                ));
            }
            Some(value) if !fits(*kind, value) && is_left_unread(value) => {
                return refuse(values::TOO_MANY.into());
            }
            Some(value) if !fits(*kind, value) => {
                return refuse(format!("`{name}` must be {} ({description})", expected(*kind)));
            }
            Some(Value::String(text)) if text.trim().is_empty() => {
                return refuse(format!("`{name}` is empty. Give it a value ({description})"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether a key is a misspelling of a name, or a longer form of one that is missing, as
/// `file_path` is of `path`.
fn is_slip(key: &str, name: &str, given: &Map<String, Value>) -> bool {
    let plain = |text: &str| prefix(text, 80).to_lowercase().replace(['_', '-', ' '], "");
    let (key, plain_name) = (plain(key), plain(name));
    let allowed = if plain_name.len() > 5 { 2 } else { 1 };
    names::distance(&key, &plain_name) <= allowed
        || (key.ends_with(&plain_name) && !given.contains_key(name))
}

fn fits(kind: Kind, value: &Value) -> bool {
    match kind {
        Kind::Text => value.is_string(),
        Kind::Choice(choices) => value.as_str().is_some_and(|text| choices.contains(&text)),
        Kind::Integer(min, max) => value.as_f64().is_some_and(|number| {
            number.fract() == 0.0 && (min.into()..=max.into()).contains(&number)
        }),
        Kind::Number => value.as_f64().is_some_and(|number| number >= 0.0),
        Kind::Boolean => value.is_boolean(),
        Kind::List => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
        Kind::Object => value.is_object(),
    }
}

fn expected(kind: Kind) -> String {
    match kind {
        Kind::Text => "a string".into(),
        Kind::Choice(choices) => format!("one of `{}`", choices.join("`, `")),
        Kind::Integer(min, u32::MAX) => format!("a whole number, {min} or more"),
        Kind::Integer(min, max) => format!("a whole number from {min} to {max}"),
        Kind::Number => "a number, 0 or more".into(),
        Kind::Boolean => "true or false".into(),
        Kind::List => "an array of strings".into(),
        Kind::Object => "a JSON object, such as {\"language\": \"Rust\"}".into(),
    }
}
