//! Runs a library's model on each skill's name and description.

#[cfg(feature = "model")]
mod stored;

#[cfg(feature = "model")]
mod run;

use crate::config::Invalid;
use crate::library::cache;
use crate::library::selection::Selection;
use crate::parse::Library;

/// A vector for each skill, or none if the library has no model.
pub fn vectors(library: &Library, selection: &Selection) -> Result<Vec<Vec<i8>>, Invalid> {
    let (Some(model), Some(written)) = (&library.setup.model, &library.setup.config.search.model)
    else {
        return Ok(Vec::new());
    };
    let skills = library.skills().iter();
    let texts = skills.map(|it| format!("{}: {}", it.name.replace('-', " "), it.description));
    let cache = if selection.uses_no_cache { None } else { cache::folder() };
    run::on(model, &Vec::from_iter(texts), cache.as_deref()).map_err(|cause| {
        Invalid::at(written, format!("the model `{written}` cannot be used: {cause}"), run::HELP)
    })
}

#[cfg(not(feature = "model"))]
mod run {
    use std::path::Path;

    use crate::discover::Model;

    pub const HELP: &str =
        "turn on the feature `model` of `skillbake-server`, or use `skillbake build`";

    pub fn on(_: &Model, _: &[String], _: Option<&Path>) -> Result<Vec<Vec<i8>>, &'static str> {
        Err("this build script was compiled without the code that runs a model")
    }
}
