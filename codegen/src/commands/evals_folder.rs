//! Reads the JSON files in a skill's `evals/` folder, which hold its questions and its cases.

use std::fs;

use serde_json::Value;
use skillbake_files::disk;
use skillbake_text::decode;

use crate::library::content::Origin;

pub const FOLDER: &str = "evals";
const MAX_FILE: u64 = 2 << 20;
const TEXT_KEYS: [&str; 3] = ["query", "question", "prompt"];

pub struct Document {
    pub origin: Origin,
    /// One, or a line each.
    pub values: Vec<Value>,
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
}

/// The folder is read from the disk, so that a library can `exclude` it and still be tested.
pub fn read(skill: &Origin) -> Result<Vec<Document>, Error> {
    let folder = skill.join(FOLDER);
    if !folder.disk.is_dir() {
        return Ok(Vec::new());
    }
    let listed = fs::read_dir(&folder.disk);
    let listed = listed.map_err(|error| disk::Error::new("read", &folder.disk, error))?;
    let mut names =
        Vec::from_iter(listed.flatten().filter_map(|it| it.file_name().into_string().ok()));
    names.sort();
    let mut documents = Vec::new();
    for name in names {
        let (origin, lower) = (folder.join(&name), name.to_lowercase());
        let is_json = lower.ends_with(".json") || lower.ends_with(".jsonl");
        // macOS leaves a binary `._NAME` beside each file on a foreign disk.
        if is_json && !name.starts_with('.') && origin.disk.is_file() {
            documents.push(Document { values: values_in(&origin)?, origin });
        }
    }
    Ok(documents)
}

/// What a question or a case asks.
pub fn text_of(case: &Value) -> Option<&str> {
    TEXT_KEYS.iter().find_map(|key| case[key].as_str())
}

fn values_in(origin: &Origin) -> Result<Vec<Value>, Error> {
    let file = || origin.shown.clone();
    if origin.disk.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE) {
        return Err(Error::TooLarge(file()));
    }
    let bytes = disk::read(&origin.disk)?;
    let (text, _) = decode::text(&bytes).ok_or_else(|| Error::NotText(file()))?;
    let values: Result<_, _> = serde_json::Deserializer::from_str(&text).into_iter().collect();
    values.map_err(|cause| Error::Syntax { file: file(), cause })
}
