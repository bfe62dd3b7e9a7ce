//! Takes PowerShell's smallest pieces off the start of a text.

use crate::reader::Reader;

pub const INVALID: &str = "it is not valid PowerShell";

pub struct Cursor<'t> {
    pub rest: &'t str,
}

impl<'t> Cursor<'t> {
    /// Takes `$name =`, or a hash table's `name =`, and returns the name.
    pub fn assignment(&mut self) -> Option<String> {
        let is_in_name = |c: char| c.is_alphanumeric() || "$_:.[]".contains(c);
        let (name, rest) = self.rest.split_at(self.rest.find(|c| !is_in_name(c))?);
        let rest = rest.trim_start_matches([' ', '\t']);
        self.rest = rest.strip_prefix('=').or(rest.strip_prefix("+="))?;
        Some(name.to_lowercase())
    }

    /// Spaces, comments and escaped line ends.
    pub fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            if self.take("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, after)| after);
            } else if self.take("#") {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if !self.take("`\n") && !self.take("`\r\n") {
                return;
            }
        }
    }

    pub fn take(&mut self, text: &str) -> bool {
        let after = self.rest.strip_prefix(text);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    pub fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Takes the colon of `-Path:a`, where the value is a word of its own. A switch keeps its
    /// `:$false`.
    pub fn take_parameter_colon(&mut self) -> bool {
        let is_switch = [":$true", ":$false"].iter().any(|value| {
            self.rest.get(..value.len()).is_some_and(|start| start.eq_ignore_ascii_case(value))
        });
        !is_switch && self.take(":")
    }

    /// Takes members such as `.Length`, and returns whether the value is still the same path.
    pub fn skip_members(&mut self) -> bool {
        let mut is_same = true;
        while self.take(".") {
            is_same &= ["fullname", "path"].contains(&self.name("").to_lowercase().as_str());
        }
        is_same
    }

    /// Takes letters, digits, underscores and `others`.
    pub fn name(&mut self, others: &str) -> &'t str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_' && !others.contains(c));
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        name
    }

    /// Takes the text up to and with `closer`, and returns what stood before that.
    pub fn until(&mut self, reader: &mut Reader<'_>, closer: &str) -> &'t str {
        let Some((text, after)) = self.rest.split_once(closer) else {
            reader.unclear(INVALID);
            return std::mem::take(&mut self.rest);
        };
        self.rest = after;
        text
    }
}
