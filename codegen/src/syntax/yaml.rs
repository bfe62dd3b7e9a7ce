//! Reads YAML as JSON values, within limits that aliases cannot get around.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 64;
/// What a document may grow to through its aliases, in bytes of text plus one a value.
const MAX_EXPANDED: usize = 256 << 10;

const TOO_DEEP: &str = "it is nested deeper than 64 levels";
const TOO_WIDE: &str = "its aliases expand to more than 256 KiB";

#[derive(Debug)]
pub enum Error {
    Syntax { offset: usize, message: String },
    Limit(&'static str),
}

pub fn parse(text: &str) -> Result<Value, Error> {
    // The scanner's time grows with the square of the open brackets, before any visitor runs.
    let step = |open: &mut usize, byte| {
        *open = match byte {
            b'[' | b'{' => *open + 1,
            b']' | b'}' => open.saturating_sub(1),
            _ => *open,
        };
        Some(*open)
    };
    if text.bytes().scan(0, step).any(|open| open > 16 * MAX_DEPTH) {
        return Err(Error::Limit(TOO_DEEP));
    }
    let node = Node { depth: 0, spent: &Cell::new(0) };
    node.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
        let message = error.to_string();
        if message.contains(TOO_DEEP) {
            return Error::Limit(TOO_DEEP);
        }
        if message.contains(TOO_WIDE) || message.contains("repetition limit") {
            return Error::Limit(TOO_WIDE);
        }
        // Its line numbers count from the frontmatter, not from the file.
        let message = message.split(" at line ").next().unwrap_or_default().to_owned();
        Error::Syntax { offset: error.location().map_or(0, |at| at.index()), message }
    })
}

/// The value that [`parse`] gave for a text, with each fraction as the string that was written,
/// since `1.10` is not `1.1` to a reader. It is null if there is no fraction.
pub fn spellings(text: &str, value: &Value) -> Value {
    if !has_fraction(value) {
        return Value::Null;
    }
    Spelling(value).deserialize(serde_yaml::Deserializer::from_str(text)).unwrap_or_default()
}

fn has_fraction(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_fraction),
        Value::Object(fields) => fields.values().any(has_fraction),
        other => other.is_f64(),
    }
}

/// Reads a value again whose shape is known.
struct Spelling<'v>(&'v Value);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Array(_) | Value::Object(_) => deserializer.deserialize_any(self),
            number if number.is_f64() => String::deserialize(deserializer).map(Value::from),
            _ => IgnoredAny::deserialize(deserializer).map(|_| Value::Null),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what it was before")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let known = self.0.as_array().into_iter().flatten();
        known.map(|item| Ok(items.next_element_seed(Spelling(item))?.unwrap_or_default())).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut spelled = Map::new();
        for (key, value) in self.0.as_object().into_iter().flatten() {
            if let Some((_, written)) =
                entries.next_entry_seed(PhantomData::<IgnoredAny>, Spelling(value))?
            {
                spelled.insert(key.clone(), written);
            }
        }
        Ok(spelled.into())
    }
}

#[derive(Clone, Copy)]
struct Node<'b> {
    depth: usize,
    spent: &'b Cell<usize>,
}

impl Node<'_> {
    fn spend<E: de::Error>(self, cost: usize) -> Result<(), E> {
        self.spent.set(self.spent.get() + cost);
        if self.spent.get() > MAX_EXPANDED { Err(E::custom(TOO_WIDE)) } else { Ok(()) }
    }

    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let inner = Self { depth: self.depth + 1, ..self };
        if inner.depth > MAX_DEPTH { Err(E::custom(TOO_DEEP)) } else { Ok(inner) }
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(1)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(serde_json::to_value(value).unwrap_or_else(|_| value.to_string().into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value without a `!` tag")
    }

    scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        self.spend(value.len()).map(|()| value.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = self.inner()?;
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let inner = self.inner()?;
        let mut map = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(inner, inner)? {
            let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
            self.spend(key.len())?;
            if map.contains_key(&key) {
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            }
            map.insert(key, value);
        }
        Ok(map.into())
    }
}
