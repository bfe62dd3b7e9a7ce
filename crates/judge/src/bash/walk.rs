//! Walks bash's syntax tree. Commands hold words, and words hold commands.

use rable::{ListItem, ListOperator, Node, NodeKind};
use skillbake_catalog::policy::Operation;

use super::parse::{self, Bodies, INVALID};
use super::rough;
use super::syntax::{compound_redirects, flattened, is_eval_of_one_command, is_pwd, unquote};
use crate::effects::{Effect, PIPE, UNKNOWN};
use crate::reader::{Reader, TOO_INVOLVED};
use crate::{braces, wrappers};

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

/// Walks the tree of one text.
struct Walk<'t> {
    bodies: Bodies<'t>,
}

pub fn read(reader: &mut Reader<'_>, text: &str) {
    if !reader.spend(text.len() / 64) {
        return;
    }
    let (shortened, bodies) = parse::set_bodies_aside(text);
    let mut walk = Walk { bodies };
    let cause = match parse::parse(reader, &shortened) {
        Ok(nodes) => {
            walk.all(reader, &nodes);
            if walk.bodies.were_all_found() {
                return;
            }
            TOO_INVOLVED
        }
        Err(cause) => cause,
    };
    // Bash runs the lines before one that it cannot parse, and has no such bounds as ours.
    reader.unclear(cause);
    rough::read(reader, text);
}

impl Walk<'_> {
    fn all<'n>(&mut self, reader: &mut Reader<'_>, nodes: impl IntoIterator<Item = &'n Node>) {
        for node in nodes {
            self.node(reader, node);
        }
    }

    fn node(&mut self, reader: &mut Reader<'_>, node: &Node) {
        reader.nested(|reader| self.kind(reader, node));
    }

    fn perhaps(&mut self, reader: &mut Reader<'_>, node: &Node) {
        reader.perhaps(|reader| self.node(reader, node));
    }

    fn in_child(&mut self, reader: &mut Reader<'_>, node: &Node) {
        reader.in_child(|reader| self.kind(reader, node));
    }

    fn kind(&mut self, reader: &mut Reader<'_>, node: &Node) {
        use NodeKind::*;
        // The files are opened before the command can change the working folder.
        self.all(reader, compound_redirects(node));
        match &node.kind {
            Command { assignments, words, redirects } => {
                self.command(reader, assignments, words, redirects)
            }
            Pipeline { commands, .. } => {
                for command in commands {
                    self.in_child(reader, command);
                }
            }
            List { items } => self.list(reader, items),
            If { condition, then_body, else_body, .. } => {
                let before = reader.folders.clone();
                self.node(reader, condition);
                self.node(reader, then_body);
                let after_then = std::mem::replace(&mut reader.folders, before);
                self.all(reader, else_body.as_deref());
                reader.may_be_in(&after_then);
            }
            While { condition, body, .. } | Until { condition, body, .. } => {
                self.node(reader, condition);
                self.perhaps(reader, body);
            }
            For { var, words, body, .. } | Select { var, words, body, .. } => {
                let mut values = self.words(reader, words.as_deref().unwrap_or_default());
                if values.is_empty() {
                    values.push(UNKNOWN.into());
                }
                for value in values {
                    let is_certain = !value.contains(UNKNOWN);
                    reader.variables.insert(var.clone(), value);
                    if is_certain { self.node(reader, body) } else { self.perhaps(reader, body) }
                }
            }
            ForArith { init, cond, incr, body, .. } => {
                for text in [init, cond, incr] {
                    self.substitutions(reader, text);
                }
                self.perhaps(reader, body);
            }
            Case { word, patterns, .. } => {
                self.node(reader, word);
                for arm in patterns {
                    reader.perhaps(|reader| self.all(reader, arm.patterns.iter().chain(&arm.body)));
                }
            }
            Subshell { body: inner, .. }
            | CommandSubstitution { command: inner, .. }
            | ProcessSubstitution { command: inner, .. }
            | Coproc { command: inner, .. } => self.in_child(reader, inner),
            Function { body, .. } => self.perhaps(reader, body),
            BraceGroup { body: inner, .. }
            | ConditionalExpr { body: inner, .. }
            | Negation { pipeline: inner }
            | Time { pipeline: inner, .. }
            | UnaryTest { operand: inner, .. }
            | CondNot { operand: inner }
            | CondParen { inner } => self.node(reader, inner),
            BinaryTest { left, right, .. } | CondAnd { left, right } | CondOr { left, right } => {
                self.all(reader, [&**left, right])
            }
            HereDoc { content, delimiter, quoted: true, .. } => {
                self.bodies.mark_found(content, delimiter)
            }
            ArithmeticCommand { raw_content: text, .. }
            | CondTerm { value: text, .. }
            | HereDoc { content: text, .. } => self.substitutions(reader, text),
            Redirect { op, target, .. } => self.redirect(reader, op, target),
            Word { .. } => drop(self.word(reader, node)),
            Array { elements } => self.all(reader, elements),
            _ => {}
        }
    }

    fn list(&mut self, reader: &mut Reader<'_>, items: &[ListItem]) {
        use ListOperator::*;
        let ends_chain =
            |(_, operator): &(&Node, ListOperator)| matches!(operator, Semi | Background);
        for chain in flattened(items).split_inclusive(ends_chain) {
            if chain.last().is_some_and(|(_, operator)| *operator == Background) {
                reader.in_child(|reader| self.chain(reader, chain));
            } else {
                self.chain(reader, chain);
            }
        }
    }

    /// Commands that `&&` and `||` join. The first runs for certain, and the chain may end after any.
    fn chain(&mut self, reader: &mut Reader<'_>, chain: &[(&Node, ListOperator)]) {
        let start = reader.folders.clone();
        self.node(reader, chain[0].0);
        let mut ends = reader.folders.clone();
        for pair in chain.windows(2) {
            let (is_fallback, command) = (pair[0].1 == ListOperator::Or, pair[1].0);
            let on_success = reader.folders.clone();
            if is_fallback {
                // What failed may have been the `cd`.
                reader.may_be_in(&start);
            }
            let before = reader.folders.clone();
            self.node(reader, command);
            if reader.folders == before {
                reader.folders = on_success;
                continue;
            }
            if is_fallback {
                reader.may_be_in(&on_success);
            }
            let moved = reader.folders.clone();
            reader.may_be_in(&ends);
            ends = std::mem::replace(&mut reader.folders, moved);
        }
        reader.may_be_in(&ends);
    }

    fn command(
        &mut self,
        reader: &mut Reader<'_>,
        assignments: &[Node],
        words: &[Node],
        redirects: &[Node],
    ) {
        for assignment in assignments {
            let text = self.word(reader, assignment).join(" ");
            reader.apply(Effect::Assign(text), None);
        }
        let expanded = self.words(reader, words);
        let sets_tool_up = is_eval_of_one_command(words)
            && reader.last_run().is_some_and(|run| wrappers::prints_setup(&run.program, &run.args));
        self.all(reader, redirects);
        if sets_tool_up {
            return;
        }
        let input = redirects.iter().find_map(|redirect| match &redirect.kind {
            NodeKind::HereDoc { content, .. } => Some(self.bodies.whole(content)),
            NodeKind::Redirect { op, target, .. } if op == "<<<" => {
                Some(self.word(reader, target).join(" "))
            }
            NodeKind::Redirect { op, .. } if op == "<" => Some(String::new()),
            _ => None,
        });
        // Copying text is much cheaper than reading it.
        if reader.spend(input.as_ref().map_or(0, String::len) / 64) {
            reader.run(&expanded, input.as_deref());
        }
    }

    fn redirect(&mut self, reader: &mut Reader<'_>, op: &str, target: &Node) {
        for path in self.word(reader, target) {
            let is_descriptor =
                op.contains('&') && path.chars().all(|c| c.is_ascii_digit() || c == '-');
            if !is_descriptor && op != "<<<" {
                let operation = if op.contains('>') { Operation::Write } else { Operation::Read };
                reader.apply(Effect::Touch(operation, path), None);
            }
        }
    }
}

/// What words expand to.
impl Walk<'_> {
    fn words(&mut self, reader: &mut Reader<'_>, words: &[Node]) -> Vec<String> {
        words.iter().flat_map(|word| self.word(reader, word)).collect()
    }

    /// The words that one expands to, with its substitutions read as the commands that they are.
    fn word(&mut self, reader: &mut Reader<'_>, word: &Node) -> Vec<String> {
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
    fn substitutions(&mut self, reader: &mut Reader<'_>, text: &str) {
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
                let choices = braces::expand(content).unwrap_or_else(|| {
                    reader.unclear(braces::TOO_MANY);
                    content.split(['{', ',', '}']).map(str::to_owned).collect()
                });
                self.substitutions(reader, content);
                return choices.iter().map(|choice| unquote(choice, &mut None)).collect();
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
