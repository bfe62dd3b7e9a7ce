//! Says where the secrets of a text or a JSON value are, without repeating them.

use std::fmt;

use serde_json::{Map, Value};
use skillbake_secrets::{Confidence, Cursor, Finding, Scanner, is_secret_key, redact};
use skillbake_text::{shorten, visible};

const MAX_NAMED: usize = 5;
/// A shorter value would match ordinary words, and each costs a pass over the arguments.
const MIN_ERASED: usize = 7;
const MAX_ERASED: usize = 32;

/// The fields that held one and its kind, in words, if any did.
pub fn redact_fields(
    scanner: Scanner<'_>,
    fields: &mut Map<String, Value>,
    except: &[&str],
) -> Option<String> {
    let mut walk = Walk { scanner, named: Vec::new(), count: 0, values: Vec::new() };
    walk.object(fields, None, except);
    if !walk.values.is_empty() {
        fields
            .iter_mut()
            .filter(|(key, _)| !except.contains(&key.as_str()))
            .for_each(|(_, value)| erase(value, &walk.values));
    }
    let more = if walk.count > MAX_NAMED {
        format!(" and {} more", walk.count - MAX_NAMED)
    } else {
        String::new()
    };
    (walk.count > 0).then(|| walk.named.join(", ") + &more)
}

pub fn redact_value(scanner: Scanner<'_>, value: &mut Value) {
    Walk { scanner, named: Vec::new(), count: 0, values: Vec::new() }
        .value(value, &Path { parent: None, key: "", index: None });
}

/// A finding, by line and column.
#[derive(serde::Serialize)]
pub struct Located {
    pub line: usize,
    pub column: usize,
    pub format: &'static str,
    pub label: &'static str,
    pub confidence: Confidence,
}

pub fn locate(scanner: Scanner<'static>, text: &[u8]) -> Vec<Located> {
    let mut cursor = Cursor::new(text);
    let located =
        scanner.scan(text).into_iter().map(|Finding { range, format, label, confidence }| {
            let (line, column) = cursor.advance_to(range.start);
            Located { line, column, format, label, confidence }
        });
    located.collect()
}

struct Walk<'t> {
    scanner: Scanner<'t>,
    named: Vec<String>,
    count: usize,
    /// The secrets themselves, which may stand elsewhere with nothing to give them away.
    values: Vec<String>,
}

/// The way to a value, which is spelled out only for a finding.
struct Path<'p> {
    parent: Option<&'p Path<'p>>,
    /// The nearest key, which an array's items share.
    key: &'p str,
    index: Option<usize>,
}

impl Walk<'_> {
    fn object(
        &mut self,
        fields: &mut Map<String, Value>,
        parent: Option<&Path<'_>>,
        except: &[&str],
    ) {
        if fields.keys().any(|key| !self.scanner.scan(key.as_bytes()).is_empty()) {
            for (key, value) in std::mem::take(fields) {
                let findings = self.scanner.scan(key.as_bytes());
                let key = redact(&key, &findings);
                self.note(&Path { parent, key: &key, index: None }, &findings);
                fields.insert(key, value);
            }
        }
        // `{"name": "DB_PASSWORD", "value": …}` and `{"password": {"value": …}}` name it elsewhere.
        let owner = if fields.keys().any(|key| key == "value") {
            let names = ["name", "key"].into_iter().filter_map(|key| fields.get(key)?.as_str());
            let mut names = names.chain(parent.map(|parent| parent.key));
            names.find(|name| is_secret_key(name)).map(str::to_owned)
        } else {
            None
        };
        for (key, value) in fields.iter_mut().filter(|(key, _)| !except.contains(&key.as_str())) {
            let path = Path { parent, key, index: None };
            match &owner {
                Some(owner) if key == "value" && !value.is_object() && !value.is_array() => {
                    self.scalar(value, owner, &path)
                }
                _ => self.value(value, &path),
            }
        }
    }

    fn value(&mut self, value: &mut Value, path: &Path<'_>) {
        match value {
            Value::Object(fields) => self.object(fields, Some(path), &[]),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(
                        item,
                        &Path { parent: Some(path), key: path.key, index: Some(index) },
                    );
                }
            }
            _ => self.scalar(value, path.key, path),
        }
    }

    fn scalar(&mut self, value: &mut Value, key: &str, path: &Path<'_>) {
        // A long key, shared by a long array, must not be read once an item.
        let key = &key[key.ceil_char_boundary(key.len().saturating_sub(64))..];
        let text = match &*value {
            Value::String(text) => text,
            Value::Number(number) if is_secret_key(key) => &number.to_string(),
            _ => return,
        };
        let findings = self.scanner.scan_field(key, text);
        if !findings.is_empty() {
            self.note(path, &findings);
            let values = findings
                .iter()
                .filter_map(|found| text.get(found.range.clone()))
                .filter(|value| value.len() >= MIN_ERASED);
            self.values.extend(values.take(MAX_ERASED - self.values.len()).map(str::to_owned));
            *value = redact(text, &findings).into();
        }
    }

    fn note(&mut self, path: &Path<'_>, findings: &[Finding<'_>]) {
        let Some(first) = findings.first() else { return };
        self.count += 1;
        if self.count <= MAX_NAMED {
            self.named.push(format!(
                "`{}` ({})",
                visible(&shorten(&path.to_string(), 200)),
                first.label
            ));
        }
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.parent, self.index) {
            (Some(parent), Some(index)) => write!(f, "{parent}[{index}]"),
            (Some(parent), None) => write!(f, "{parent}.{}", self.key),
            (None, _) => f.write_str(self.key),
        }
    }
}

fn erase(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) => {
            secrets.iter().for_each(|secret| *text = text.replace(secret, "[REDACTED]"))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| erase(item, secrets)),
        Value::Object(fields) => fields.values_mut().for_each(|field| erase(field, secrets)),
        _ => {}
    }
}
