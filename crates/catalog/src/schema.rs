//! A tool's arguments, declared once for both its JSON Schema and the server's validation.
//!
//! The schemas keep to what every client accepts: a flat object with at least one property, no
//! `oneOf`, and `items` on each array.

use serde_json::{Map, Value, json};

/// One argument of a tool.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Its key in the arguments.
    pub name: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// Whether a call must give it.
    pub required: bool,
    /// What a model should put there.
    pub description: &'static str,
}

/// The values that an argument takes.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// A string.
    Text,
    /// One of these strings.
    Choice(&'static [&'static str]),
    /// A whole number in this inclusive range.
    Integer(u32, u32),
    /// A number, zero or more.
    Number,
    /// `true` or `false`.
    Boolean,
    /// An array of strings.
    List,
    /// Any object.
    Object,
}

impl Param {
    /// An argument that a call must give.
    pub const fn required(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { name, kind, required: true, description }
    }

    /// An argument that a call may leave out.
    pub const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { name, kind, required: false, description }
    }

    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::Text => json!({"type": "string"}),
            Kind::Choice(choices) => json!({"type": "string", "enum": choices}),
            Kind::Integer(min, u32::MAX) => json!({"type": "integer", "minimum": min}),
            Kind::Integer(min, max) => json!({"type": "integer", "minimum": min, "maximum": max}),
            Kind::Number => json!({"type": "number", "minimum": 0}),
            Kind::Boolean => json!({"type": "boolean"}),
            Kind::List => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Object => json!({"type": "object", "additionalProperties": true}),
        };
        schema["description"] = self.description.into();
        schema
    }
}

/// The task that a skill is applied to.
pub const INSTRUCTION: Param = Param::required("instruction", Kind::Text, "The task");
/// Facts that a skill is applied with.
pub const CONTEXT: Param = Param::optional("context", Kind::Object, "Facts about the task");
/// Preferences that a skill is applied with.
pub const OPTIONS: Param = Param::optional("options", Kind::Object, "Preferences for the result");
/// The phase of a skill to return.
pub const PHASE: Param = Param::optional("phase", Kind::Text, "A phase; omit for the overview");

/// The arguments of an agent's tool. A role can be taken on before there is a task.
pub const AGENT_PARAMS: &[Param] = &[Param { required: false, ..INSTRUCTION }, CONTEXT, OPTIONS];

/// The arguments of a skill's own tool.
pub fn skill_params(has_phases: bool) -> &'static [Param] {
    const ALL: &[Param] = &[INSTRUCTION, CONTEXT, OPTIONS, PHASE];
    if has_phases { ALL } else { &ALL[..3] }
}

/// What a tool tells a client about itself.
#[derive(Clone, Copy, Debug)]
pub struct Spec<'s> {
    /// What it is called by.
    pub name: &'s str,
    /// What people see.
    pub title: &'s str,
    /// When a model should call it. Clients take up to 1,024 characters.
    pub description: &'s str,
    /// Its arguments. Some clients refuse a tool that has none.
    pub params: &'s [Param],
    /// Whether it changes nothing.
    pub read_only: bool,
}

impl Spec<'_> {
    /// Its entry in `tools/list`, as JSON.
    pub fn to_json(&self) -> String {
        self.to_value().to_string()
    }

    /// Its entry in `tools/list`.
    pub fn to_value(&self) -> Value {
        let properties: Map<_, _> =
            self.params.iter().map(|p| (p.name.into(), p.schema())).collect();
        let mut schema = json!({"type": "object", "properties": properties});
        let required: Vec<_> = self.params.iter().filter(|p| p.required).map(|p| p.name).collect();
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        json!({
            "name": self.name,
            "title": self.title,
            "description": skillbake_text::shorten(self.description, 1024),
            "inputSchema": schema,
            "annotations": {"readOnlyHint": self.read_only, "openWorldHint": false},
        })
    }
}
