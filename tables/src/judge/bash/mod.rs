//! Reads a command line as bash would.

mod parse;
mod rough;
mod words;

use rable::{ListItem, ListOperator, Node, NodeKind};

use super::effects::{Effect, UNKNOWN};
use super::reader::{Reader, TOO_INVOLVED};
use super::wrappers;
use crate::policy::Operation;
use parse::Bodies;
pub use rough::read as read_roughly;

pub const INVALID: &str = "it is not valid shell syntax";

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
    read_roughly(reader, text);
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

/// Each command with the operator after it. The parser nests a list as deep as it is long.
fn flattened(items: &[ListItem]) -> Vec<(&Node, ListOperator)> {
    let mut flat = Vec::new();
    let mut pending: Vec<_> =
        items.iter().rev().map(|item| (&item.command, item.operator)).collect();
    while let Some((command, after)) = pending.pop() {
        match &command.kind {
            NodeKind::List { items } => {
                pending.extend(
                    items.iter().rev().map(|item| (&item.command, item.operator.or(after))),
                );
            }
            _ => flat.push((command, after.unwrap_or(ListOperator::Semi))),
        }
    }
    flat
}

fn compound_redirects(node: &Node) -> &[Node] {
    use NodeKind::*;
    match &node.kind {
        If { redirects, .. }
        | While { redirects, .. }
        | Until { redirects, .. }
        | For { redirects, .. }
        | Select { redirects, .. }
        | ForArith { redirects, .. }
        | Case { redirects, .. }
        | Subshell { redirects, .. }
        | BraceGroup { redirects, .. }
        | ConditionalExpr { redirects, .. }
        | ArithmeticCommand { redirects, .. } => redirects,
        _ => &[],
    }
}

/// Whether the words are `eval "$(COMMAND)"` or `source <(COMMAND)`, and no more.
fn is_eval_of_one_command(words: &[Node]) -> bool {
    use NodeKind::*;
    let [Node { kind: Word { value: program, .. }, .. }, Node { kind: Word { parts, .. }, .. }] =
        words
    else {
        return false;
    };
    let is_quote = |part: &&Node| matches!(&part.kind, WordLiteral { value } if value == "\"");
    let parts: Vec<_> =
        parts.iter().filter(|part| !is_quote(part)).map(|part| &part.kind).collect();
    match (program.as_str(), &parts[..]) {
        ("eval", [CommandSubstitution { command, .. }])
        | ("source" | ".", [ProcessSubstitution { command, .. }]) => {
            matches!(&command.kind, Command { words, .. } if !words.is_empty())
        }
        _ => false,
    }
}
