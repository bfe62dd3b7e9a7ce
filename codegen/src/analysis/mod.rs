//! What can be worked out of a library, for the rules, the lock file and the server alike.

pub mod capability;
pub mod risk;
pub mod similarity;
pub mod vectors;
