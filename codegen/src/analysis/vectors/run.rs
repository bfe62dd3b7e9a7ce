//! Runs a model on the texts whose vectors are not in the cache.

use std::path::Path;

use rayon::prelude::*;
use skillbake_files::digest::Digest;
use skillbake_search::embed::{Embedder, Error};

use super::stored::StoredVectors;
use crate::discover::Model;

pub const HELP: &str = "take a sentence model of the BERT family in ONNX, such as `all-MiniLM-L6-v2`; \
    if this is one, download it again, as a clone without Git LFS holds no weights";

/// The model is loaded only if the cache lacks a text's vector.
pub fn on(model: &Model, texts: &[String], cache: Option<&Path>) -> Result<Vec<Vec<i8>>, Error> {
    // Another skillbake may run the same model otherwise.
    let name = format!("{}-{}", model.digest().hex(), env!("CARGO_PKG_VERSION"));
    let path = cache.map(|folder| folder.join("vectors").join(name));
    let stored = path.as_deref().map(StoredVectors::read).unwrap_or_default();
    let known = stored.by_text();
    let digests = Vec::from_iter(texts.iter().map(|text| Digest::of(text.as_bytes())));
    if !texts.is_empty() && digests.iter().all(|digest| known.contains_key(digest)) {
        return Ok(digests.iter().map(|digest| known[digest].to_vec()).collect());
    }
    let embedder = Embedder::of_bytes(model.weights.bytes().into(), model.tokeniser.bytes())?;
    let vector = |(text, digest): (&String, &Digest)| match known.get(digest) {
        Some(vector) => Ok(vector.to_vec()),
        None => embedder.embed(text),
    };
    let vectors: Vec<_> =
        (texts, &digests).into_par_iter().map(vector).collect::<Result<_, _>>()?;
    if let Some(path) = &path {
        // A cache that cannot be written costs only time.
        _ = stored.write(path, &digests, &vectors);
    }
    Ok(vectors)
}
