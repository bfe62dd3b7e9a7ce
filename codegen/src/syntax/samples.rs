//! Tells the code in a Markdown text that is meant to be run from the code that is only shown.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// The languages of blocks, each list parted by spaces. Claude Code itself runs a block of `!`.
const SHELLS: &str =
    "! sh bash zsh fish shell console shell-session terminal powershell pwsh ps1 bat batch cmd";
const DOCUMENTS: &str = "markdown md mdx rst json jsonc json5 jsonl yaml yml toml ini xml html \
    csv diff patch log output tree mermaid dot";
const PLAIN: &str = "text txt plain plaintext";
/// The first words that make a command of a line, in a block that does not say what it holds.
const COMMANDS: &str = "$ . bash sh zsh pwsh source python python3 uv uvx node npx bun deno ruby \
    perl cat cp cd run read load";

/// What a place in a text is part of.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Prose,
    /// Backticks in prose.
    Span,
    /// A command in a block.
    Command,
    /// A block of a program, or one that does not say what it holds.
    Code,
    /// A block that shows a document, a tree or a program's output.
    Sample,
}

/// The parts of a text that are not prose, in order.
pub struct Settings(Vec<(Range<usize>, Setting)>);

impl Settings {
    pub fn of(text: &str) -> Self {
        // A prompt's tags, such as `<example>`, would open a block of HTML that hides the fences.
        let without_tags = text.replace('<', "x");
        let mut parts = Vec::new();
        for (event, span) in Parser::new(&without_tags).into_offset_iter() {
            match event {
                Event::Code(_) => parts.push((span, Setting::Span)),
                Event::Start(Tag::CodeBlock(kind)) => {
                    parts.extend(lines_of_block(&text[span.clone()], span.start, &language(&kind)));
                }
                _ => {}
            }
        }
        Self(parts)
    }

    pub fn at(&self, offset: usize) -> Setting {
        match self.0.get(self.0.partition_point(|(span, _)| span.end <= offset)) {
            Some((span, setting)) if span.contains(&offset) => *setting,
            _ => Setting::Prose,
        }
    }
}

fn language(kind: &CodeBlockKind<'_>) -> String {
    match kind {
        CodeBlockKind::Fenced(info) => {
            info.split([' ', ',', ':', '{']).next().unwrap_or_default().to_lowercase()
        }
        CodeBlockKind::Indented => String::new(),
    }
}

fn lines_of_block(block: &str, mut start: usize, language: &str) -> Vec<(Range<usize>, Setting)> {
    if is_among(language, DOCUMENTS) {
        return vec![(start..start + block.len(), Setting::Sample)];
    }
    let is_tree = language.is_empty() && block.contains(['├', '└']);
    // In a session, what has no prompt before it is output.
    let is_session = block.lines().any(|line| line.trim_start().starts_with("$ "));
    let usual = if is_session || is_tree || is_among(language, PLAIN) {
        Setting::Sample
    } else if is_among(language, SHELLS) {
        Setting::Command
    } else {
        Setting::Code
    };
    let (mut lines, mut goes_on) = (Vec::new(), false);
    for line in block.split_inclusive('\n') {
        let setting = if line.trim_start().starts_with(['├', '└', '│']) {
            Setting::Sample
        } else if goes_on || looks_like_command(line) {
            Setting::Command
        } else {
            usual
        };
        goes_on = setting == Setting::Command && line.trim_end().ends_with('\\');
        lines.push((start..start + line.len(), setting));
        start += line.len();
    }
    lines
}

fn looks_like_command(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default().trim_matches('"');
    let is_script = first.contains('/') && [".sh", ".py"].iter().any(|end| first.ends_with(end));
    // As in Terraform's `source = "../network"`.
    let is_assignment = words.next() == Some("=");
    (is_script || is_among(first, COMMANDS)) && !is_assignment
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}
