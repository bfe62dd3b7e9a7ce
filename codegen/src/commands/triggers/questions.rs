//! Reads the trigger questions in a skill's `evals/` folder, in the forms that skills publish.

use serde_json::Value;
use skillbake_catalog::names;

use crate::analysis::placeholder;
use crate::commands::evals_folder::{self, Document, text_of};
use crate::library::content::{Origin, file_name};
use crate::library::flag;

/// The files in which a task says nothing of skills, and is meant for the one that holds it.
const FILES_OF_TASKS: [&str; 2] = ["evals.json", "evals.jsonl"];
const VERDICT_KEYS: [&str; 2] = ["should_trigger", "expected_skill"];

pub struct Question {
    pub text: String,
    pub expected: Expected,
    /// The names of other skills that are as right.
    pub acceptable: Vec<String>,
    /// The file, as the user would type its path.
    pub file: String,
}

impl Question {
    /// Whether it is a placeholder, whose answer would show nothing.
    pub fn is_unfilled(&self) -> bool {
        self.text.trim().is_empty() || placeholder::is_todo(&self.text)
    }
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
    Folder(#[from] evals_folder::Error),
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
    #[error("has an `acceptable_skills` that is not a list of names")]
    AcceptableSkills,
    #[error("has a misspelt key; write `{0}`")]
    Misspelt(&'static str),
}

pub fn read(skill: &Origin) -> Result<Vec<Question>, Error> {
    let mut questions = Vec::new();
    for Document { origin, values } in evals_folder::read(skill)? {
        let has_tasks =
            FILES_OF_TASKS.contains(&file_name(&origin.relative).to_lowercase().as_str());
        let mut cases = Vec::new();
        for value in &values {
            gather(value, has_tasks, &mut cases);
        }
        let file = || origin.shown.clone();
        for (case, number) in cases.into_iter().zip(1..) {
            let question = read_case(case, file());
            questions.push(question.map_err(|fault| Error::Shape {
                file: file(),
                number,
                fault,
            })?);
        }
    }
    Ok(questions)
}

/// The objects that say whether a skill is wanted, in a list or under any key, and the plain tasks.
fn gather<'v>(value: &'v Value, has_tasks: bool, cases: &mut Vec<&'v Value>) {
    match value {
        Value::Object(fields)
            if VERDICT_KEYS.iter().any(|key| fields.contains_key(*key))
                || misspelt_key(value).is_some() =>
        {
            cases.push(value);
        }
        Value::Object(fields) => {
            let is_task = has_tasks || fields.contains_key("acceptable_skills");
            let is_task = is_task && text_of(value).is_some();
            let before = cases.len();
            for value in fields.values() {
                // What a task holds, such as a grader's questions, is no task itself.
                gather(value, has_tasks && !is_task, cases);
            }
            if is_task && cases.len() == before {
                cases.push(value);
            }
        }
        Value::Array(items) => {
            for value in items {
                gather(value, has_tasks, cases);
            }
        }
        _ => {}
    }
}

/// The key that a question lacks, and nearly has.
fn misspelt_key(case: &Value) -> Option<&'static str> {
    text_of(case)?;
    let fields = case.as_object()?;
    if VERDICT_KEYS.iter().any(|key| fields.contains_key(*key)) {
        return None;
    }
    let is_near =
        |meant: &&str| fields.keys().any(|key| names::is_slip(&key.to_lowercase(), meant));
    VERDICT_KEYS.into_iter().find(is_near)
}

fn read_case(case: &Value, file: String) -> Result<Question, Fault> {
    if let Some(meant) = misspelt_key(case) {
        return Err(Fault::Misspelt(meant));
    }
    let text = text_of(case).ok_or(Fault::NoText)?;
    let should_trigger =
        flag::deserialize(&case["should_trigger"]).map_err(|_| Fault::ShouldTrigger)?;
    let is_task = case.get("should_trigger").is_none() && case.get("expected_skill").is_none();
    let expected = match (should_trigger, &case["expected_skill"]) {
        (Some(false), _) => Expected::NotOwn,
        (_, Value::String(name)) if !name.trim().is_empty() => Expected::Named(name.trim().into()),
        (Some(true), _) => Expected::Own,
        _ if is_task => Expected::Own,
        (None, Value::Null | Value::String(_)) => Expected::NotOwn,
        (None, _) => return Err(Fault::ExpectedSkill),
    };
    let name = |value: &Value| Some(value.as_str()?.trim().to_owned());
    let acceptable = match &case["acceptable_skills"] {
        Value::Null => Some(Vec::new()),
        Value::Array(names) => names.iter().map(name).collect(),
        one => name(one).map(|name| vec![name]),
    };
    let acceptable = acceptable.ok_or(Fault::AcceptableSkills)?;
    Ok(Question { text: text.into(), expected, acceptable, file })
}
