//! Cuts text into words, the same way for the index and for a query.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// A longer run of letters is an encoded blob, not a word.
const MAX_WORD: usize = 40;

/// Calls `found` with each word, in lower case and without accents. `readFile` gives both its
/// parts and the whole. Chinese, Japanese, Korean and Thai, which have no spaces or join their
/// particles, give each pair of characters, and each ideograph.
pub fn each_word(text: &str, mut found: impl FnMut(&str)) {
    each_piece(text, |word, _| found(word));
}

/// How a word stood in its text.
#[derive(Clone, Copy, PartialEq)]
pub enum Piece {
    /// By itself.
    Whole,
    /// As `read` does in `readFile`.
    Part,
    /// In a script without spaces.
    Unspaced,
}

/// As [`each_word`], and says how each word stood.
pub fn each_piece(text: &str, mut found: impl FnMut(&str, Piece)) {
    let text = without_accents(text);
    let mut lower = String::new();
    let mut rest = &*text;
    while let Some(start) = word_start(rest) {
        rest = &rest[start..];
        if let Some(word) = plain_word(rest) {
            found(word, Piece::Whole);
            rest = &rest[word.len()..];
            continue;
        }
        let unspaced = rest.starts_with(is_unspaced);
        let ends = |c: char| {
            if unspaced { !is_unspaced(c) } else { !c.is_alphanumeric() || is_unspaced(c) }
        };
        let (run, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        rest = after;
        if unspaced {
            pairs(run, &mut |word| found(word, Piece::Unspaced));
        } else if run.len() <= MAX_WORD || run.chars().nth(MAX_WORD).is_none() {
            let mut emit = |word: &str, suffix: &str, piece: Piece| {
                lower.clear();
                if word.is_ascii() {
                    lower.push_str(word);
                    lower.make_ascii_lowercase();
                } else {
                    lower.extend(word.chars().flat_map(char::to_lowercase));
                }
                lower.push_str(suffix);
                found(&lower, piece);
            };
            // `C++` and `C#` are not `C`.
            let sign =
                ["++", "#"].into_iter().find(|sign| run.len() == 1 && after.starts_with(sign));
            emit(run, sign.unwrap_or_default(), Piece::Whole);
            camel_parts(run, |part| emit(part, "", Piece::Part));
        }
    }
}

/// Where the first letter or digit is. ASCII is passed over without decoding it.
fn word_start(text: &str) -> Option<usize> {
    let at = text.bytes().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
    if text.as_bytes()[at].is_ascii() {
        return Some(at);
    }
    Some(at + text[at..].find(char::is_alphanumeric)?)
}

/// The word that a text opens with, if it stands as it is. Most do.
fn plain_word(text: &str) -> Option<&str> {
    let length = text.bytes().position(|it| !it.is_ascii_lowercase() && !it.is_ascii_digit())?;
    let next = text.as_bytes()[length];
    let is_whole = next.is_ascii() && !next.is_ascii_uppercase() && !matches!(next, b'+' | b'#');
    (is_whole && length <= MAX_WORD).then(|| &text[..length])
}

/// The English stem of a lower-case word. Other words stay as they are.
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.is_ascii() { Stemmer::create(Algorithm::English).stem(word) } else { word.into() }
}

/// What stands for two stems that follow each other, as `pull` and `request` do.
pub fn pair_key(first: &str, second: &str) -> u32 {
    const FNV_BASIS: u32 = 0x811c_9dc5;
    const FNV_PRIME: u32 = 0x0100_0193;
    let bytes = first.bytes().chain([b' ']).chain(second.bytes());
    bytes.fold(FNV_BASIS, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME))
}

/// Normalising is slow, and most text that is not ASCII is so only here and there. No character
/// combines with one across a blank, so each piece between blanks can be taken alone.
fn without_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = first_beyond_ascii(rest.as_bytes()) {
        let start = rest[..at].rfind(' ').map_or(0, |blank| blank + 1);
        let end = rest[at..].find(' ').map_or(rest.len(), |length| at + length);
        plain.push_str(&rest[..start]);
        plain.extend(rest[start..end].nfkd().filter(|c| !is_accent(c)).nfc());
        rest = &rest[end..];
    }
    plain.push_str(rest);
    plain.into()
}

fn first_beyond_ascii(bytes: &[u8]) -> Option<usize> {
    const BLOCK: usize = 32;

    let skipped =
        BLOCK * bytes.as_chunks::<BLOCK>().0.iter().take_while(|it| it.is_ascii()).count();
    Some(skipped + bytes[skipped..].iter().position(|byte| !byte.is_ascii())?)
}

fn camel_parts(word: &str, mut found: impl FnMut(&str)) {
    let bytes = word.as_bytes();
    let starts_part = |at: &usize| {
        let opens_word =
            bytes[at + 1..].iter().take(2).filter(|b| b.is_ascii_lowercase()).count() == 2;
        bytes[*at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase() || (bytes[at - 1].is_ascii() && opens_word))
    };
    let mut start = 0;
    for at in (1..bytes.len()).filter(starts_part) {
        found(&word[start..at]);
        start = at;
    }
    if start > 0 {
        found(&word[start..]);
    }
}

fn pairs(run: &str, found: &mut impl FnMut(&str)) {
    let mut previous = None;
    for (at, c) in run.char_indices() {
        let end = at + c.len_utf8();
        if is_ideograph(c) || end - at == run.len() {
            found(&run[at..end]);
        }
        if let Some(start) = previous.replace(at) {
            found(&run[start..end]);
        }
    }
}

pub(super) fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether a character belongs to a script that puts no space between words.
pub fn is_unspaced(c: char) -> bool {
    is_ideograph(c)
        || matches!(c, '\u{e01}'..='\u{e4e}' | '\u{3041}'..='\u{30fa}' | 'ー' | '々' | '\u{ac00}'..='\u{d7a3}')
}

#[cfg(test)]
mod tests {
    fn words(text: &str) -> String {
        let mut words = Vec::new();
        super::each_word(text, |word| words.push(word.to_owned()));
        words.join(" ")
    }

    #[test]
    fn words_of_code_and_of_several_scripts() {
        assert_eq!(
            words("Café readPDFFile, APIs; C++ C#"),
            "cafe readpdffile read pdf file apis c++ c#"
        );
        assert_eq!(words("достопримечательности"), "достопримечательности");
        assert_eq!(words("用Git提交"), "用 git 提 交 提交");
        assert_eq!(words("ﾃﾞｰﾀ。ＳＱＬ"), "デー ータ sql");
    }
}
