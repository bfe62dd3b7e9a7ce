//! A tool's result: text that the compiler escaped, then text that was made now.

use std::borrow::Cow;

use serde_json::{Value, json};
use skillbake_catalog::blob::Span;
use skillbake_catalog::{Catalog, File};

/// What a tool returns.
#[derive(Default)]
pub struct Reply {
    /// The start of the text, escaped for a JSON string.
    pub(crate) baked: [Span; 2],
    pub(crate) text: String,
    /// An image's media type and content.
    pub(crate) image: Option<(&'static str, String)>,
    pub(crate) outcome: Outcome,
    /// The rule that decided the outcome.
    pub(crate) rule: Option<Cow<'static, str>>,
    /// The skill or agent that it concerns, and the file of it that it serves.
    pub(crate) entry: Option<usize>,
    pub(crate) file: Option<&'static File>,
    /// The other skills that it hands out: a phase's, an agent's, or those in a download.
    pub(crate) included: Vec<usize>,
    /// Whether it is an execution prompt, to which a note may be added.
    pub(crate) is_prompt: bool,
    /// Whether it passes on the reply to an inner call, which has its own record.
    pub(crate) is_recorded: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Outcome {
    #[default]
    Ok,
    Refused,
    /// A secret was taken out of the call, which went on.
    Redacted,
    /// The policy was asked, and blocks the act or wants approval for it.
    Denied,
}

/// Why a call was not carried out. The model gets it as a result with `isError`.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub(crate) rule: Cow<'static, str>,
    pub(crate) message: String,
    pub(crate) data: Option<Value>,
}

impl Refusal {
    /// The message should name the cause and the fix.
    pub fn new(message: impl Into<String>) -> Self {
        Self::by_rule("arguments", message)
    }

    /// A refusal that the audit log counts under a rule of this name.
    pub fn by_rule(rule: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self { rule: rule.into(), message: message.into(), data: None }
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        Self {
            text: refusal.message,
            outcome: Outcome::Refused,
            rule: Some(refusal.rule),
            ..Self::default()
        }
    }
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Refused => "refused",
            Self::Denied => "denied",
            Self::Redacted => "redacted",
        }
    }
}

impl Reply {
    /// A result of one text block.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(crate) fn about(self, entry: usize, file: Option<&'static File>) -> Self {
        Self { entry: Some(entry), file, ..self }
    }

    /// Notes that the guard redacted these fields. The text of a tool of another kind may be JSON.
    pub(crate) fn noting(mut self, redacted: Option<String>) -> Self {
        if self.outcome == Outcome::Ok
            && let Some(fields) = redacted
        {
            if self.is_prompt {
                self.text += &format!("A secret was redacted from {fields}.\n");
            }
            (self.outcome, self.rule) = (Outcome::Redacted, Some("secret".into()));
        }
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        self.outcome == Outcome::Refused
    }

    pub(crate) fn baked_text(&self, catalog: &Catalog) -> String {
        let baked = format!("\"{}{}\"", catalog.str(self.baked[0]), catalog.str(self.baked[1]));
        serde_json::from_str(&baked).expect("the compiler escaped it")
    }

    pub(crate) fn into_text(self, catalog: &Catalog) -> String {
        self.baked_text(catalog) + &self.text
    }

    /// The result for rmcp.
    pub(crate) fn into_value(self, catalog: &Catalog) -> Value {
        let (image, tool_use, is_error) =
            (self.image_block(), self.tool_use(catalog), self.is_error());
        let text = Value::from_iter([("type", "text".into()), ("text", self.into_text(catalog))]);
        let mut result = Value::from_iter([
            ("content", Value::from_iter([text].into_iter().chain(image))),
            ("isError", is_error.into()),
        ]);
        if let Some(tool_use) = tool_use {
            result["_meta"]["toolUse"] =
                serde_json::from_slice(tool_use).expect("the compiler wrote JSON");
        }
        result
    }

    /// The same result's members, without escaping the baked text again. `meta` is one more for `_meta`.
    pub(crate) fn write_fields(&self, catalog: &Catalog, meta: Option<&str>, out: &mut Vec<u8>) {
        out.extend_from_slice(br#""content":[{"type":"text","text":""#);
        self.baked.iter().for_each(|span| out.extend_from_slice(catalog.blob.bytes(*span)));
        // The string is open already, so the quote that serde starts with is taken out again.
        let quote = out.len();
        serde_json::to_writer(&mut *out, &self.text).expect("a vector takes any write");
        out.remove(quote);
        out.push(b'}');
        if let Some(image) = self.image_block() {
            out.extend_from_slice(format!(",{image}").as_bytes());
        }
        out.extend_from_slice(if self.is_error() {
            br#"],"isError":true"#
        } else {
            br#"],"isError":false"#
        });
        let parts: &[&[u8]] = match (self.tool_use(catalog), meta.map(str::as_bytes)) {
            (Some(tool_use), Some(meta)) => {
                &[br#","_meta":{"toolUse":"#, tool_use, b",", meta, b"}"]
            }
            (Some(tool_use), None) => &[br#","_meta":{"toolUse":"#, tool_use, b"}"],
            (None, Some(meta)) => &[br#","_meta":{"#, meta, b"}"],
            (None, None) => &[],
        };
        parts.iter().for_each(|part| out.extend_from_slice(part));
    }

    fn image_block(&self) -> Option<Value> {
        let (media_type, data) = self.image.as_ref()?;
        Some(json!({"type": "image", "data": data, "mimeType": media_type}))
    }

    fn tool_use(&self, catalog: &Catalog) -> Option<&'static [u8]> {
        if self.is_error() {
            return None;
        }
        Some(catalog.blob.bytes(catalog.entries()[self.entry?].tool_use))
    }
}
