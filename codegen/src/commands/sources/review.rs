//! The diffs that no [`Sources::apply`] gives.

use super::error::Error;
use super::library::Sources;
use crate::check::Outcome;
use crate::commands::diff::{Diff, Snapshot};

impl Sources {
    /// What has changed on disk since the library was opened.
    pub fn changes_so_far(&self) -> Result<(Diff, Outcome), Error> {
        let after = self.check()?;
        Ok((Diff::between(&Snapshot::of(&self.before), &Snapshot::of(&after.library)), after))
    }

    /// All that a source brings, as if it had just been added.
    pub fn content_of(&self, name: &str) -> Diff {
        let layers = &self.before.setup.layers;
        let of_source = self.before.entries.iter().filter(|entry| {
            let layer = &layers[entry.origin.layer];
            layer.upstream.is_some() && layer.name == name
        });
        let without = Snapshot::of(&self.before).without(of_source.map(|it| it.name.as_str()));
        Diff::between(&without, &Snapshot::of(&self.before))
    }
}
