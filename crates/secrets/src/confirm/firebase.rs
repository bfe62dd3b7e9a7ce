//! Tells Firebase's web key, which every visitor's browser gets, from Google's other API keys.

use memchr::memmem;

use crate::value::{literal, words};

/// How far from the key its name, and the rest of its config, are looked for.
const NAME_REACH: usize = 80;
const CONFIG_REACH: usize = 600;
/// The key's name in the configs for the web, Android and iOS, each with what stands only there.
const CONFIGS: [(&str, &[&str]); 3] = [
    ("apiKey", &["authDomain", "messagingSenderId", ".firebaseio.com", ":web:"]),
    ("current_key", &[]),
    ("API_KEY", &["GCM_SENDER_ID", "GOOGLE_APP_ID"]),
];

/// `start` is where a Google API key starts.
pub(crate) fn is_public_key(text: &[u8], start: usize) -> bool {
    let before = &text[start.saturating_sub(NAME_REACH)..start];
    let mut names = before.rsplit(|&byte| !words::is_name_byte(byte));
    // A property list has tags between a name and its value.
    let Some(name) = names.find(|name| !name.is_empty() && !words::among(name, "key string"))
    else {
        return false;
    };
    if words::split(name).any(|word| words::among(word, "firebase")) {
        return true;
    }
    let config = &text[literal::object_around(text, start, CONFIG_REACH)];
    let is_in_config = |mark: &&str| memmem::find(config, mark.as_bytes()).is_some();
    CONFIGS.iter().any(|(known, marks)| {
        name == known.as_bytes() && (marks.is_empty() || marks.iter().any(is_in_config))
    })
}
