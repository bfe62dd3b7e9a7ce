//! The share bundle's format: a tar.gz of [`MANIFEST`], then the library under [`LIBRARY`].

/// The format version.
pub const VERSION: u64 = 1;

/// The first entry: `{"bundle": VERSION, "manifest": …}`, with the server's own manifest.
pub const MANIFEST: &str = "manifest.json";

/// The folder of every other entry.
pub const LIBRARY: &str = "library/";

/// A share code is this, then the bundle in URL-safe base64 without padding.
pub const CODE_PREFIX: &str = "skillbake:";
