//! Tells a value that could be a secret from a word, a reference and a placeholder.

pub mod placeholder;
pub mod words;

pub mod key_name;

pub mod literal;
pub mod reference;
