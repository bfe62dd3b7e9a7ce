//! Reads a command line as bash would, and lists the programs that it runs and the files that
//! it touches.

use std::collections::HashMap;

use rable::{Node, NodeKind};
use skillbake_tables::paths;
use skillbake_tables::policy::Operation;

use super::Project;
use super::effects::{self, Effect};

/// Within these, the parser's stack and time stay small.
const MAX_LENGTH: usize = 64 << 10;
const MAX_SUBSTITUTIONS: usize = 64;
const MAX_EXPANSIONS: usize = 200;
const MAX_BRACKETS: usize = 2000;
const MAX_DEPTH: usize = 12;
const MAX_STEPS: usize = 20_000;

/// Stands for text that is known only when the command runs.
pub const UNKNOWN: char = '…';

#[derive(Default)]
pub struct Script {
    pub runs: Vec<Run>,
    pub touches: Vec<Touch>,
    /// Why some of it cannot be told.
    pub unclear: Option<&'static str>,
}

pub struct Run {
    /// Without its folder, in lower case.
    pub program: String,
    pub args: Vec<String>,
}

pub struct Touch {
    pub operation: Operation,
    pub path: String,
    pub cwd: String,
    /// Whether it takes in all that is below the path.
    pub recursive: bool,
}

struct Reader<'p> {
    project: &'p Project,
    script: Script,
    cwd: String,
    /// Where `cd -` leads, and where `popd` does.
    previous: String,
    stack: Vec<String>,
    variables: HashMap<String, String>,
    depth: usize,
    steps: usize,
}

pub fn read(command: &str, project: &Project, folder: &str) -> Script {
    let variables = HashMap::from([("HOME".into(), "~".into())]);
    let (cwd, previous) = (project.cwd.clone(), project.cwd.clone());
    let mut reader = Reader {
        project,
        script: Script::default(),
        cwd,
        previous,
        stack: Vec::new(),
        variables,
        depth: 0,
        steps: 0,
    };
    reader.enter(folder);
    reader.source(command);
    reader.script
}

fn parse(text: &str) -> Result<Vec<Node>, &'static str> {
    let limits: [(&[&str], usize); 3] = [
        (&["$(", "<(", ">("], MAX_SUBSTITUTIONS),
        (&["${", "$["], MAX_EXPANSIONS),
        (&["(", "{"], MAX_BRACKETS),
    ];
    let is_past = |(marks, limit): &(&[&str], usize)| {
        marks.iter().map(|mark| text.matches(mark).count()).sum::<usize>() > *limit
    };
    if text.len() > MAX_LENGTH || limits.iter().any(is_past) {
        return Err("it is too long or too involved");
    }
    let parsed = std::panic::catch_unwind(|| rable::parse(text, true));
    parsed.ok().and_then(Result::ok).ok_or("it is not valid shell syntax")
}

impl Reader<'_> {
    fn source(&mut self, text: &str) {
        match parse(text) {
            Ok(nodes) => self.nested(|reader| reader.all(&nodes)),
            Err(cause) => self.unclear(cause),
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            return self.unclear("it is nested too deeply");
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    /// What a child process does to its working folder stays with it.
    fn in_child(&mut self, read: impl FnOnce(&mut Self)) {
        let cwd = self.cwd.clone();
        self.nested(read);
        self.cwd = cwd;
    }

    fn all<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) {
        nodes.into_iter().for_each(|node| self.node(node));
    }

    fn node(&mut self, node: &Node) {
        use NodeKind::*;
        match &node.kind {
            Command { assignments, words, redirects } => {
                self.command(assignments, words, redirects)
            }
            Pipeline { commands, .. } => self.all(commands),
            List { items } => {
                // The parser nests a long list to the left, as deep as it is long.
                let mut pending: Vec<_> = items.iter().rev().collect();
                while let Some(item) = pending.pop() {
                    match &item.command.kind {
                        List { items } => pending.extend(items.iter().rev()),
                        _ => self.node(&item.command),
                    }
                }
            }
            If { condition, then_body, else_body, redirects } => self.all(
                [condition, then_body]
                    .into_iter()
                    .chain(else_body)
                    .map(Box::as_ref)
                    .chain(redirects),
            ),
            While { condition, body, redirects } | Until { condition, body, redirects } => {
                self.all([&**condition, body].into_iter().chain(redirects))
            }
            For { var, words, body, redirects } | Select { var, words, body, redirects } => {
                let values: Vec<_> =
                    words.iter().flatten().flat_map(|word| self.word(word)).collect();
                for value in if values.is_empty() { vec![UNKNOWN.into()] } else { values } {
                    self.variables.insert(var.clone(), value);
                    if self.step() {
                        self.node(body);
                    }
                }
                self.all(redirects);
            }
            ForArith { init, cond, incr, body, redirects } => {
                [init, cond, incr].into_iter().for_each(|text| self.substitutions(text));
                self.all([&**body].into_iter().chain(redirects));
            }
            Case { word, patterns, redirects } => {
                let arms = patterns.iter().flat_map(|arm| arm.patterns.iter().chain(&arm.body));
                self.all([&**word].into_iter().chain(arms).chain(redirects));
            }
            Subshell { body, redirects } => {
                self.in_child(|reader| reader.all([&**body].into_iter().chain(redirects)))
            }
            BraceGroup { body, redirects } | ConditionalExpr { body, redirects } => {
                self.all([&**body].into_iter().chain(redirects))
            }
            CommandSubstitution { command, .. }
            | ProcessSubstitution { command, .. }
            | Coproc { command, .. } => self.in_child(|reader| reader.node(command)),
            Function { body: inner, .. }
            | Negation { pipeline: inner }
            | Time { pipeline: inner, .. } => self.node(inner),
            UnaryTest { operand: inner, .. } | CondNot { operand: inner } | CondParen { inner } => {
                self.node(inner)
            }
            BinaryTest { left, right, .. } | CondAnd { left, right } | CondOr { left, right } => {
                self.nested(|reader| reader.all([&**left, right]))
            }
            ArithmeticCommand { raw_content, redirects, .. } => {
                self.substitutions(raw_content);
                self.all(redirects);
            }
            CondTerm { value: text, .. } | HereDoc { content: text, quoted: false, .. } => {
                self.substitutions(text)
            }
            Redirect { op, target, .. } => {
                for path in self.word(target) {
                    let is_descriptor =
                        op.contains('&') && path.chars().all(|c| c.is_ascii_digit() || c == '-');
                    if !is_descriptor && op != "<<<" {
                        self.touch(
                            if op.contains('>') { Operation::Write } else { Operation::Read },
                            path,
                        );
                    }
                }
            }
            Word { .. } => drop(self.word(node)),
            Array { elements } => self.all(elements),
            _ => {}
        }
    }

    fn command(&mut self, assignments: &[Node], words: &[Node], redirects: &[Node]) {
        for assignment in assignments {
            let text = self.word(assignment).join(" ");
            self.assign(&text);
        }
        let words: Vec<_> = words.iter().flat_map(|word| self.word(word)).collect();
        self.all(redirects);
        let input = redirects.iter().find_map(|redirect| match &redirect.kind {
            NodeKind::HereDoc { content, .. } => Some(content.clone()),
            NodeKind::Redirect { op, target, .. } if op == "<<<" => {
                Some(self.word(target).join(" "))
            }
            NodeKind::Redirect { op, .. } if op == "<" => Some(String::new()),
            _ => None,
        });
        self.run(&words, input.as_deref());
    }

    /// `input` is the command's standard input, if that is known not to come down a pipe.
    fn run(&mut self, words: &[String], input: Option<&str>) {
        let Some((written, args)) = words.split_first().filter(|_| self.step()) else { return };
        let program = paths::program(written);
        if program.contains([UNKNOWN, '*', '?']) || (program.contains('[') && program != "[") {
            self.unclear("a program's name is known only when it runs");
        }
        if written.contains('/') {
            self.touch(Operation::Execute, written.clone());
        }
        for effect in effects::of(&program, args) {
            match effect {
                Effect::Touch(operation, path) => self.touch(operation, path),
                Effect::Fill(path) => self.touch_as(Operation::Write, path, true),
                Effect::Run(words) => self.nested(|reader| reader.run(&words, input)),
                Effect::Script(text) => self.in_child(|reader| reader.source(&text)),
                Effect::ScriptFromInput => match input {
                    Some(text) => self.in_child(|reader| reader.source(text)),
                    None => self.unclear("a shell reads its commands from a pipe"),
                },
                Effect::Enter(path) => self.enter(&path),
                Effect::Push(path) => {
                    self.stack.push(self.cwd.clone());
                    self.cwd = self.project.enter(&self.cwd, &path);
                }
                Effect::Pop => self.cwd = self.stack.pop().unwrap_or(self.cwd.clone()),
                Effect::Assign(text) => self.assign(&text),
            }
        }
        self.script.runs.push(Run { program, args: args.into() });
    }

    /// The words that one expands to, with its substitutions read as the commands that they are.
    fn word(&mut self, word: &Node) -> Vec<String> {
        let NodeKind::Word { value, parts, .. } = &word.kind else { return Vec::new() };
        let (mut words, mut quote) = (vec![String::new()], None);
        let mut splits = false;
        for part in parts {
            let choices = match &part.kind {
                NodeKind::WordLiteral { value } => {
                    if quote.is_none() && value.starts_with("$(") {
                        self.unclear("it is not valid shell syntax");
                    }
                    vec![unquote(value, &mut quote)]
                }
                NodeKind::AnsiCQuote { decoded: text, .. }
                | NodeKind::LocaleString { inner: text, .. } => vec![text.clone()],
                NodeKind::BraceExpansion { content } if quote.is_some() => vec![content.clone()],
                NodeKind::BraceExpansion { content } => content[1..content.len() - 1]
                    .split(',')
                    .map(|choice| unquote(choice, &mut None))
                    .collect(),
                NodeKind::ParamExpansion { param, op: None, .. } if param == "PWD" => {
                    vec![self.cwd.clone()]
                }
                NodeKind::CommandSubstitution { command, .. } if is_pwd(command) => {
                    vec![self.cwd.clone()]
                }
                NodeKind::ParamExpansion { param, op: None, .. }
                    if self.variables.contains_key(param) =>
                {
                    splits |= quote.is_none();
                    vec![self.variables[param].clone()]
                }
                NodeKind::ParamExpansion { arg, .. } | NodeKind::ParamIndirect { arg, .. } => {
                    self.substitutions(arg.as_deref().unwrap_or_default());
                    vec![UNKNOWN.into()]
                }
                NodeKind::ArithmeticExpansion { .. } => {
                    self.substitutions(value.split_once("$((").map_or("", |(_, inner)| inner));
                    vec![UNKNOWN.into()]
                }
                _ => {
                    self.node(part);
                    vec![UNKNOWN.into()]
                }
            };
            if words.len() * choices.len() > 256
                || words.len() * words[0].len() + choices[0].len() > MAX_LENGTH
            {
                self.unclear("it expands to too much");
                break;
            }
            words = words
                .iter()
                .flat_map(|start| choices.iter().map(move |choice| format!("{start}{choice}")))
                .collect();
        }
        if splits {
            words.iter().flat_map(|word| word.split_whitespace()).map(str::to_owned).collect()
        } else {
            words
        }
    }

    /// Reads the substitutions in text that the parser leaves as text.
    fn substitutions(&mut self, text: &str) {
        let mut rest = text;
        while let Some(start) = [rest.find("$("), rest.find('`')].into_iter().flatten().min() {
            let (is_escaped, from) = (rest[..start].ends_with('\\'), &rest[start..]);
            rest = &from[1..];
            if is_escaped || from.starts_with("$((") {
                continue;
            }
            let (opening, closer) = if from.starts_with('`') { (1, '`') } else { (2, ')') };
            let mut ends =
                from[opening..].match_indices(closer).take(16).map(|(at, _)| opening + at);
            match ends
                .find_map(|end| Some((end, parse(&from[opening..end]).ok()?)))
                .filter(|_| self.step())
            {
                Some((end, nodes)) => {
                    self.in_child(|reader| reader.all(&nodes));
                    rest = &from[end + 1..];
                }
                None => return self.unclear("a substitution in it is not valid shell syntax"),
            }
        }
    }

    fn enter(&mut self, path: &str) {
        if !path.contains(UNKNOWN) {
            let next =
                self.project.enter(&self.cwd, if path == "-" { &self.previous } else { path });
            self.previous = std::mem::replace(&mut self.cwd, next);
        }
    }

    fn assign(&mut self, text: &str) {
        self.variables
            .extend(text.split_once('=').map(|(name, value)| (name.into(), value.into())));
    }

    fn touch(&mut self, operation: Operation, path: String) {
        self.touch_as(operation, path, operation == Operation::Delete);
    }

    fn touch_as(&mut self, operation: Operation, path: String, recursive: bool) {
        // Where the start is unknown, the end may still be a name that a rule protects anywhere.
        let path = if path.starts_with(UNKNOWN) { format!("./{path}") } else { path };
        if self.step() {
            self.script.touches.push(Touch { operation, path, cwd: self.cwd.clone(), recursive });
        }
    }

    fn step(&mut self) -> bool {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            self.unclear("it is too long or too involved");
        }
        self.steps <= MAX_STEPS
    }

    fn unclear(&mut self, cause: &'static str) {
        self.script.unclear.get_or_insert(cause);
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
        match (c, *quote) {
            ('"' | '\'', None) => *quote = Some(c),
            (_, Some(open)) if c == open => *quote = None,
            ('\\', None) => text.extend(chars.next().filter(|next| *next != '\n')),
            ('\\', Some('"')) => text.extend(
                chars
                    .next_if(|next| "\"\\$`\n".contains(*next))
                    .map_or(Some(c), |next| (next != '\n').then_some(next)),
            ),
            _ => text.push(c),
        }
    }
    text
}
