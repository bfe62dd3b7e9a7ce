//! What a call returns, and how that becomes bytes.

pub mod archive;
mod media;
mod prompt;
mod reply;

pub use media::{image_type, media_type};
pub use prompt::{Invoker, execution_prompt, how_to_extract};
pub use reply::{Outcome, Refusal, Reply};
