//! A library's search and prompt hook, with no server around them.

use skillbake_catalog::Catalog;
use skillbake_catalog::blob::Blob;
use skillbake_search::embed;
use skillbake_search::embed::Embedder;
use skillbake_search::ranking::{Ranking, as_name, is_slash_command};

use super::explain::Answer;
use crate::check::CheckedLibrary;
use crate::emit::{Image, SameHash, Toolchain};

/// Why a library cannot be searched.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Names(#[from] SameHash),
    #[error("the search model failed: {0}")]
    Model(#[from] embed::Error),
}

pub struct Engine {
    pub catalog: Catalog,
    embedder: Option<Embedder>,
}

impl Engine {
    pub fn of(checked: &CheckedLibrary) -> Result<Self, Error> {
        let mut image = Image::of(checked)?;
        let (blob, ..) = image.seal(&Toolchain { rustc: String::new(), target: String::new() });
        let embedder = match &checked.library.setup.model {
            Some(model) => {
                Some(Embedder::of_bytes(model.weights.bytes().into(), model.tokeniser.bytes())?)
            }
            None => None,
        };
        Ok(Self { catalog: Catalog::of_blob(Blob(blob.to_vec().leak())), embedder })
    }

    /// `scope` is an agent's entries, in order, if the caller is limited to them.
    pub fn ask<'a>(&'a self, query: &'a str, scope: Option<&[usize]>) -> Result<Answer<'a>, Error> {
        let catalog = &self.catalog;
        let is_visible = |entry: usize| {
            !catalog.entries()[entry].user_only.get()
                && scope.is_none_or(|members| members.binary_search(&entry).is_ok())
        };
        let meaning = self.embedder.as_ref().map(|model| model.embed(query)).transpose()?;
        let named = catalog.resolve(&as_name(query)).filter(|entry| is_visible(*entry));
        let in_scope = scope.map(|members| {
            Vec::from_iter((0..catalog.skills().len()).map(|at| members.binary_search(&at).is_ok()))
        });
        let ranking = Ranking::of(catalog, query, meaning.as_deref(), named, in_scope);
        let hits = ranking.best(usize::MAX, is_visible);
        let suggested =
            if is_slash_command(query) { Vec::new() } else { ranking.suggestions(is_visible) };
        Ok(Answer { catalog, query, meaning, ranking, hits, suggested })
    }
}
