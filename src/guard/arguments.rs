//! Holds arguments to their declarations, and forgives the ways in which clients send them.

use serde_json::{Map, Value};
use skillbake_tables::names;
use skillbake_tables::schema::{Kind, Param};
use skillbake_tables::text::shorten;

use crate::reply::Refusal;

/// Reads a value that was sent as a string of JSON, and drops one that stands for "not given".
pub fn coerce(params: &[Param], given: &mut Map<String, Value>) {
    given.retain(|key, value| {
        let Some(param) = params.iter().find(|param| param.name == key) else {
            return !value.is_null();
        };
        let is_blank = value.as_str().is_some_and(|text| text.trim().is_empty());
        if let (Value::String(text), false) =
            (&*value, matches!(param.kind, Kind::Text | Kind::Choice(_)))
            && let Some(read) = serde_json::from_str(text)
                .ok()
                .filter(|read: &Value| read.is_null() || fits(param.kind, read))
        {
            *value = read;
        }
        !value.is_null() && (param.required || !is_blank)
    });
}

pub fn validate(params: &[Param], given: &Map<String, Value>) -> Result<(), Refusal> {
    let refuse = |message: String| {
        Err(Refusal::by_rule("arguments", format!("Invalid arguments: {message}.")))
    };
    if let Some(key) = given.keys().find(|key| params.iter().all(|param| param.name != *key)) {
        let known = params.iter().map(|param| param.name);
        let near =
            names::suggestion(key, known.clone()).map_or(String::new(), |near| format!("; {near}"));
        let stop = if near.is_empty() { "." } else { "" };
        return refuse(format!(
            "there is no argument `{}`{near}{stop} The arguments are `{}`",
            shorten(key, 80),
            known.collect::<Vec<_>>().join("`, `")
        ));
    }
    for Param { name, kind, required, description } in params {
        match given.get(*name) {
            None if *required => {
                return refuse(format!(
                    "`{name}` is required. Give it as {} ({description})",
                    expected(*kind)
                ));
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
