//! What can be worked out of a library, for the rules, the lock file and the server alike.

pub mod placeholder;
pub mod risk;
pub mod similarity;
pub mod vectors;

pub mod capability;

use similarity::Neighbour;

use crate::parse::Library;

/// How a library's skills relate. Each list is in the order of the skills.
pub struct Analysis {
    /// Empty if the library has no search model.
    pub vectors: Vec<Vec<i8>>,
    /// The nearest other skills, nearest first.
    pub neighbours: Vec<Vec<Neighbour>>,
}

impl Analysis {
    pub fn of(library: &Library, vectors: Vec<Vec<i8>>) -> Self {
        Self { neighbours: similarity::neighbours(library, &vectors), vectors }
    }
}
