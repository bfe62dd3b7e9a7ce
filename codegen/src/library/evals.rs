//! The file beside the lock file in which `eval` keeps its runs and their results.

use serde::{Deserialize, Serialize};
use skillbake_catalog::evals::Summary;
use skillbake_files::digest::Digest;
use skillbake_text::decode;

pub const FILE: &str = "skillbake.evals.json";
pub const MAX_FILE: u64 = 32 << 20;
const VERSION: u32 = 1;
const MAX_CLIENT: usize = 16;

#[derive(Deserialize, Serialize)]
pub struct EvalsFile {
    version: u32,
    pub results: Vec<Summary>,
    pub runs: Vec<Series>,
}

/// The runs of one case on one side.
#[derive(Deserialize, Serialize)]
pub struct Series {
    #[serde(flatten)]
    pub key: Key,
    pub runs: Vec<Run>,
}

/// All that a run depends on, by digests. While it is the same, the run is not made again.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Key {
    pub skill: String,
    pub case: String,
    /// The client or the program, with its options.
    pub agent: String,
    /// The skill and all that it needs, less their evals. Nothing, for the side without skills.
    pub served: Option<String>,
}

/// It holds nothing that the agent wrote.
#[derive(Clone, Deserialize, Serialize)]
pub struct Run {
    /// The checks that it failed, by their place in the case.
    pub unmet: Vec<usize>,
    pub loaded: bool,
    pub milliseconds: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("{FILE} is from a newer skillbake; update this one")]
    Newer,
    #[error("{FILE} is damaged, at line {0}; take it from git again, or delete it")]
    Syntax(usize),
    #[error("{FILE} has a result that `eval` did not write; take it from git again, or delete it")]
    Edited,
}

#[derive(Deserialize)]
struct Head {
    version: u32,
}

impl EvalsFile {
    #[cfg(feature = "cli")]
    pub fn new(results: Vec<Summary>) -> Self {
        Self { version: VERSION, results, runs: Vec::new() }
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        let json = decode::readable(bytes);
        if serde_json::from_slice::<Head>(&json).is_ok_and(|head| head.version > VERSION) {
            return Err(Unreadable::Newer);
        }
        let kept: Self =
            serde_json::from_slice(&json).map_err(|error| Unreadable::Syntax(error.line()))?;
        if kept.results.iter().all(has_no_free_text) { Ok(kept) } else { Err(Unreadable::Edited) }
    }

    #[cfg(feature = "cli")]
    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are strings") + "\n"
    }
}

/// A result reaches the server, and the gate does not read this file.
fn has_no_free_text(result: &Summary) -> bool {
    let is_commit =
        |id: &String| [40, 64].contains(&id.len()) && id.bytes().all(|b| b.is_ascii_hexdigit());
    let is_client = result.client.len() <= MAX_CLIENT
        && result.client.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    is_client
        && result.digest.strip_prefix("sha256:").and_then(Digest::from_hex).is_some()
        && result.date.parse::<jiff::civil::Date>().is_ok_and(|day| day.to_string() == result.date)
        && result.against.as_ref().is_none_or(is_commit)
}
