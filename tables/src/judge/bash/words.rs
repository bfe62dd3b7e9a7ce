//! What a word of bash expands to.

use rable::{Node, NodeKind};

use super::{INVALID, Walk, parse};
use crate::judge::effects::{PIPE, UNKNOWN};
use crate::judge::reader::Reader;

/// How many closing brackets are tried as the end of a substitution.
const MAX_CLOSERS: usize = 16;

/// What the parts of a word so far have left behind.
#[derive(Default)]
struct State {
    /// The quote that is open.
    quote: Option<char>,
    /// Whether a variable stood outside quotes, so that its value is split at spaces.
    splits: bool,
}

impl Walk<'_> {
    pub(super) fn words(&mut self, reader: &mut Reader<'_>, words: &[Node]) -> Vec<String> {
        words.iter().flat_map(|word| self.word(reader, word)).collect()
    }

    /// The words that one expands to, with its substitutions read as the commands that they are.
    pub(super) fn word(&mut self, reader: &mut Reader<'_>, word: &Node) -> Vec<String> {
        let NodeKind::Word { value, parts, .. } = &word.kind else { return Vec::new() };
        if !reader.spend(1) {
            return Vec::new();
        }
        if let Some((_, arithmetic)) = value.split_once("$((")
            && parts.iter().any(|part| matches!(part.kind, NodeKind::ArithmeticExpansion { .. }))
        {
            self.substitutions(reader, arithmetic);
        }
        let (mut words, mut state) = (vec![String::new()], State::default());
        for part in parts {
            let choices = self.part(reader, part, &mut state);
            let bytes = |texts: &[String]| texts.iter().map(String::len).sum::<usize>();
            let copied = bytes(&words) * (choices.len() - 1);
            if !reader
                .spend_on_words(words.len() * choices.len(), copied + words.len() * bytes(&choices))
            {
                return Vec::new();
            }
            if let [only] = &choices[..] {
                for word in &mut words {
                    word.push_str(only);
                }
            } else {
                let with_each =
                    |start| choices.iter().map(move |choice| format!("{start}{choice}"));
                words = words.iter().flat_map(with_each).collect();
            }
        }
        if !state.splits {
            return words;
        }
        let fields: Vec<_> = words.iter().flat_map(|word| word.split_whitespace()).collect();
        if !reader.spend_on_words(fields.len(), 0) {
            return Vec::new();
        }
        fields.into_iter().map(str::to_owned).collect()
    }

    /// Reads the substitutions in text that the parser leaves as text.
    pub(super) fn substitutions(&mut self, reader: &mut Reader<'_>, text: &str) {
        if !reader.spend(text.len()) {
            return;
        }
        let mut rest = text;
        while let Some(start) = rest.find(['$', '`']) {
            let (is_escaped, from) = (rest[..start].ends_with('\\'), &rest[start..]);
            rest = &from[1..];
            let (inner, closer) = match from.strip_prefix("$(") {
                _ if is_escaped => continue,
                Some(inner) if !inner.starts_with('(') => (inner, ')'),
                None if from.starts_with('`') => (rest, '`'),
                _ => continue,
            };
            let mut ends = inner.match_indices(closer).take(MAX_CLOSERS).map(|(end, _)| end);
            let parsed =
                ends.find_map(|end| Some((end, parse::parse(reader, &inner[..end]).ok()?)));
            let Some((end, nodes)) = parsed else {
                return reader.unclear("a substitution in it is not valid shell syntax");
            };
            reader.in_child(|reader| self.all(reader, &nodes));
            rest = &inner[end + 1..];
        }
    }

    /// The texts that a part may stand for: one, or one for each choice in braces.
    fn part(&mut self, reader: &mut Reader<'_>, part: &Node, state: &mut State) -> Vec<String> {
        use NodeKind::*;
        let text = match &part.kind {
            WordLiteral { value } => {
                if state.quote.is_none() && value.starts_with("$(") {
                    reader.unclear(INVALID);
                }
                unquote(value, &mut state.quote)
            }
            AnsiCQuote { decoded: text, .. } | LocaleString { inner: text, .. } => text.clone(),
            BraceExpansion { content } if state.quote.is_some() => content.clone(),
            BraceExpansion { content } => {
                let choices = content.trim_start_matches('{').trim_end_matches('}').split(',');
                self.substitutions(reader, content);
                return choices.map(|choice| unquote(choice, &mut None)).collect();
            }
            ParamExpansion { param, op: None, .. } if param == "PWD" => reader.cwd(),
            CommandSubstitution { command, .. } if is_pwd(command) => reader.cwd(),
            ParamExpansion { param, op: None, .. } if reader.variables.contains_key(param) => {
                state.splits |= state.quote.is_none();
                reader.variables[param].clone()
            }
            ParamExpansion { arg, .. } | ParamIndirect { arg, .. } => {
                self.substitutions(reader, arg.as_deref().unwrap_or_default());
                UNKNOWN.into()
            }
            ProcessSubstitution { .. } => {
                self.node(reader, part);
                PIPE.into()
            }
            _ => {
                self.node(reader, part);
                UNKNOWN.into()
            }
        };
        vec![text]
    }
}

fn is_pwd(command: &Node) -> bool {
    let NodeKind::Command { words, assignments, redirects } = &command.kind else { return false };
    let is_alone = assignments.is_empty() && redirects.is_empty();
    is_alone
        && matches!(&words[..], [Node { kind: NodeKind::Word { value, .. }, .. }] if value == "pwd")
}

/// Takes the quotes and escapes out of a piece of a word. `quote` is the one that is open.
fn unquote(piece: &str, quote: &mut Option<char>) -> String {
    let (mut text, mut chars) = (String::new(), piece.chars().peekable());
    while let Some(c) = chars.next() {
        let is_escape = |next: &char| quote.is_none() || "\"\\$`\n".contains(*next);
        match (c, *quote) {
            ('\\', None | Some('"')) => match chars.next_if(is_escape) {
                Some('\n') => {}
                Some(escaped) => text.push(escaped),
                None => text.push(c),
            },
            ('"' | '\'', None) => *quote = Some(c),
            (_, Some(open)) if c == open => *quote = None,
            _ => text.push(c),
        }
    }
    text
}
