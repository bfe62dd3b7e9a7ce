//! Learns a message's depth and `id` in constant memory, so that even one that cannot be parsed
//! is refused in a way that its sender can match.

use serde_json::value::RawValue;

const MAX_ID: usize = 256;

#[derive(Default)]
pub struct Skim {
    pub deepest: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The start of the outermost object's current member, without blanks.
    member: Vec<u8>,
    id: Option<String>,
}

impl Skim {
    pub fn of(bytes: &[u8]) -> Self {
        let mut skim = Self::default();
        skim.feed(bytes);
        skim
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
            } else {
                match byte {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => {
                        self.depth += 1;
                        self.deepest = self.deepest.max(self.depth);
                        continue;
                    }
                    b'}' | b']' | b',' => {
                        if self.depth == 1 {
                            self.end_member();
                        }
                        self.depth = self.depth.saturating_sub(usize::from(byte != b','));
                        continue;
                    }
                    _ if byte.is_ascii_whitespace() => continue,
                    _ => {}
                }
            }
            if self.depth == 1 && self.member.len() < MAX_ID {
                self.member.push(byte);
            }
        }
    }

    /// The `id` as JSON, if it is a string or a number.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    fn end_member(&mut self) {
        let is_whole = self.member.len() < MAX_ID;
        if is_whole
            && let Some(value) = self.member.strip_prefix(b"\"id\":")
            && let Ok(id) = serde_json::from_slice::<&RawValue>(value)
        {
            self.id = is_id(id).then(|| id.get().into());
        }
        self.member.clear();
    }
}

pub fn is_id(id: &RawValue) -> bool {
    id.get().starts_with(|c: char| matches!(c, '"' | '-' | '0'..='9'))
}
