//! A library that is held for a change to its sources, and the sources that it has.

use std::path::Path;

use skillbake_text::visible;

use super::error::Error;
use super::store::Store;
use crate::check::Outcome;
use crate::discover::Layer;
use crate::gate;
use crate::library::selection::Selection;
use crate::library::upstream::Upstream;
use crate::parse::Library;

/// A library whose sources are being changed.
pub struct Sources {
    pub(super) store: Store,
    pub(super) selection: Selection,
    pub(super) before: Library,
    /// Whether a local edit may give way.
    pub(super) force: bool,
}

impl Sources {
    pub fn open(library: &Path, force: bool) -> Result<Self, Error> {
        let store = Store::open(library)?;
        let selection = Selection { dirs: vec![library.into()], ..Selection::default() };
        Ok(Self { before: gate::read_unchecked(&selection)?, store, selection, force })
    }

    /// The library as it is on disk now.
    pub fn check(&self) -> Result<Outcome, Error> {
        Ok(gate::check_trials(&self.selection, &[])?)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&str, &Upstream)> {
        self.before.setup.layers.iter().filter_map(source_of)
    }

    /// By its own name, or by that of a skill or a plugin of it.
    pub(super) fn find(&self, name: &str) -> Result<(&str, &Upstream), Error> {
        let was_asked =
            |came: &Upstream| came.skills.iter().chain(&came.plugins).any(|it| it == name);
        let served = self.before.entries.iter().find(|entry| entry.name == name);
        let found = (self.all().find(|(own, came)| *own == name || came.repository == name))
            .or(self.all().find(|(_, came)| was_asked(came)))
            .or(served.and_then(|entry| source_of(&self.before.setup.layers[entry.origin.layer])));
        found.ok_or_else(|| {
            let help = match Vec::from_iter(self.all().map(|(name, _)| name)).join(", ") {
                none if none.is_empty() => "`skillbake add` adds one".into(),
                names => format!("the sources are {}", visible(&names)),
            };
            Error::Unknown { name: name.into(), help }
        })
    }
}

fn source_of(layer: &Layer) -> Option<(&str, &Upstream)> {
    Some((&layer.name, layer.upstream.as_ref()?))
}
