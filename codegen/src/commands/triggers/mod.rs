//! `test` and `search`: put questions to the catalog that a library's server would have.

mod explain;
mod questions;

mod engine;
mod judge;

pub mod query;
pub mod suite;
