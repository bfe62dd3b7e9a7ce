//! A skill's cases, in the forms that skills publish.

use std::fmt;

use regex::{Regex, RegexBuilder};
use serde_json::Value;
use skillbake_catalog::names;
use skillbake_files::digest::Digest;
use skillbake_files::paths;

use super::inputs::{self, Input};
use crate::commands::evals_folder::{self, text_of};
use crate::library::content::Origin;
use crate::library::flag;

/// Ordinary keys that are spelled much like `creates`.
const NO_SLIPS: [&str; 2] = ["created", "creator"];
const EXACT_KEYS: [&str; 2] = ["matches", "creates"];
const EXPECTATION_KEYS: [&str; 3] = ["expectations", "assertions", "expected_behavior"];
/// They describe a good answer, and are a check only where there is no other.
const REFERENCE_KEYS: [&str; 2] = ["expected_output", "ground_truth"];
/// Where an expectation that is an object has its words.
const WORDS_KEYS: [&str; 3] = ["text", "description", "assertion"];

pub struct Case {
    /// Its `id`, or its number in its file.
    pub name: String,
    pub prompt: String,
    pub inputs: Vec<Input>,
    pub checks: Vec<Check>,
    pub reference: Option<String>,
    /// The skills, beside its own, whose load counts.
    pub acceptable: Vec<String>,
    /// Of all that bears on a run.
    pub digest: String,
}

pub enum Check {
    Matches(Regex),
    Creates(String),
    NotLoaded,
    /// A model grades it.
    InWords(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Folder(#[from] evals_folder::Error),
    #[error("case {number} of `{file}` {fault}")]
    Shape { file: String, number: usize, fault: Fault },
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("has no text; give it a `prompt`")]
    NoPrompt,
    #[error("has a `{0}` that is not a text or a list of texts")]
    NoList(&'static str),
    #[error("has a misspelt key; write `{0}`")]
    Misspelt(&'static str),
    #[error("has a `matches` that is no regular expression: {0}")]
    Pattern(String),
    #[error("has a `creates` that is not a path inside the case's folder")]
    Outside,
    #[error(transparent)]
    Inputs(#[from] inputs::Fault),
}

/// A question that says nothing of its answer is for `skillbake test`, and is no case.
pub fn read(skill: &Origin) -> Result<Vec<Case>, Error> {
    let mut cases = Vec::new();
    for document in evals_folder::read(skill)? {
        let mut found = Vec::new();
        document.values.iter().for_each(|value| gather(value, &mut found));
        for (written, number) in found.into_iter().zip(1..) {
            let file = document.origin.shown.clone();
            let case = Case::of(written, number, skill);
            cases.extend(case.map_err(|fault| Error::Shape { file, number, fault })?);
        }
    }
    Ok(cases)
}

fn gather<'v>(value: &'v Value, found: &mut Vec<&'v Value>) {
    let has_exact_check = EXACT_KEYS.iter().any(|key| value.get(key).is_some());
    match value {
        Value::Object(_) if text_of(value).is_some() || has_exact_check => found.push(value),
        Value::Object(fields) => fields.values().for_each(|value| gather(value, found)),
        Value::Array(items) => items.iter().for_each(|value| gather(value, found)),
        _ => {}
    }
}

impl Case {
    fn of(written: &Value, number: usize, skill: &Origin) -> Result<Option<Self>, Fault> {
        let mut checks = checks(written)?;
        let reference = REFERENCE_KEYS.iter().find_map(|key| written[key].as_str());
        let reference = reference.filter(|text| !text.trim().is_empty());
        if checks.is_empty() {
            let Some(reference) = reference else { return Ok(None) };
            checks.push(Check::InWords(format!("The result agrees with this: {reference}")));
        }
        let is_unwanted = flag::of(&written["should_trigger"]) == Some(false)
            || written.get("expected_skill").is_some_and(Value::is_null);
        if is_unwanted {
            checks.push(Check::NotLoaded);
        }
        let prompt =
            text_of(written).filter(|text| !text.trim().is_empty()).ok_or(Fault::NoPrompt)?;
        let inputs = inputs::read(&skill.disk, &texts(written, "files")?, prompt)?;
        let acceptable =
            [texts(written, "expected_skill")?, texts(written, "acceptable_skills")?].concat();
        // Git may change a text's line endings.
        let files = inputs.iter().map(|it| {
            let bytes = Vec::from_iter(it.bytes.iter().copied().filter(|byte| *byte != b'\r'));
            (&it.path, Digest::of(&bytes).hex())
        });
        let checked = Vec::from_iter(checks.iter().map(Check::to_string));
        let digest =
            Digest::of_json(&(prompt, Vec::from_iter(files), checked, reference, &acceptable));
        let name = match &written["id"] {
            Value::String(id) => id.clone(),
            Value::Number(id) => id.to_string(),
            _ => number.to_string(),
        };
        let (prompt, reference) = (prompt.into(), reference.map(String::from));
        Ok(Some(Self {
            name,
            prompt,
            inputs,
            checks,
            reference,
            acceptable,
            digest: digest.to_string(),
        }))
    }

    pub fn is_model_graded(&self) -> bool {
        self.checks.iter().any(|check| matches!(check, Check::InWords(_)))
    }

    pub fn wants_the_skill(&self) -> bool {
        !self.checks.iter().any(|check| matches!(check, Check::NotLoaded))
    }
}

fn checks(written: &Value) -> Result<Vec<Check>, Fault> {
    let known = || EXACT_KEYS.into_iter().chain(EXPECTATION_KEYS);
    let keys = written.as_object().into_iter().flat_map(|fields| fields.keys());
    for key in keys.filter(|key| !NO_SLIPS.contains(&key.as_str())) {
        let is_meant = |meant: &&str| key != meant && names::is_slip(&key.to_lowercase(), meant);
        if let Some(meant) = known().find(is_meant) {
            return Err(Fault::Misspelt(meant));
        }
    }
    let mut checks = Vec::new();
    for pattern in texts(written, "matches")? {
        let built = RegexBuilder::new(&pattern).crlf(true).build();
        let last_line = |error: regex::Error| {
            error.to_string().lines().last().unwrap_or_default().replace("error: ", "")
        };
        checks.push(Check::Matches(built.map_err(|error| Fault::Pattern(last_line(error)))?));
    }
    for path in texts(written, "creates")? {
        let plain = paths::normalise(&path);
        if plain.is_empty()
            || paths::escapes(&plain)
            || path.starts_with(['/', '\\'])
            || path.contains(':')
        {
            return Err(Fault::Outside);
        }
        checks.push(Check::Creates(plain));
    }
    for key in EXPECTATION_KEYS {
        checks.extend(texts(written, key)?.into_iter().map(Check::InWords));
    }
    Ok(checks)
}

fn texts(case: &Value, key: &'static str) -> Result<Vec<String>, Fault> {
    let items = match &case[key] {
        Value::Null => &[],
        Value::Array(items) => &items[..],
        one => std::slice::from_ref(one),
    };
    let mut texts = Vec::new();
    for item in items {
        let text = item.as_str().or_else(|| WORDS_KEYS.iter().find_map(|key| item[key].as_str()));
        texts.push(text.ok_or(Fault::NoList(key))?.to_owned());
    }
    texts.retain(|text| !text.trim().is_empty());
    Ok(texts)
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Matches(pattern) => write!(f, "matches {pattern}"),
            Self::Creates(path) => write!(f, "creates {path}"),
            Self::NotLoaded => f.write_str("does not load the skill"),
            Self::InWords(words) => write!(f, "model-graded: {words}"),
        }
    }
}
