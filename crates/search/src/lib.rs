//! Ranks skills for a query, by the words that they have and by their embeddings.

pub mod common;
mod gist;
mod stop_words;
pub mod vectors;
mod words;

#[cfg(feature = "model")]
pub mod embed;
mod forms;
mod query;

mod matches;

pub mod ranking;

pub use gist::gist;
pub use stop_words::{is_everyday, is_stop_word};
pub use words::{Piece, each_piece, each_word, is_unspaced, pair_key, stem};
