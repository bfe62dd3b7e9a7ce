//! A client's load of its own copy of a skill, as a hook sees it.

use serde_json::Value;
use skillbake_files::digest::Digest;

const HALF: usize = 12;

pub struct Load {
    pub skill: String,
    /// The digest of the library that the copy was synced from, if that is not this one.
    pub copy_of: Option<String>,
}

/// Two hooks may be told of one load. Its id is the digest of the client's event, and then that of
/// the hook's own command line.
pub fn event_id(event: &[u8], skill: &str) -> String {
    let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let hook = Digest::of_json(&(Vec::from_iter(words), std::env::current_exe().ok()));
    let event = Digest::of(&[event.trim_ascii(), skill.as_bytes()].concat());
    format!("{}{}", &event.hex()[..HALF], &hook.hex()[..HALF])
}

/// The part of an [`event_id`] that is the same for every hook.
pub fn clients_event(id: &str) -> &str {
    id.get(..HALF).unwrap_or(id)
}

/// Whether the last of the log's latest lines that has this record's event is another hook's.
pub fn is_repeat(record: &Value, latest: &[u8]) -> bool {
    let (event, hook) = record["event"].as_str().unwrap_or_default().split_at(HALF);
    let start = format!("\"event\":\"{event}");
    let found = memchr::memmem::rfind(latest, start.as_bytes());
    found.is_some_and(|at| !latest[at + start.len()..].starts_with(hook.as_bytes()))
}
