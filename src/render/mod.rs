//! The content of replies: prompts, media types and archives.

pub mod archive;
mod arguments;
mod media;

mod prompt;

pub use media::{content, image_type, media_type};
pub use prompt::{Invoker, execution_prompt, how_to_extract};
