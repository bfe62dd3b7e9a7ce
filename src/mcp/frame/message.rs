//! The JSON-RPC envelope, in and out.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::skim::{Skim, is_id};
use crate::call::values;
use crate::process::log::{self, Level};

pub const MAX_REQUEST: usize = 4 << 20;
const MAX_DEPTH: usize = 128;

pub enum Message<'l> {
    Request(Request<'l>),
    Batch(Vec<&'l RawValue>),
    /// A notification, a response or a blank line. None changes anything here: a request is done
    /// before it could be cancelled, and the server asks the client nothing.
    NeedsNoReply,
}

pub struct Request<'l> {
    pub id: &'l RawValue,
    pub method: Cow<'l, str>,
    pub params: Option<&'l RawValue>,
}

/// A JSON-RPC error. Its message quotes nothing of the request.
pub struct Fault {
    id: Option<String>,
    code: i32,
    message: String,
}

#[derive(Deserialize)]
struct Envelope<'l> {
    #[serde(borrow)]
    jsonrpc: Option<&'l RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'l RawValue>,
    #[serde(borrow)]
    method: Option<Text<'l>>,
    #[serde(borrow)]
    params: Option<&'l RawValue>,
    #[serde(borrow, default, deserialize_with = "present", alias = "error")]
    result: Option<&'l RawValue>,
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
pub struct Text<'l>(#[serde(borrow)] pub Cow<'l, str>);

impl<'l> Message<'l> {
    pub fn parse(line: &'l [u8]) -> Result<Self, Fault> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(Self::NeedsNoReply);
        }
        if line.len() > MAX_REQUEST {
            return Err(Fault::too_long(Skim::of(line).id()));
        }
        if is_too_deep(line) {
            return Err(Fault::invalid(
                Skim::of(line).id(),
                "the request is nested deeper than 128 levels; flatten it",
            ));
        }
        if values::are_too_many(line) {
            return Err(Fault::invalid(Skim::of(line).id(), values::TOO_MANY));
        }
        let text = str::from_utf8(line)
            .map_err(|_| Fault::unparsable(Skim::of(line).id(), "the request is not UTF-8"))?;
        let refuse = |error: serde_json::Error| match serde_json::from_str::<&RawValue>(text) {
            Ok(_) if error.is_data() => Fault::invalid(
                Skim::of(line).id(),
                "a request is an object with `jsonrpc`, `id` and a `method` that is a string",
            ),
            Ok(_) => Fault::unparsable(Skim::of(line).id(), error),
            Err(error) => Fault::unparsable(None, error),
        };
        if text.starts_with('[') {
            let items: Vec<_> = serde_json::from_str(text).map_err(refuse)?;
            return if items.is_empty() {
                Err(Fault::invalid(None, "the batch is empty"))
            } else {
                Ok(Self::Batch(items))
            };
        }
        let Envelope { jsonrpc, id, method, params, result } =
            serde_json::from_str(text).map_err(refuse)?;
        let known_id = id.filter(|id| is_id(id));
        let invalid = |message| Err(Fault::invalid(known_id.map(RawValue::get), message));
        match (method, known_id) {
            (None, _) if result.is_some() => Ok(Self::NeedsNoReply),
            (None, _) => invalid("the request has no `method`"),
            _ if jsonrpc.is_none_or(|version| version.get() != "\"2.0\"") => {
                invalid("`jsonrpc` must be \"2.0\"")
            }
            (Some(Text(method)), Some(id)) => Ok(Self::Request(Request { id, method, params })),
            (Some(_), None) if id.is_none() => Ok(Self::NeedsNoReply),
            (Some(_), None) => invalid("`id` must be a string or a number"),
        }
    }
}

impl Fault {
    pub fn unparsable(id: Option<&str>, cause: impl std::fmt::Display) -> Self {
        Self::new(id, -32700, format!("Parse error: {cause}"))
    }

    pub fn invalid(id: Option<&str>, message: &str) -> Self {
        Self::new(id, -32600, format!("Invalid request: {message}"))
    }

    pub fn too_long(id: Option<&str>) -> Self {
        Self::invalid(id, "the request is larger than 4 MiB; send less in one call")
    }

    pub fn bad_params(id: &str, message: &str) -> Self {
        Self::new(Some(id), -32602, format!("Invalid params: {message}"))
    }

    pub fn internal(id: &str) -> Self {
        Self::new(
            Some(id),
            -32603,
            "Internal error: this is a bug in the server, and its standard error says where".into(),
        )
    }

    /// The server is sound, and has no room for this now.
    #[cfg(feature = "http")]
    pub fn busy(id: Option<&str>, message: String) -> Self {
        Self::new(id, -32000, message)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        log::write(Level::Info, || self.message.clone());
        let error = serde_json::json!({"code": self.code, "message": self.message});
        write_reply(out, self.id.as_deref().unwrap_or("null"), "error", &error);
    }

    fn new(id: Option<&str>, code: i32, message: String) -> Self {
        Self { id: id.map(str::to_owned), code, message }
    }
}

/// A reply up to the value of its `result` or `error`.
pub fn open_reply(out: &mut Vec<u8>, id: &str, key: &str) {
    for part in [r#"{"jsonrpc":"2.0","id":"#, id, ",\"", key, "\":"] {
        out.extend_from_slice(part.as_bytes());
    }
}

pub fn write_reply(out: &mut Vec<u8>, id: &str, key: &str, value: &impl serde::Serialize) {
    open_reply(out, id, key);
    serde_json::to_writer(&mut *out, value).expect("a reply has string keys");
    out.push(b'}');
}

/// Parses part of a message. Its depth was checked, and serde's own limit is a level lower.
pub fn value(raw: &RawValue) -> serde_json::Result<Value> {
    let mut parser = serde_json::Deserializer::from_str(raw.get());
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser)
}

/// For a field where `null` is not the same as absent.
pub fn present<'l, D: Deserializer<'l>>(deserializer: D) -> Result<Option<&'l RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

fn is_too_deep(line: &[u8]) -> bool {
    memchr::memchr2_iter(b'{', b'[', line).nth(MAX_DEPTH).is_some()
        && Skim::of(line).deepest > MAX_DEPTH
}
