//! Text for authors: repairs, new skills and graphs. Nothing here writes a file.

pub mod clusters;
mod graph;
mod licence;

mod header;

mod fix;
mod template;

pub use fix::{Change, fixes};
pub use graph::{dot, mermaid};
pub use template::{EXAMPLE, QUESTIONS, config, example_skill, new_skill, server_name};
