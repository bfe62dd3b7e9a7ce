//! Teams, and sets of them.

use bytemuck::{Pod, Zeroable};
use skillbake_files::digest::Digest;

/// The team whose skills every other team has too.
pub const EVERYONE: &str = "everyone";
/// The most teams that a library may have.
pub const MAX_TEAMS: usize = u128::BITS as usize;

/// What a team gets, from the policy and the digests of its entries. A plugin has a library of its
/// own, and by this a server of the whole library knows whether the plugin is current.
pub fn part_digest<'d>(policy: &str, entries: impl Iterator<Item = &'d str>) -> String {
    Digest::of_json(&(policy, Vec::from_iter(entries))).to_string()
}

/// Some of a library's teams, by their indexes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct TeamSet([u8; 16]);

impl TeamSet {
    /// This set and one more team.
    #[must_use]
    pub fn with(self, team: usize) -> Self {
        Self((self.bits() | (1 << team)).to_le_bytes())
    }

    /// Whether it has no team.
    pub fn is_empty(self) -> bool {
        self.bits() == 0
    }

    /// Whether the two have a team in common.
    pub fn meets(self, other: Self) -> bool {
        self.bits() & other.bits() != 0
    }

    /// Its team, if it has exactly one.
    pub fn only(self) -> Option<usize> {
        if self.bits().is_power_of_two() { self.iter().next() } else { None }
    }

    /// Its teams, in order.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = self.bits();
        std::iter::from_fn(move || {
            let lowest = rest.trailing_zeros() as usize;
            rest &= rest.checked_sub(1)?;
            Some(lowest)
        })
    }

    fn bits(self) -> u128 {
        u128::from_le_bytes(self.0)
    }
}
