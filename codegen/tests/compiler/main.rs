//! The `skillbake` command, run as a user runs it. `UPDATE_EXPECT=1 cargo test` rewrites what is
//! expected.

mod addresses;
mod authoring;
mod cases;
mod checkouts;
mod diffs;
mod encodings;
mod fetching;
mod folder;
mod frontmatter;
mod growth;
mod licences;
mod plugins;
mod published;
mod remote;
mod reports;
mod reviews;
mod risks;
mod sources;
mod triggers;
mod updates;
