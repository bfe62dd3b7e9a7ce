//! What a word of PowerShell stands for.

use super::{Cursor, INVALID, Word, cmdlets};
use crate::judge::effects::UNKNOWN;
use crate::judge::reader::Reader;

impl Cursor<'_> {
    /// Reads a word, with the groups in it read as the commands that they are.
    pub(super) fn word(&mut self, reader: &mut Reader<'_>) -> Word {
        if self.take("{") || self.take("@{") {
            reader.perhaps(|reader| drop(self.statements(reader, Some('}'))));
            return Word { values: Vec::new(), is_bare: false };
        }
        if self.take("(") || self.take("@(") {
            let mut values = self.statements(reader, Some(')'));
            if !self.skip_members() {
                values = vec![UNKNOWN.into()];
            }
            return Word { values, is_bare: false };
        }
        let first =
            self.rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let is_number = !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit());
        let is_bare = !is_number && !self.rest.starts_with(['\'', '"', '$', '@', '[', '!']);
        let mut text = String::new();
        while let Some(c) = self.rest.chars().next()
            && !c.is_whitespace()
            && !";|&,{})>".contains(c)
            && reader.spend(1)
        {
            if self.take("@'") {
                text += self.until(reader, "\n'@");
            } else if self.take("@\"") {
                let body = self.until(reader, "\n\"@");
                text += &Cursor { rest: body }.expanded(reader, None);
            } else if self.take("'") {
                text += self.until(reader, "'");
            } else if self.take("\"") {
                text += &self.expanded(reader, Some('"'));
            } else if self.take("$") {
                let value = self.variable(reader);
                text += &if self.skip_members() { value } else { UNKNOWN.into() };
            } else if self.take("(") {
                let arguments = self.statements(reader, Some(')'));
                if is_bare {
                    return Word { values: vec![text], is_bare };
                }
                cmdlets::call_method(reader, &text, &arguments);
                text = UNKNOWN.into();
            } else if text.starts_with('-')
                && is_bare
                && !text.starts_with("--")
                && self.take_parameter_colon()
            {
                break;
            } else {
                self.take("`");
                text.extend(self.next());
            }
        }
        reader.spend_on_words(1, text.len());
        Word { values: vec![text], is_bare }
    }

    /// The text of a string in double quotes, or of the rest.
    fn expanded(&mut self, reader: &mut Reader<'_>, closer: Option<char>) -> String {
        let mut text = String::new();
        while reader.spend(1) {
            match self.next() {
                next if next == closer => break,
                Some('`') => text.extend(self.next()),
                Some('$') => text += &self.variable(reader),
                Some(c) => text.push(c),
                None => {
                    reader.unclear(INVALID);
                    break;
                }
            }
        }
        text
    }

    /// The value of what follows a `$`.
    fn variable(&mut self, reader: &mut Reader<'_>) -> String {
        if self.take("(") {
            return self.statements(reader, Some(')')).join(" ");
        }
        let name = if self.take("{") { self.until(reader, "}") } else { self.name(":") };
        let value = match name.to_lowercase().as_str() {
            "" => "$".into(),
            "home" | "env:home" | "env:userprofile" => "~".into(),
            "env:temp" | "env:tmp" | "env:tmpdir" => "/tmp".into(),
            "null" => "/dev/null".into(),
            "true" | "false" => name.to_lowercase(),
            "pwd" => reader.cwd(),
            name => reader.variables.get(&format!("${name}")).cloned().unwrap_or(UNKNOWN.into()),
        };
        reader.spend(value.len());
        value
    }

    /// Takes the colon of `-Path:a`, where the value is a word of its own. A switch keeps its
    /// `:$false`.
    fn take_parameter_colon(&mut self) -> bool {
        let is_switch = [":$true", ":$false"].iter().any(|value| {
            self.rest.get(..value.len()).is_some_and(|start| start.eq_ignore_ascii_case(value))
        });
        !is_switch && self.take(":")
    }

    /// Takes members such as `.Length`, and returns whether the value is still the same path.
    fn skip_members(&mut self) -> bool {
        let mut is_same = true;
        while self.take(".") {
            is_same &= ["fullname", "path"].contains(&self.name("").to_lowercase().as_str());
        }
        is_same
    }
}

impl<'t> Cursor<'t> {
    /// Takes letters, digits, underscores and `others`.
    fn name(&mut self, others: &str) -> &'t str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_' && !others.contains(c));
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        name
    }

    /// Takes the text up to and with `closer`, and returns what stood before that.
    fn until(&mut self, reader: &mut Reader<'_>, closer: &str) -> &'t str {
        let Some((text, after)) = self.rest.split_once(closer) else {
            reader.unclear(INVALID);
            return std::mem::take(&mut self.rest);
        };
        self.rest = after;
        text
    }
}
