//! The names of skills.

use skillbake_files::digest::Digest;

pub const MAX_LENGTH: usize = 64;

/// Whether a name suits both the Agent Skills specification and every client's tool names.
pub fn is_valid(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    name.len() <= MAX_LENGTH && name.split('-').all(is_word)
}

/// A valid name made from any text.
pub fn slug(text: &str) -> String {
    let ascii = deunicode::deunicode(text).to_lowercase();
    let words: Vec<_> =
        ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.join("-") {
        name if name.is_empty() => format!("skill-{}", &Digest::of(text.as_bytes()).hex()[..6]),
        name => name[..name.len().min(MAX_LENGTH)].trim_end_matches('-').to_owned(),
    }
}
