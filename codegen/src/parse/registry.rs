//! Reads a Leeway library's `skills-registry.json`.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use skillbake_files::paths;

use crate::config::Invalid;
use crate::library::content::{Content, below};

pub struct Entry {
    pub facts: Facts,
    /// Where its `path` stands.
    pub path_span: Range<usize>,
    /// Where its `dependency` stands.
    pub dependency_span: Range<usize>,
}

/// What the registry says of one skill. Unknown keys occur, and are passed over.
#[derive(Deserialize, Serialize)]
pub struct Facts {
    pub path: String,
    pub name: Option<String>,
    pub category: Option<String>,
    pub version: Option<serde_json::Value>,
    pub description: Option<String>,
    pub capabilities: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub dependency: Option<String>,
    #[serde(default, deserialize_with = "crate::library::flag::deserialize")]
    pub enabled: Option<bool>,
}

pub fn parse(file: &Content) -> Result<Vec<Entry>, Invalid> {
    #[derive(Deserialize)]
    struct Registry<'t> {
        #[serde(borrow)]
        skills: Vec<&'t RawValue>,
    }

    let text = file.intact_text().ok_or_else(|| Invalid::not_unicode(file))?;
    let registry: Registry<'_> = serde_json::from_str(text).map_err(|e| invalid(text, 0, &e))?;
    let entry = |raw: &RawValue| {
        let start = raw.get().as_ptr() as usize - text.as_ptr() as usize;
        let span_of = |key: &str| {
            let at = start + raw.get().find(key).unwrap_or(0);
            let line = text[at..start + raw.get().len()]
                .split([',', '\n', '}'])
                .next()
                .unwrap_or_default();
            at..at + line.len()
        };
        let facts = serde_json::from_str(raw.get()).map_err(|e| invalid(text, start, &e))?;
        Ok(Entry {
            facts,
            path_span: span_of("\"path\""),
            dependency_span: span_of("\"dependency\""),
        })
    };
    registry.skills.into_iter().map(entry).collect()
}

/// The folders of a layer that a registry's path may mean. It starts above `skills/`, which may
/// be the layer itself or lie inside it.
pub fn folders(path: &str, layer_name: &str) -> Vec<String> {
    let path = paths::normalise(path);
    let path = path.strip_suffix("/SKILL.md").unwrap_or(&path);
    let inside = [layer_name, "skills"].into_iter().filter_map(|root| below(path, root));
    std::iter::once(path).chain(inside).map(str::to_owned).collect()
}

fn invalid(text: &str, start: usize, error: &serde_json::Error) -> Invalid {
    let line_start: usize = text[start..]
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let at = text.floor_char_boundary(start + line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = match text[at..].chars().next() {
        Some('/' | '#') if error.is_syntax() => "JSON has no comments",
        Some('“' | '”' | '\'') if error.is_syntax() => "JSON needs plain double quotes",
        Some('\u{a0}') if error.is_syntax() => "this is a no-break space",
        _ => message.split(" at line ").next().unwrap_or_default(),
    };
    Invalid {
        span: at..at,
        message: format!("the registry cannot be read: {cause}"),
        help: r#"correct the JSON here; a registry is {"skills": [{"path": "skills/…", …}]}"#
            .into(),
    }
}
