//! Reads what a client sends its prompt hook.

use std::io::{self, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::call::surrogates::parse_event;

const MAX_EVENT: usize = 4 << 20;
const CHUNK: usize = 8 << 10;

#[derive(Deserialize)]
pub struct Event {
    prompt: Option<String>,
    command_name: Option<IgnoredAny>,
    cursor_version: Option<IgnoredAny>,
    /// As it came.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Event {
    /// It waits for the end of the input only as long as the event is not whole.
    pub fn read(mut input: impl Read) -> Option<Self> {
        let mut bytes = Vec::new();
        loop {
            let start = bytes.len();
            if start > MAX_EVENT {
                // A client may report a hook that stopped reading as failed.
                let _ = io::copy(&mut input, &mut io::sink());
                return None;
            }
            bytes.resize(start + CHUNK, 0);
            let count = input.read(&mut bytes[start..]).ok()?;
            bytes.truncate(start + count);
            if count == 0 {
                return parse_event(&bytes).ok().map(|event| Self { bytes, ..event });
            }
            if count < CHUNK
                && bytes.trim_ascii_end().ends_with(b"}")
                && let Ok(event) = parse_event(&bytes)
            {
                return Some(Self { bytes, ..event });
            }
        }
    }

    /// Nothing, if it is the event of a tool or of a slash command, which may load a skill.
    pub fn prompt(&self) -> Option<&str> {
        if self.command_name.is_some() { None } else { self.prompt.as_deref() }
    }

    pub fn is_from_cursor(&self) -> bool {
        self.cursor_version.is_some()
    }
}
