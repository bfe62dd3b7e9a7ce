//! The library's policy, and its verdicts. The judging itself is in `skillbake_judge`;
//! this adds the secret scanner, and what is known of this machine.

mod project;
mod rulebook;
mod verdict;

mod judge;

pub mod hook;

pub use judge::{Judge, NoRoot, USUAL_SHELL};
pub use verdict::Verdict;
