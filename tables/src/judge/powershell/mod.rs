//! Reads a command line as PowerShell would, as far as its commands and their words go. It does
//! not evaluate expressions.

mod cmdlets;
mod words;

use super::args::is_one_of;
use super::effects::{Effect, UNKNOWN};
use super::reader::Reader;
use crate::policy::Operation;

const INVALID: &str = "it is not valid PowerShell";

/// Their conditions and blocks are read like any other group.
const KEYWORDS: &str = "if elseif else for foreach while do until switch try catch finally \
    function filter param begin process end break continue exit class enum using trap default";

struct Cursor<'t> {
    rest: &'t str,
}

struct Word {
    /// Several, where commas make it a list.
    values: Vec<String>,
    /// Whether it starts as plain text, and so may name a command or a parameter.
    is_bare: bool,
}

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

    /// Takes `$name =`, or a hash table's `name =`, and returns the name.
    fn assignment(&mut self) -> Option<String> {
        let is_in_name = |c: char| c.is_alphanumeric() || "$_:.[]".contains(c);
        let (name, rest) = self.rest.split_at(self.rest.find(|c| !is_in_name(c))?);
        let rest = rest.trim_start_matches([' ', '\t']);
        self.rest = rest.strip_prefix('=').or(rest.strip_prefix("+="))?;
        Some(name.to_lowercase())
    }

    /// Spaces, comments and escaped line ends.
    fn skip_blanks(&mut self) {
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

    fn take(&mut self, text: &str) -> bool {
        let after = self.rest.strip_prefix(text);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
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
