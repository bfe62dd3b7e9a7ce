//! Some clients send a call's `arguments` as a string of JSON. rmcp would refuse that, quoting the
//! string, before the guard or the audit log had seen the call.

use std::sync::LazyLock;

use memchr::memmem;
use serde_json::{Value, json};

use crate::call::guard::UNREAD;
use crate::call::{surrogates, values};

const KEY: &[u8] = br#""arguments""#;

static KEY_FINDER: LazyLock<memmem::Finder<'static>> = LazyLock::new(|| memmem::Finder::new(KEY));

/// The message or batch with each such string made an object, if it has any.
pub fn arguments(line: &[u8]) -> Option<Vec<u8>> {
    let is_before_string = |at: usize| {
        let value = line[at + KEY.len()..].trim_ascii_start().strip_prefix(b":");
        value.is_some_and(|value| value.trim_ascii_start().starts_with(b"\""))
    };
    if !KEY_FINDER.find_iter(line).any(is_before_string) || values::are_too_many(line) {
        return None;
    }
    let mut message: Value = serde_json::from_slice(line).ok()?;
    let requests = match &mut message {
        Value::Array(batch) => &mut batch[..],
        single => std::slice::from_mut(single),
    };
    // The limit is for all the strings of a batch together.
    let strings = requests.iter().filter_map(|it| it.pointer("/params/arguments")?.as_str());
    let are_too_many =
        strings.map(|it| values::count(it.as_bytes())).sum::<usize>() > values::MAX_VALUES;
    let mut has_changed = false;
    for request in requests {
        if let Some(given) = request.pointer_mut("/params/arguments")
            && let Value::String(text) = given
        {
            *given = if are_too_many { json!({UNREAD: text}) } else { as_object(text) };
            has_changed = true;
        }
    }
    if has_changed { Some(message.to_string().into_bytes()) } else { None }
}

fn as_object(text: &str) -> Value {
    match serde_json::from_slice(&surrogates::mend(text.as_bytes())) {
        Ok(object @ Value::Object(_)) => object,
        _ if text.trim().is_empty() => json!({}),
        _ => json!({UNREAD: text}),
    }
}
