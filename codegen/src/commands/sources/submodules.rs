//! Names the submodules of a repository, which are sources of their own.

use std::collections::HashMap;

use skillbake_text::{shell_word, visible};

use super::login::{is_url, without_credentials};

pub const FILE: &str = ".gitmodules";

pub struct Submodule {
    pub path: String,
    pub commit: String,
    /// It has no credential.
    pub url: Option<String>,
}

impl Submodule {
    pub fn how_to_take(&self) -> String {
        let Some(url) = &self.url else { return format!("{FILE} gives no URL for it") };
        visible(&format!("`skillbake add {} --rev {}` takes it", shell_word(url), self.commit))
    }
}

/// Each submodule's URL by its path, from the settings in [`FILE`] of the repository at `parent`.
pub fn urls(settings: &[(String, String)], parent: &str) -> HashMap<String, String> {
    let values: HashMap<_, _> = settings.iter().map(|(key, value)| (&**key, &**value)).collect();
    let url_by_path = |(key, path): &(String, String)| {
        let url = values.get(&*format!("{}.url", key.strip_suffix(".path")?))?;
        Some((path.trim_end_matches('/').into(), resolved(url, parent)?))
    };
    settings.iter().filter_map(url_by_path).collect()
}

/// A URL that starts with a dot is relative to the repository's own.
fn resolved(url: &str, parent: &str) -> Option<String> {
    if is_url(url) {
        return Some(without_credentials(url));
    }
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.starts_with('/').then(|| url.into());
    }
    let mut base = if is_url(parent) { without_credentials(parent) } else { parent.into() } + "/";
    for part in url.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            let above = base.trim_end_matches('/').rfind(['/', '\\', ':'])?;
            base.truncate(above + 1);
        } else {
            base += &format!("{part}/");
        }
    }
    Some(base.trim_end_matches('/').into())
}
