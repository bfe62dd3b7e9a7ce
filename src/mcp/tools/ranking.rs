//! Ranks a caller's query: by its words, and by its meaning if the library has a model.

use skillbake_catalog::Catalog;
use skillbake_search::ranking::{Ranking, as_name};

use crate::call::view::View;

pub fn rank(view: View, query: &str) -> Ranking {
    let meaning = meaning(view.catalog, query);
    Ranking::of(view.catalog, query, meaning.as_deref(), view.find(&as_name(query)), visible(view))
}

/// Whether each skill is in view, unless all are.
fn visible(view: View) -> Option<Vec<bool>> {
    if view.is_whole() {
        return None;
    }
    let mut visible = vec![false; view.catalog.skills().len()];
    for skill in view.skills() {
        visible[skill] = true;
    }
    Some(visible)
}

/// The first query loads the model, so that a start does not wait for it. The compiler has run this
/// model, so a failure is a surprise, and then words alone still find skills.
#[cfg(feature = "model")]
fn meaning(catalog: &'static Catalog, query: &str) -> Option<Vec<i8>> {
    use std::sync::{Arc, Mutex};

    use skillbake_search::embed::{Embedder, Error};

    use crate::process::log;
    use crate::process::log::Level;

    /// A program may serve several catalogs. Each is known by the address of its weights.
    static LOADED: Mutex<Vec<(usize, Arc<Embedder>)>> = Mutex::new(Vec::new());

    let weights = catalog.blob.bytes(catalog.root().model);
    if weights.is_empty() {
        return None;
    }
    let embedder = || -> Result<Arc<Embedder>, Error> {
        let mut loaded = LOADED.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let address = weights.as_ptr().addr();
        if let Some((_, embedder)) = loaded.iter().find(|(known, _)| *known == address) {
            return Ok(embedder.clone());
        }
        let tokeniser = catalog.blob.bytes(catalog.root().tokeniser);
        let embedder = Arc::new(Embedder::of_static(weights, tokeniser)?);
        loaded.push((address, embedder.clone()));
        Ok(embedder)
    };
    let embedded = embedder().and_then(|embedder| embedder.embed(query));
    if let Err(cause) = &embedded {
        log::write(Level::Warn, || format!("searching by words alone; the model failed: {cause}"));
    }
    embedded.ok()
}

#[cfg(not(feature = "model"))]
fn meaning(_: &'static Catalog, _: &str) -> Option<Vec<i8>> {
    None
}
