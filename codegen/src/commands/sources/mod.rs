//! `add`, `update` and `remove`: the only commands that use the network.
//!
//! A source is fetched into a temporary folder, and the library is checked as if it were in place.
//! Only then is it copied in.

mod absent;
mod files;
mod licences;
mod limits;
mod login;

mod change;
mod error;
mod passed_over;
mod pasted;
mod store;
mod submodules;

mod address;
mod choose;
mod edits;
mod folder;
mod library;
mod names;
mod tree;

mod apply;
mod fetch;
mod remove;
mod request;
mod review;

mod marketplace;
mod offer;

mod list;
mod take;

mod add;
mod update;

pub use change::Change;
pub use library::Sources;
pub use list::list;
pub use request::Request;
pub use update::Updates;
