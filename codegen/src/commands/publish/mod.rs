//! `publish`: from an approved library to a plugin marketplace, with a plugin for each team.

mod address;
mod error;
mod hooks;

mod platform;
mod record;

mod launcher;
mod listing;
mod manifests;
mod native;
mod tree;

mod part;

mod plugin;

mod marketplace;

pub use address::{Host, Repository};
pub use manifests::MANAGED_SETTINGS;
pub use marketplace::{Published, Request, last_repository, publish};
pub use platform::one_for_each_platform;
pub use plugin::Serving;
pub use record::PLUGINS;
