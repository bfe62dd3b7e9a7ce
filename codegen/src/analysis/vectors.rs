//! Runs a library's model on each skill's name and description.

use crate::config::Invalid;
use crate::parse::Library;

/// A vector for each skill, or none if the library has no model.
pub fn vectors(library: &Library) -> Result<Vec<Vec<i8>>, Invalid> {
    let (Some(model), Some(written)) = (&library.setup.model, &library.setup.config.search.model)
    else {
        return Ok(Vec::new());
    };
    let skills = library.skills().iter();
    let texts = skills.map(|it| format!("{}: {}", it.name.replace('-', " "), it.description));
    run::on(model, texts).map_err(|cause| {
        Invalid::at(written, format!("the model `{written}` cannot be used: {cause}"), run::HELP)
    })
}

#[cfg(feature = "model")]
mod run {
    use std::collections::HashMap;
    use std::sync::Mutex;

    use skillbake_search::embed::{Embedder, Error};

    use crate::discover::Model;

    pub const HELP: &str = "take a sentence model of the BERT family in ONNX, such as `all-MiniLM-L6-v2`; \
        if this is one, download it again, as a clone without Git LFS holds no weights";

    type Known = HashMap<([u8; 32], String), Vec<i8>>;

    /// The last run's vectors, by the model's digest and the text. After an edit, `dev` then embeds
    /// one skill and not all.
    static LAST_RUN: Mutex<Option<Known>> = Mutex::new(None);

    pub fn on(model: &Model, texts: impl Iterator<Item = String>) -> Result<Vec<Vec<i8>>, Error> {
        let embedder = Embedder::of_bytes(model.weights.bytes().into(), model.tokeniser.bytes())?;
        let (before, digest) =
            (LAST_RUN.lock().unwrap().take().unwrap_or_default(), model.digest());
        let (mut now, mut vectors) = (Known::new(), Vec::new());
        for text in texts {
            let key = (digest.0, text);
            let vector = match before.get(&key) {
                Some(known) => known.clone(),
                None => embedder.embed(&key.1)?,
            };
            vectors.push(vector.clone());
            now.insert(key, vector);
        }
        *LAST_RUN.lock().unwrap() = Some(now);
        Ok(vectors)
    }
}

#[cfg(not(feature = "model"))]
mod run {
    use crate::discover::Model;

    pub const HELP: &str =
        "turn on the feature `model` of `skillbake-server`, or use `skillbake build`";

    pub fn on(_: &Model, _: impl Iterator<Item = String>) -> Result<Vec<Vec<i8>>, &'static str> {
        Err("this build script was compiled without the code that runs a model")
    }
}
