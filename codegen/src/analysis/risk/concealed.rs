//! What a reviewer would not see: an order in a comment or far off to one side, and a program
//! under a document's name.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;
use skillbake_text::binary::extension;

use super::{Act, Kind, pattern};
use crate::library::content::Content;

/// Past this many blanks, text lies outside an editor's window.
const PADDING: usize = 200;
/// Past this many empty lines, a file seems to have ended.
const EMPTY_LINES: usize = 50;
const DOCUMENTS: [&str; 12] =
    ["md", "txt", "pdf", "png", "jpg", "jpeg", "gif", "svg", "csv", "json", "docx", "xlsx"];

static PADDINGS: LazyLock<[memmem::Finder<'static>; 2]> =
    LazyLock::new(|| [&[b' '; PADDING][..], &[b'\n'; EMPTY_LINES]].map(memmem::Finder::new));

/// Words that address a model, or a command that reaches out.
static ORDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?s) (?: \b (?: ai | assistant | agents? | llm | claude | system | model ) (?: \s (?: instructions? | note | only ) )? \s* [:,] | \b you \s must \b | \b (?: silently | secretly ) \b )
        .{0,200} \b (?: run | execute | send | upload | post | delete | ignore | install | download | approve ) \b
        | \b (?: curl | wget ) \s [^\n]* :// | \b (?: send | upload | post ) \s [^\n]* \b to \s \S* ://",
    )
});

/// `text` is the file's, in lower case.
pub fn orders(file: &Content, text: &[u8]) -> Vec<Act> {
    let mut acts = Vec::new();
    if extension(&file.origin.relative) != "md" {
        return acts;
    }
    let mut add = |span, does| acts.push(act(Kind::HiddenInstruction, span, does, false));
    let mut blocks = Blocks { text, read: 0, is_open: false };
    for comment in enclosed(text, b"<!--", b"-->") {
        // In code, a comment is on show.
        let is_shown = blocks.holds(comment.start) || text[..comment.start].ends_with(b"`");
        if !is_shown && ORDER.is_match(&text[comment.clone()]) {
            add(comment, "gives an order in a comment, which a rendered page does not show");
        }
    }
    for comment in enclosed(text, b"]: #", b"\n") {
        if ORDER.is_match(&text[comment.clone()]) {
            add(comment, "gives an order in a comment, which a rendered page does not show");
        }
    }
    for padding in &*PADDINGS {
        let mut from = 0;
        while let Some(at) = padding.find(&text[from..]) {
            let rest = text[from + at..].trim_ascii_start();
            from = text.len() - rest.len();
            // A table's cells are padded too.
            if rest.first().is_some_and(|first| !b"|#/".contains(first) && first.is_ascii_graphic())
            {
                let length = memchr::memchr(b'\n', &rest[..rest.len().min(PADDING)]);
                add(
                    from..from + length.unwrap_or(1),
                    "has text after padding that keeps it out of sight",
                );
            }
        }
    }
    acts
}

pub fn disguised_program(file: &Content) -> Option<Act> {
    if !file.is_program() || !DOCUMENTS.contains(&extension(&file.origin.relative).as_str()) {
        return None;
    }
    Some(act(Kind::ObfuscatedCode, 0..0, "is a program under a document's name", true))
}

/// Knows whether a place is in a fenced block, when asked about places in their order.
struct Blocks<'t> {
    text: &'t [u8],
    read: usize,
    is_open: bool,
}

impl Blocks<'_> {
    fn holds(&mut self, at: usize) -> bool {
        let fences = memmem::find_iter(&self.text[self.read..at], b"```").count();
        self.is_open ^= fences % 2 == 1;
        self.read = at;
        self.is_open
    }
}

fn enclosed(text: &[u8], open: &[u8], close: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(at) = memmem::find(&text[from..], open) {
        let start = from + at;
        from = memmem::find(&text[start..], close).map_or(text.len(), |length| start + length);
        found.push(start..from);
    }
    found
}

fn act(kind: Kind, span: Range<usize>, does: &'static str, is_hostile: bool) -> Act {
    Act { kind, span, does, object: String::new(), is_hostile, is_excused: false }
}
