//! Small questions about a piece of bash's syntax tree.

use rable::{ListItem, ListOperator, Node, NodeKind};

/// Each command with the operator after it. The parser nests a list as deep as it is long.
pub fn flattened(items: &[ListItem]) -> Vec<(&Node, ListOperator)> {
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

pub fn compound_redirects(node: &Node) -> &[Node] {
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
pub fn is_eval_of_one_command(words: &[Node]) -> bool {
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

pub fn is_pwd(command: &Node) -> bool {
    let NodeKind::Command { words, assignments, redirects } = &command.kind else { return false };
    let is_alone = assignments.is_empty() && redirects.is_empty();
    is_alone
        && matches!(&words[..], [Node { kind: NodeKind::Word { value, .. }, .. }] if value == "pwd")
}

/// Takes the quotes and escapes out of a piece of a word. `quote` is the one that is open.
pub fn unquote(piece: &str, quote: &mut Option<char>) -> String {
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
