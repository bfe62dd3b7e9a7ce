//! The server's source, which the command carries so that it can compile a template anywhere.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use skillbake::bake::template::Maker;
use skillbake_files::digest::Digest;
use toml_edit::{Array, DocumentMut, value};

use crate::files;

static SERVER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SKILLBAKE_SERVER_SRC");
static CRATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SKILLBAKE_CRATES");
const LOCK: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("SKILLBAKE_SERVER_LOCK")));
const SERVER_MANIFEST: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("SKILLBAKE_SERVER_MANIFEST")));
/// What a crate's manifest is called in a package, which takes no folder that has a `Cargo.toml`.
const PACKAGED_MANIFEST: &str = "crate.toml";

/// This skillbake, as its templates name it. It is the same on every platform.
pub static MAKER: LazyLock<Maker> = LazyLock::new(|| {
    let mut contents = vec![LOCK.as_bytes(), SERVER_MANIFEST.as_bytes()];
    contents.extend(code().into_iter().map(|(_, bytes)| bytes));
    let mut digests: Vec<_> = contents.into_iter().map(|bytes| Digest::of(bytes).0).collect();
    digests.sort();
    let source = Digest::of(digests.as_flattened()).to_string();
    Maker { skillbake: env!("CARGO_PKG_VERSION").into(), source }
});

/// The folders that [`code`] fills.
pub const FOLDERS: [&str; 2] = ["src", "crates"];

/// Every file under [`FOLDERS`], by its path in the workspace.
pub fn code() -> Vec<(PathBuf, &'static [u8])> {
    let mut code = Vec::new();
    for (folder, embedded) in FOLDERS.into_iter().zip([&SERVER, &CRATES]) {
        for (path, bytes) in files::embedded(embedded) {
            let mut path = Path::new(folder).join(path);
            if path.ends_with(PACKAGED_MANIFEST) {
                path.set_file_name("Cargo.toml");
            }
            code.push((path, bytes));
        }
    }
    code
}

/// The files that make that code a workspace of its own, by path.
pub fn manifests() -> [(&'static str, String); 2] {
    [
        ("Cargo.toml", standalone(SERVER_MANIFEST)),
        // Cargo drops from it what the server does not need, and keeps the other pins.
        ("Cargo.lock", LOCK.into()),
    ]
}

/// The oldest Rust that compiles the server.
pub fn rust_version() -> String {
    let manifest = parse(SERVER_MANIFEST);
    manifest["workspace"]["package"]["rust-version"].as_str().unwrap_or_default().into()
}

/// Cargo's lock file.
pub fn pins() -> DocumentMut {
    parse(LOCK)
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
