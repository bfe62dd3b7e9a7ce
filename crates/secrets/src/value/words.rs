//! Tells words and names in code from random text.

use crate::bytes::count;

/// For each letter, those that often follow it in English and in names in code.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklortuy",
    "abdegilmorsuy",
    "abcdefgilmnpqrstvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortu",
    "abcdefglmnoprstvxz",
    "aeosu",
    "aeins",
    "adefilostuy",
    "abeilmopsuy",
    "acdefgiklnostuvy",
    "abcdfgijklmnoprstuvwxy",
    "aehiloprstuy",
    "u",
    "acdefgiklmnoprstuvy",
    "acehiklopqstuwy",
    "acehiloprstuwy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "eimnopst",
    "aeio",
];

const PAIRS: [u32; 26] = {
    let mut pairs = [0; 26];
    let mut letter = 0;
    while letter < 26 {
        let mut followers = FOLLOWERS[letter].as_bytes();
        while let [follower, rest @ ..] = followers {
            pairs[letter] |= 1 << (*follower - b'a');
            followers = rest;
        }
        letter += 1;
    }
    pairs
};

/// A sample this long settles a judgement, and bounds its cost.
const SAMPLE: usize = 128;

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `word` is in the space-separated `list`, in any letter case.
pub(crate) fn among(word: &[u8], list: &str) -> bool {
    let mut entries = list.as_bytes().split(|&byte| byte == b' ');
    entries.any(|entry| entry.eq_ignore_ascii_case(word))
}

/// The words and numbers of a name in any convention: `APIKey_v2` gives `API`, `Key`, `v`, `2`.
pub(crate) fn split(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest = &rest[count(rest, |byte| !byte.is_ascii_alphanumeric())..];
        let capitals = count(rest, |byte| byte.is_ascii_uppercase());
        let small = count(&rest[capitals..], |byte| byte.is_ascii_lowercase());
        let length = match (capitals, small) {
            (0, 0) => count(rest, |byte| byte.is_ascii_digit()),
            (2.., 1..) => capitals - 1,
            _ => capitals + small,
        };
        rest.split_off(..length).filter(|word| !word.is_empty())
    })
}

/// The percentage of the letters and digits of `text` that are in words.
pub(crate) fn word_share(text: &[u8]) -> usize {
    let (mut in_words, mut total) = (0, 0);
    for part in split(&text[..text.len().min(SAMPLE)]) {
        total += part.len();
        if is_word(part) {
            in_words += part.len();
        }
    }
    100 * in_words / total.max(1)
}

/// Whether `text` is made of words so nearly that chance would not have made it.
pub(crate) fn is_wordy(text: &[u8]) -> bool {
    // Chance gets further with a short text.
    word_share(text) >= if text.len() < 24 { 90 } else { 75 }
}

/// Whether `text` looks drawn at random, rather than a name, a number, a date or a phrase.
pub(crate) fn is_random(text: &[u8]) -> bool {
    let text = &text[..text.len().min(SAMPLE)];
    // Random text changes between digits, capitals and small letters every few characters.
    let joined = text.split(|byte| b"-_./: ".contains(byte));
    let (parts, pieces) = joined.fold((0, 0), |(parts, pieces), part| {
        (parts + usize::from(!part.is_empty()), pieces + split(part).count())
    });
    let changes = pieces.saturating_sub(parts);
    let share = word_share(text);
    let unbroken = parts == 1 && text.len() >= 16 && text.iter().any(u8::is_ascii_alphabetic);
    share < 60 && changes >= 2 && changes * 8 >= text.len() || unbroken && share < 30
}

/// Whether a short `text` is words with digits and signs for letters, as samples of passwords are.
pub(crate) fn is_respelled(text: &[u8]) -> bool {
    let letter = |byte: &u8| match byte {
        b'0' => b'o',
        b'1' => b'i',
        b'3' => b'e',
        b'4' | b'@' => b'a',
        b'5' | b'$' => b's',
        other => *other,
    };
    if text.len() >= 24 || text.iter().all(u8::is_ascii_hexdigit) {
        return false;
    }
    let stem = &text[..text.len() - count(text.iter().rev(), |byte| !byte.is_ascii_alphabetic())];
    is_wordy(&Vec::from_iter(stem.iter().map(letter)))
}

fn is_word(part: &[u8]) -> bool {
    if !part[0].is_ascii_alphabetic() {
        return false;
    }
    if part.len() < 3 {
        return among(part, "my is of to in id db or be at");
    }
    let letter = |byte: u8| byte.to_ascii_lowercase() - b'a';
    let rare = |pair: &&[u8]| (PAIRS[usize::from(letter(pair[0]))] >> letter(pair[1])) & 1 == 0;
    // The letters of hexadecimal pair up like English, so short runs of them prove nothing.
    let hex = part.len() < 8 && part.iter().all(u8::is_ascii_hexdigit);
    !hex && part.iter().any(|byte| b"aeiouyAEIOUY".contains(byte))
        && part.windows(2).filter(rare).count() <= part.len() / 9
}
