//! Reads what a client sends its prompt hook.

use std::io::{self, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;
use skillbake_text::decode;

use crate::call::surrogates;

const MAX_EVENT: usize = 4 << 20;
const CHUNK: usize = 8 << 10;

#[derive(Deserialize)]
pub struct Event {
    pub prompt: String,
    cursor_version: Option<IgnoredAny>,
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
                return Self::parse(&bytes);
            }
            if count < CHUNK
                && bytes.trim_ascii_end().ends_with(b"}")
                && let Some(event) = Self::parse(&bytes)
            {
                return Some(event);
            }
        }
    }

    pub fn is_from_cursor(&self) -> bool {
        self.cursor_version.is_some()
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(&surrogates::mend(&decode::readable(bytes))).ok()
    }
}
