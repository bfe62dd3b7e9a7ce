//! Refuses a change to a source that would give a name to another skill than it means now.

use std::collections::{BTreeMap, HashSet};

use super::error::Error;
use crate::library::content::{Origin, join};
use crate::parse::Library;
use crate::parse::naming::{Clash, ClashKind};

/// `changed` are the names of the sources that differ between the two.
pub fn refuse_takeover(before: &Library, after: &Library, changed: &[&str]) -> Result<(), Error> {
    let source_of = |library: &Library, origin: &Origin| {
        let layer = &library.setup.layers[origin.layer];
        layer.upstream.as_ref().map(|_| layer.name.clone())
    };
    let is_changed =
        |origin| source_of(after, origin).is_some_and(|name| changed.contains(&&*name));
    let taken = |name: &str, holder: &Origin, newcomer: &Origin| Error::NameTaken {
        name: name.into(),
        holder: holder.shown.clone(),
        folder: join(&after.setup.layers[newcomer.layer].name, &newcomer.relative),
    };

    let now = holders(after);
    for (name, was) in holders(before) {
        if let Some(is) = now.get(name)
            && is_changed(is)
            && source_of(after, is) != source_of(before, was)
        {
            return Err(taken(name, was, is));
        }
    }
    // A new skill that loses its name would be left out, which nobody who adds it wants.
    let is_shadowed = |clash: &&Clash| clash.kind == ClashKind::Shadowed;
    let known: HashSet<_> =
        before.clashes.iter().filter(is_shadowed).map(|it| &it.loser.shown).collect();
    for clash in
        after.clashes.iter().filter(is_shadowed).filter(|it| !known.contains(&it.loser.shown))
    {
        if let Some(winner) = &clash.winner
            && is_changed(&clash.loser)
        {
            return Err(taken(&clash.name, winner, &clash.loser));
        }
    }
    Ok(())
}

/// The entry that each name and alias leads to.
fn holders(library: &Library) -> BTreeMap<&str, &Origin> {
    let own = library.entries.iter().enumerate().map(|(at, entry)| (entry.name.as_str(), at));
    let all = library.index.aliases().into_iter().chain(own);
    all.map(|(name, at)| (name, &library.entries[at].origin)).collect()
}
