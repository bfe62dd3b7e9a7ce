//! Ranks skills for a query, by the words that they have and by their embeddings.

mod gist;
pub mod vectors;
mod words;

#[cfg(feature = "model")]
pub mod embed;
mod stop_words;

mod bm25;

pub mod ranking;

pub use bm25::{MAX_QUERY_CHARS, rarity, scores};
pub use gist::gist;
pub use stop_words::{is_everyday, is_stop_word};
pub use words::{each_word, is_unspaced, stem};
