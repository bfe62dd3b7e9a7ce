//! Tells a value that could be a secret from a word, a reference and a placeholder.

pub mod key_name;
pub mod literal;
pub mod placeholder;
pub mod reference;
pub mod words;
