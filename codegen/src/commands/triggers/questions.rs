//! Reads the trigger questions in a skill's `evals/` folder, in the two forms that skills publish.

use std::fs;

use serde_json::Value;
use skillbake_files::disk;
use skillbake_text::decode;

use crate::library::content::Origin;
use crate::library::flag;

const FOLDER: &str = "evals";
const MAX_FILE: u64 = 2 << 20;

pub struct Question {
    pub text: String,
    pub expected: Expected,
    /// The file, as the user would type its path.
    pub file: String,
}

pub enum Expected {
    /// The skill that holds the question.
    Own,
    Named(String),
    /// Any but the skill that holds the question.
    NotOwn,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("`{0}` is over 2 MiB, which no list of questions is; move it into a subfolder")]
    TooLarge(String),
    #[error("`{0}` is not Unicode text; save it as UTF-8")]
    NotText(String),
    #[error("`{file}` is not JSON: {cause}; correct it, or move it into a subfolder")]
    Syntax { file: String, cause: serde_json::Error },
    #[error("question {number} of `{file}` {fault}")]
    Shape { file: String, number: usize, fault: Fault },
}

/// What is wrong with one question.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("has no text; give it a `query` or a `question`")]
    NoText,
    #[error("has a `should_trigger` that is not `true` or `false`")]
    ShouldTrigger,
    #[error("has an `expected_skill` that is not a skill's name or `null`")]
    ExpectedSkill,
}

/// The folder is read from the disk, so that a library can `exclude` it and still be tested.
pub fn read(skill: &Origin) -> Result<Vec<Question>, Error> {
    let folder = skill.join(FOLDER);
    if !folder.disk.is_dir() {
        return Ok(Vec::new());
    }
    let listed = fs::read_dir(&folder.disk);
    let listed = listed.map_err(|error| disk::Error::new("read", &folder.disk, error))?;
    let mut names =
        Vec::from_iter(listed.flatten().filter_map(|it| it.file_name().into_string().ok()));
    names.sort();
    let mut questions = Vec::new();
    for name in names {
        let (file, lower) = (folder.join(&name), name.to_lowercase());
        let is_json = lower.ends_with(".json") || lower.ends_with(".jsonl");
        // macOS leaves a binary `._NAME` beside each file on a foreign disk.
        if is_json && !name.starts_with('.') && file.disk.is_file() {
            questions.extend(in_file(&file)?);
        }
    }
    Ok(questions)
}

fn in_file(origin: &Origin) -> Result<Vec<Question>, Error> {
    let file = || origin.shown.clone();
    if origin.disk.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE) {
        return Err(Error::TooLarge(file()));
    }
    let bytes = disk::read(&origin.disk)?;
    let (text, _) = decode::text(&bytes).ok_or_else(|| Error::NotText(file()))?;
    let values: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_str(&text).into_iter().collect();
    let values = values.map_err(|cause| Error::Syntax { file: file(), cause })?;
    let mut cases = Vec::new();
    for value in &values {
        gather(value, &mut cases);
    }
    let question = |(case, number)| {
        let (text, expected) =
            read_case(case).map_err(|fault| Error::Shape { file: file(), number, fault })?;
        Ok(Question { text, expected, file: file() })
    };
    cases.into_iter().zip(1..).map(question).collect()
}

/// The objects that say whether a skill is wanted, in a list or under any key.
fn gather<'v>(value: &'v Value, cases: &mut Vec<&'v Value>) {
    match value {
        Value::Object(fields)
            if fields.contains_key("should_trigger") || fields.contains_key("expected_skill") =>
        {
            cases.push(value);
        }
        Value::Object(fields) => {
            for value in fields.values() {
                gather(value, cases);
            }
        }
        Value::Array(items) => {
            for value in items {
                gather(value, cases);
            }
        }
        _ => {}
    }
}

fn read_case(case: &Value) -> Result<(String, Expected), Fault> {
    let text = ["query", "question", "prompt"].iter().find_map(|key| case[key].as_str());
    let text = text.ok_or(Fault::NoText)?;
    let should_trigger =
        flag::deserialize(&case["should_trigger"]).map_err(|_| Fault::ShouldTrigger)?;
    let expected = match (should_trigger, &case["expected_skill"]) {
        (Some(false), _) => Expected::NotOwn,
        (_, Value::String(name)) if !name.trim().is_empty() => Expected::Named(name.trim().into()),
        (Some(true), _) => Expected::Own,
        (None, Value::Null | Value::String(_)) => Expected::NotOwn,
        (None, _) => return Err(Fault::ExpectedSkill),
    };
    Ok((text.into(), expected))
}
