//! Finds the vectors that may be near each other, without comparing every pair.
//!
//! A tree halves the vectors again and again, by which of two of them each is nearer to. Near
//! vectors mostly end in one leaf, and other trees make up for one that parts them.

use rayon::prelude::*;
use skillbake_search::vectors::cosine;

const TREES: u64 = 24;
const MAX_LEAF: usize = 64;
/// Up to here, comparing every pair costs no more than the trees do.
const MAX_EXACT: usize = TREES as usize * MAX_LEAF;

/// Groups of vectors, by their places. The same vectors always give the same groups.
pub struct Forest {
    leaves: Vec<Vec<usize>>,
    /// For each vector, the leaves that hold it.
    leaves_of: Vec<Vec<usize>>,
}

impl Forest {
    pub fn of(vectors: &[Vec<i8>]) -> Self {
        let all = || Vec::from_iter(0..vectors.len());
        let leaves = if vectors.len() <= MAX_EXACT {
            vec![all()]
        } else {
            (0..TREES).into_par_iter().flat_map_iter(|seed| tree(vectors, all(), seed)).collect()
        };
        let mut leaves_of = vec![Vec::new(); vectors.len()];
        for (leaf, members) in leaves.iter().enumerate() {
            for at in members {
                leaves_of[*at].push(leaf);
            }
        }
        Self { leaves, leaves_of }
    }

    /// The vectors that share a leaf with this one.
    pub fn around(&self, at: usize) -> Vec<usize> {
        let mut others =
            Vec::from_iter(self.leaves_of[at].iter().flat_map(|it| &self.leaves[*it]).copied());
        others.sort_unstable();
        others.dedup();
        others
    }
}

/// The leaves of one tree.
fn tree(vectors: &[Vec<i8>], all: Vec<usize>, mut seed: u64) -> Vec<Vec<usize>> {
    let (mut leaves, mut open) = (Vec::new(), vec![all]);
    while let Some(members) = open.pop() {
        if members.len() <= MAX_LEAF {
            leaves.push(members);
            continue;
        }
        let [left, right] = [(); 2].map(|()| &vectors[members[draw(&mut seed) % members.len()]]);
        let lean = |at: usize| cosine(&vectors[at], left) - cosine(&vectors[at], right);
        let mut leaning = Vec::from_iter(members.iter().map(|at| (*at, lean(*at))));
        leaning.sort_by(|a, b| a.1.total_cmp(&b.1));
        let halves = leaning.chunks(members.len().div_ceil(2));
        open.extend(halves.map(|half| half.iter().map(|(at, _)| *at).collect()));
    }
    leaves
}

/// The next number of a linear congruential generator, which no update of a crate can change.
fn draw(state: &mut u64) -> usize {
    const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
    *state = state.wrapping_add(1).wrapping_mul(MULTIPLIER);
    (*state >> 33) as usize
}

#[cfg(test)]
mod tests {
    use super::{Forest, MAX_EXACT, cosine, draw};

    #[test]
    fn nearly_all_twins_meet_although_most_pairs_are_never_compared() {
        let mut seed = 7;
        let mut noise = |reach: usize| (draw(&mut seed) % (2 * reach + 1)) as i8 - reach as i8;
        let mut vectors = Vec::new();
        for _ in 0..MAX_EXACT {
            let first = Vec::from_iter((0..32).map(|_| noise(60)));
            vectors.push(first.iter().map(|part| part + noise(30)).collect());
            vectors.push(first);
        }
        let forest = Forest::of(&vectors);
        assert!(forest.around(0).len() < vectors.len() / 2);
        let is_twin = |at: &usize| cosine(&vectors[*at], &vectors[at + 1]) >= 0.85;
        let twins = Vec::from_iter((0..vectors.len()).step_by(2).filter(is_twin));
        let missed = twins.iter().filter(|at| !forest.around(**at).contains(&(*at + 1))).count();
        assert!(twins.len() > 1000 && missed * 100 < twins.len(), "{missed} of {}", twins.len());
    }
}
