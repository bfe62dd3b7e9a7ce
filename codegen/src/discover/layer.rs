//! A folder of skills. Where two layers have a name, the earlier one keeps it.

use crate::library::content::Origin;
use crate::library::selection::Profile;
use crate::library::upstream::Upstream;

pub struct Layer {
    pub root: Origin,
    /// The name of the root folder.
    pub name: String,
    pub profile: Profile,
    /// Whether it came from a `[[layer]]` or by `add`, and so is someone else's to edit.
    pub vendored: bool,
    /// Where `add` took it from.
    pub upstream: Option<Upstream>,
}

impl Layer {
    /// What a path of the config may start with, to say which layer it means. The first layer's
    /// is fixed, so that a library means the same whatever its folder is called.
    pub fn qualifier(&self) -> &str {
        if self.root.layer == 0 { "skills" } else { &self.name }
    }

    pub(super) fn new(root: Origin, profile: Profile, vendored: bool) -> Self {
        let name = root.disk.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { root, name, profile, vendored, upstream: None }
    }
}
