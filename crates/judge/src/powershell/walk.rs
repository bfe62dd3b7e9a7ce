//! Walks PowerShell's text. Statements hold words, and words hold statements.

use skillbake_catalog::policy::Operation;

use super::cmdlets::{self, Word};
use super::cursor::{Cursor, INVALID};
use crate::args::is_one_of;
use crate::effects::{Effect, UNKNOWN};
use crate::reader::Reader;

/// Their conditions and blocks are read like any other group.
const KEYWORDS: &str = "if elseif else for foreach while do until switch try catch finally \
    function filter param begin process end break continue exit class enum using trap default";

#[derive(Default)]
struct Statement {
    words: Vec<Word>,
    /// The variable that gets its value.
    target: Option<String>,
    /// Whether `&` stands before it, so that any value names a command.
    is_call: bool,
    /// What the command before it in a pipeline gave.
    input: Vec<String>,
}

pub fn read(reader: &mut Reader<'_>, text: &str) {
    Cursor { rest: text }.statements(reader, None);
}

impl Cursor<'_> {
    /// Reads up to and with the closing bracket, and returns the last statement's value.
    fn statements(&mut self, reader: &mut Reader<'_>, closer: Option<char>) -> Vec<String> {
        if !reader.descend() {
            self.rest = "";
            return Vec::new();
        }
        let (mut statement, mut value) = (Statement::default(), Vec::new());
        let mut is_conditional = false;
        while reader.spend(1) {
            self.skip_blanks();
            let next = self.rest.chars().next();
            let is_boundary = match next {
                None | Some(';' | '\n' | '|' | ')' | '}') => true,
                Some('&') => !statement.words.is_empty(),
                Some(_) => false,
            };
            if !is_boundary {
                self.extend(reader, &mut statement);
                continue;
            }
            let before = reader.folders.clone();
            if !statement.words.is_empty() {
                value = finish(reader, &statement);
            }
            if is_conditional {
                reader.may_be_in(&before);
            }
            is_conditional = self.take("&&") || self.take("||");
            if is_conditional {
                statement = Statement::default();
            } else if self.take("|") {
                reader.variables.insert("$_".into(), value.join(" "));
                statement = Statement {
                    input: value.clone(),
                    target: statement.target,
                    ..Statement::default()
                };
                self.rest = self.rest.trim_start();
            } else if self.take(";") || self.take("\n") || self.take("&") {
                statement = Statement::default();
            } else {
                if self.next() != closer {
                    reader.unclear(INVALID);
                }
                if next.is_none() || closer.is_some() {
                    break;
                }
                statement = Statement::default();
            }
        }
        reader.ascend();
        value
    }

    /// Reads the next word or operator of a statement.
    fn extend(&mut self, reader: &mut Reader<'_>, statement: &mut Statement) {
        let after_stream = self.rest.strip_prefix(['*', '1', '2', '3', '4', '5', '6']);
        if let Some(target) = after_stream.unwrap_or(self.rest).strip_prefix('>') {
            self.rest = target.trim_start_matches('>');
            self.skip_blanks();
            let is_merge = self.take("&");
            for path in self.word(reader).values {
                if !is_merge {
                    reader.apply(Effect::Touch(Operation::Write, path), None);
                }
            }
        } else if self.take("&") {
            statement.is_call = true;
        } else if self.take(",") {
            self.rest = self.rest.trim_start();
            let more = self.word(reader).values;
            if let Some(list) = statement.words.last_mut() {
                list.values.extend(more);
            }
        } else if statement.words.is_empty()
            && let Some(name) = self.assignment()
        {
            statement.target = Some(name);
        } else {
            statement.words.push(self.word(reader));
        }
    }

    /// Reads a word, with the groups in it read as the commands that they are.
    fn word(&mut self, reader: &mut Reader<'_>) -> Word {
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
}

/// Runs a statement, and returns its value.
fn finish(reader: &mut Reader<'_>, statement: &Statement) -> Vec<String> {
    let value = evaluate(reader, &statement.words, statement);
    reader.spend_on_words(value.len(), value.iter().map(String::len).sum());
    if let Some(name) = &statement.target {
        reader.variables.insert(name.clone(), value.join(" "));
    }
    value
}

fn evaluate(reader: &mut Reader<'_>, mut words: &[Word], statement: &Statement) -> Vec<String> {
    let is_word = |word: &Word, names: &str| {
        word.is_bare && word.values.iter().all(|text| is_one_of(&text.to_lowercase(), names))
    };
    match words {
        [first, rest @ ..] if is_word(first, "return throw") => words = rest,
        [first, second, rest @ ..] if !first.is_bare && is_word(second, "in") => words = rest,
        _ => {}
    }
    match words {
        [first, ..] if is_word(first, KEYWORDS) => {}
        [block] if block.values.is_empty() => {}
        [first, ..] if first.is_bare || statement.is_call => {
            return cmdlets::run(reader, words, &statement.input);
        }
        [only] => return only.values.clone(),
        _ => {}
    }
    vec![UNKNOWN.into()]
}
