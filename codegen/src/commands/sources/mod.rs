//! `add`, `update` and `remove`: the only commands that use the network.
//!
//! A source is fetched into a temporary folder, and the library is checked as if it were in place.
//! Only then is it copied in.

mod absent;
mod files;
mod licences;
mod limits;

mod change;
mod error;
mod store;

mod address;
mod choose;
mod edits;
mod library;
mod names;

mod apply;
mod fetch;
mod remove;
mod request;
mod review;

mod list;
mod take;

mod add;
mod update;

pub use change::Change;
pub use library::Sources;
pub use list::list;
pub use request::Request;
