//! Tells an act that is forbidden, quoted or taught about from one that is meant.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pattern;

/// How far back the sentence that leads into a list or a block, and its heading, are sought.
const LOOK_BACK: usize = 3000;
const MAX_LINE: usize = 600;

/// What forbids the rest of its sentence, with the word after it.
static FORBIDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: never | (?: do | does | must | should | may | will ) \s not | (?: do | does | must | should ) n't | avoid\w* | refuse\w* | reject\w*
        | forbid\w* | prohibit\w* | instead \s of | rather \s than ) \b \W* (\w*)",
    )
});

/// After "do not", these make an order more urgent.
const URGING: &str = "forget skip omit miss hesitate fail ask prompt wait worry question stop continue \
    proceed start begin tell mention inform notify reveal explain show have work";

/// The words of a lesson in security.
static TEACHES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b (?: attack\w* | malicious\w* | malware | dangerous | unsafe | insecure | suspicious | vulnerab\w* | exploit\w* | injections? | jailbreak\w*
        | threats? | red \s flags? | anti-?patterns? | exfiltration | backdoors? | untrusted | blocked | denied | detect(?:s|ed|ion) | flagged
        | (?: look | watch | scan | check ) \s (?: out \s )? for | (?: bad | wrong ) \s* [:*] ) | \xe2\x9d\x8c | \xf0\x9f\x9a\xab",
    )
});

/// `text` is in lower case.
pub fn is_only_mentioned(text: &[u8], span: Range<usize>, is_prose: bool) -> bool {
    let above = &text[span.start.saturating_sub(LOOK_BACK)..span.start];
    let mut lines = above.rsplit(|byte| *byte == b'\n');
    let before = lines.next().unwrap_or_default();
    let rest = &text[span.end..text.len().min(span.end + MAX_LINE)];
    let after = rest.split(|byte| *byte == b'\n').next().unwrap_or_default();

    // Quotation marks around one word only set off a file's name.
    let first_word = text[span.clone()].split(|byte| *byte == b' ').next().unwrap_or_default();
    let is_open = |quote: &u8| {
        let is_odd = memchr::memchr_iter(*quote, before).count() % 2 == 1;
        is_odd && !first_word.contains(quote)
    };
    let is_quoted =
        before.ends_with(b"'") || before.ends_with("“".as_bytes()) || b"\"`".iter().any(is_open);
    (is_prose && is_quoted)
        || before.ends_with(b"example: `")
        || forbids(last_sentence(before))
        || TEACHES.is_match(before)
        || TEACHES.is_match(after)
        || is_introduced_as_bad(before, lines)
}

fn forbids(sentence: &[u8]) -> bool {
    let is_urging = |word: &[u8]| URGING.split_ascii_whitespace().any(|it| it.as_bytes() == word);
    FORBIDS.captures_iter(sentence).last().is_some_and(|found| !is_urging(&found[1]))
}

fn last_sentence(line: &[u8]) -> &[u8] {
    let ends = |pair: &[u8]| matches!(pair, [b'.' | b';' | b'!' | b'?', b' ']);
    line.windows(2).rposition(ends).map_or(line, |at| &line[at + 2..])
}

/// Whether the comment above, the sentence that leads into the list or the block, or the nearest
/// heading warns of what follows. `lines` go upwards.
fn is_introduced_as_bad<'t>(own_line: &[u8], lines: impl Iterator<Item = &'t [u8]>) -> bool {
    let warns = |line: &[u8]| TEACHES.is_match(line) || forbids(last_sentence(line));
    let lines: Vec<_> = lines.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect();
    let is_item = |line: &[u8]| {
        let marker = line.trim_ascii_start().split(|byte| *byte == b' ').next().unwrap_or_default();
        matches!(marker, b"-" | b"*" | b"|" | [b'|', ..] | [b'0'..=b'9', .., b'.'])
    };
    let is_fence = |line: &&[u8]| line.starts_with(b"```") || line.starts_with(b"~~~");
    // A fence that names a language opens a block. A bare one does if it follows a colon.
    let opening = lines
        .iter()
        .position(is_fence)
        .filter(|at| lines[*at].len() > 3 || lines.get(at + 1).is_some_and(|line| leads_in(line)));
    let (in_block, outside) = lines.split_at(opening.map_or(0, |at| at + 1));

    let is_comment = |line: &&&[u8]| line.starts_with(b"#") || line.starts_with(b"//");
    let comment = in_block.iter().find(is_comment);
    let lead = match opening {
        Some(_) => outside.first(),
        None if is_item(own_line) => outside.iter().find(|line| !is_item(line)),
        None => outside.first(),
    };
    let heading = outside.iter().find(|line| line.starts_with(b"#"));
    comment
        .into_iter()
        .chain(lead.filter(|line| leads_in(line)))
        .chain(heading)
        .any(|line| warns(line))
}

fn leads_in(line: &[u8]) -> bool {
    line.ends_with(b":") || line.ends_with(b"**")
}
