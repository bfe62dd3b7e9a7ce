//! Small operations on text that keep a user's words from becoming markup.

use std::borrow::Cow;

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
    serde_json::Value::from(text).to_string()
}

/// The text with each control and hidden character spelled out, so that it cannot act on a
/// terminal or start a line of its own. A tab becomes a space.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push(' '),
            _ if c.is_control() || is_hidden(c) => shown += &format!("<U+{:04X}>", c as u32),
            _ => shown.push(c),
        }
    }
    shown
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

/// The byte offset of the first character that hides or reorders what a reader sees: a
/// bidirectional override or isolate, or a Unicode tag character outside an emoji flag.
pub fn find_hidden(text: &str) -> Option<(usize, char)> {
    // These are the only first bytes that such characters have.
    let mut flag_end = 0;
    memchr::memchr2_iter(0xe2, 0xf3, text.as_bytes()).find_map(|at| {
        let c = text[at..].chars().next()?;
        if at >= flag_end && text[..at].ends_with('\u{1f3f4}') {
            flag_end = at + subdivision_flag(&text[at..]);
        }
        (at >= flag_end && is_hidden(c)).then_some((at, c))
    })
}

/// Whether a character is of the kind that [`find_hidden`] looks for.
pub fn is_hidden(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// The length of the tags that make a black flag a region's: up to seven letters or digits, then
/// a cancel tag. Anything longer is a message dressed as a flag.
fn subdivision_flag(tags: &str) -> usize {
    let is_code = |c: &char| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    let code = tags.chars().take(8).take_while(is_code).count();
    let closed = tags.chars().nth(code) == Some('\u{e007f}');
    if closed && (3..=7).contains(&code) { (code + 1) * 4 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flag(code: &str) -> String {
        let tags = code.chars().filter_map(|c| char::from_u32(0xe0000 + c as u32));
        format!("\u{1f3f4}{}\u{e007f}", tags.collect::<String>())
    }

    #[test]
    fn a_flag_is_not_hidden_text_but_a_message_behind_one_is() {
        assert_eq!(find_hidden(&format!("— {} 👩‍🍳", flag("gbsct"))), None);
        assert_eq!(find_hidden(&flag("ignoretherules")), Some((4, '\u{e0069}')));
        assert_eq!(find_hidden("a\u{202e}b"), Some((1, '\u{202e}')));
    }

    #[test]
    fn a_fence_outgrows_the_text() {
        let mut out = String::new();
        push_fenced(&mut out, "text", "a\n````\nb");
        assert_eq!(out, "`````text\na\n````\nb\n`````\n");
    }
}
