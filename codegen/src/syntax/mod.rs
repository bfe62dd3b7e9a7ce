//! Reads the text of one Markdown file: its frontmatter, its Leeway header and its outline.

mod failure;
mod lines;
pub mod markdown;
mod samples;
pub mod yaml;

pub mod header;
pub mod references;
pub mod repair;

pub mod frontmatter;

pub mod document;
pub mod grants;

pub use failure::Failure;

/// Whether the text of an `index.md` declares a skill.
pub fn is_index_skill(text: &str) -> bool {
    frontmatter::Frontmatter::parse(text)
        .is_ok_and(|found| found.fields.contains_key("name") && found.fields.contains_key("phases"))
}
