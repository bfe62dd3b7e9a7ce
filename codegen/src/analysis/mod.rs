//! What can be worked out of a library, for the rules, the lock file and the server alike.

mod forest;
pub mod placeholder;
pub mod risk;
pub mod vectors;

pub mod capability;
pub mod similarity;

use risk::Act;
use similarity::Neighbour;

use crate::parse::Library;

/// How a library's skills relate, and what they do.
pub struct Analysis {
    /// By skill, and empty if the library has no search model.
    pub vectors: Vec<Vec<i8>>,
    /// By skill, the nearest others, nearest first.
    pub neighbours: Vec<Vec<Neighbour>>,
    /// In the order of [`Library::embedded`].
    pub acts: Vec<Vec<Act>>,
}

impl Analysis {
    pub fn of(library: &Library, vectors: Vec<Vec<i8>>) -> Self {
        let (neighbours, acts) =
            rayon::join(|| similarity::neighbours(library, &vectors), || risk::of_files(library));
        Self { vectors, neighbours, acts }
    }
}
