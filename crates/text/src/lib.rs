//! Turns a user's bytes into text that is safe to show: decoded, with nothing hidden in it, and
//! never taken for markup.

pub mod decode;
pub mod help;
pub mod invisible;

pub mod binary;

use std::borrow::Cow;

/// A Markdown code span, which no backtick in the text can close.
pub fn code_span(text: &str) -> String {
    let text = visible(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (ticks, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// The first `chars` characters.
pub fn prefix(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// At most `chars` characters, the last an ellipsis if any were cut.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    if prefix(text, chars).len() == text.len() {
        return text.into();
    }
    format!("{}…", prefix(text, chars.saturating_sub(1)).trim_end()).into()
}

/// The text on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Appends `text` in a Markdown code fence that is longer than any it could close.
pub fn push_fenced(out: &mut String, language: &str, text: &str) {
    let runs = text.as_bytes().split(|byte| *byte != b'`');
    let longest = if text.contains('`') { runs.map(<[u8]>::len).max().unwrap_or(0) } else { 0 };
    let fence = std::iter::repeat_n('`', longest.max(2) + 1);
    out.extend(fence.clone());
    out.extend([language, "\n", text, "\n"]);
    out.extend(fence);
    out.push('\n');
}

/// The text as a JSON string, quotes included.
pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("a string is JSON")
}

/// The text with each control and invisible character spelled out, so that it cannot act on a
/// terminal or start a line of its own. A tab becomes a space.
pub fn visible(text: &str) -> String {
    let shown = invisible::spelled_out(text);
    shown.replace('\t', " ").replace('\r', "<U+000D>").replace('\n', "<U+000A>")
}

/// The text as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(text).expect("only a NUL could be refused")
}

/// A path of this system as one word of a command. On Windows it gets forward slashes, which Git
/// Bash, PowerShell and cmd all take, and which need no quotes.
pub fn path_word(path: &str) -> String {
    if cfg!(windows) {
        shell_word(&path.replace('\\', "/")).into()
    } else {
        shell_word(path).into()
    }
}

/// `1 skill`, `1,200 skills`.
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}

/// `a, b, c and 12 more`, naming at most `most`.
pub fn some_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>, most: usize) -> String {
    let names = Vec::from_iter(names);
    let named = Vec::from_iter(names.iter().take(most).map(AsRef::as_ref)).join(", ");
    match names.len().saturating_sub(most) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// A number of bytes, for people.
pub fn size(bytes: usize) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        _ => format!("{} MiB", (bytes as f64 / 104_857.6).ceil() / 10.0),
    }
}

/// An estimate of a text's tokens: one for four ASCII characters, and one for any other.
pub fn tokens(text: &str) -> usize {
    // Summed in bytes, the count compiles to vector adds.
    let count = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(byte.is_ascii())).sum::<u8>();
    let ascii: usize = text.as_bytes().chunks(128).map(count).map(usize::from).sum();
    ascii.div_ceil(4) + (text.chars().count() - ascii)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_outgrows_the_text() {
        let mut out = String::new();
        push_fenced(&mut out, "text", "a\n````\nb");
        assert_eq!(out, "`````text\na\n````\nb\n`````\n");
    }
}
