//! What can be worked out of a library, for the rules, the lock file and the server alike.

pub mod risk;
pub mod similarity;
pub mod vectors;

pub mod capability;
