//! What one version of a library has that another does not, with the gravest first.

mod error;
mod snapshot;

mod changes;
pub mod revision;

mod render;
mod side;

mod brief;

pub use changes::Diff;
pub use side::compare;
pub use snapshot::Snapshot;
