//! The server's code, which the command carries so that it can compile a template anywhere.

use std::path::{Path, PathBuf};

use skillbake_files::digest::Digest;
use toml_edit::{Array, DocumentMut, value};

use super::file::Maker;

/// What a crate's manifest is called in a package, which takes no folder that has a `Cargo.toml`.
const PACKAGED_MANIFEST: &str = "crate.toml";

/// A file's path in a folder that the executable carries, and its content.
pub type EmbeddedFile = (&'static Path, &'static [u8]);

/// The part of skillbake's own workspace that a server is compiled from.
pub struct ServerCode {
    /// The files in `src/`.
    pub src: Vec<EmbeddedFile>,
    /// The files in `crates/`.
    pub crates: Vec<EmbeddedFile>,
    /// The text of `Cargo.toml`.
    pub manifest: &'static str,
    /// The text of `Cargo.lock`.
    pub lock: &'static str,
}

impl ServerCode {
    /// The folders that [`Self::files`] fills.
    pub(super) const FOLDERS: [&str; 2] = ["src", "crates"];

    /// This skillbake, as its templates name it. It is the same on every platform.
    pub(super) fn maker(&self) -> Maker {
        let mut contents = vec![self.lock.as_bytes(), self.manifest.as_bytes()];
        contents.extend(self.files().into_iter().map(|(_, bytes)| bytes));
        let mut digests: Vec<_> = contents.into_iter().map(|bytes| Digest::of(bytes).0).collect();
        digests.sort();
        let source = Digest::of(digests.as_flattened()).to_string();
        Maker { skillbake: env!("CARGO_PKG_VERSION").into(), source }
    }

    /// Every file under [`Self::FOLDERS`], by its path in the workspace.
    pub(super) fn files(&self) -> Vec<(PathBuf, &'static [u8])> {
        let mut files = Vec::new();
        for (folder, embedded) in Self::FOLDERS.into_iter().zip([&self.src, &self.crates]) {
            for &(path, bytes) in embedded {
                let mut path = Path::new(folder).join(path);
                if path.ends_with(PACKAGED_MANIFEST) {
                    path.set_file_name("Cargo.toml");
                }
                // A package of skillbake has no crate's examples, and must have the same digest.
                if path.iter().nth(2).is_none_or(|part| part != "examples") {
                    files.push((path, bytes));
                }
            }
        }
        files
    }

    /// The files that make that code a workspace of its own, by path.
    pub(super) fn manifests(&self) -> [(&'static str, String); 2] {
        [
            ("Cargo.toml", standalone(self.manifest)),
            // Cargo drops from it what the server does not need, and keeps the other pins.
            ("Cargo.lock", self.lock.into()),
        ]
    }

    /// The oldest Rust that compiles the server.
    pub(super) fn rust_version(&self) -> String {
        let manifest = parse(self.manifest);
        manifest["workspace"]["package"]["rust-version"].as_str().unwrap_or_default().into()
    }

    /// Cargo's lock file.
    pub(super) fn pins(&self) -> DocumentMut {
        parse(self.lock)
    }
}

/// A manifest without the compiler, the build script, the tests and the benchmark.
fn standalone(manifest: &str) -> String {
    let mut manifest = parse(manifest);
    for key in ["build-dependencies", "dev-dependencies", "bench", "test"] {
        manifest.remove(key);
    }
    if let Some(model) = manifest["features"]["model"].as_array_mut() {
        model.retain(|feature| feature.as_str() != Some("skillbake/model"));
    }
    if let Some(workspace) = manifest.get_mut("workspace").and_then(|item| item.as_table_mut()) {
        workspace.remove("default-members");
        workspace["members"] = value(Array::from_iter(["crates/*"]));
    }
    if let Some(overrides) =
        manifest.get_mut("profile").and_then(|all| all["release"]["package"].as_table_like_mut())
    {
        // Cargo warns of a setting for a crate that is not there.
        overrides.remove("skillbake");
        overrides.remove("libyaml-rs");
    }
    manifest.to_string()
}

fn parse(toml: &str) -> DocumentMut {
    toml.parse().expect("cargo has read this file")
}
