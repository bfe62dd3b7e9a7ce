//! A file as a reply holds it: its content and its media type.

use base64::Engine;
use skillbake_catalog::{Catalog, File};

use crate::call::view::Caller;

/// A remote caller gets a larger file straight from the catalog.
const MAX_COPIED: usize = 32 << 10;

/// A file as a reply holds it: its text, or else base64.
pub fn content(caller: &Caller, file: &File) -> String {
    let catalog = caller.view.catalog;
    match &caller.remote {
        Some(remote) if file.served.len.get() > MAX_COPIED => remote.defer(file),
        _ if file.is_text.get() => catalog.str(file.served).into(),
        _ => base64::engine::general_purpose::STANDARD.encode(catalog.blob.bytes(file.served)),
    }
}

/// The type of an image that models take, by its first bytes.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

pub fn media_type(catalog: &Catalog, file: &File) -> &'static str {
    let extension =
        catalog.str(file.path).rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    match extension.as_str() {
        "pdf" => "application/pdf",
        "zip" => "application/zip",
        "gz" | "tgz" => "application/gzip",
        "ttf" => "font/ttf",
        "woff2" => "font/woff2",
        _ if !file.is_text.get() => {
            image_type(catalog.blob.bytes(file.served)).unwrap_or("application/octet-stream")
        }
        "md" | "markdown" | "mdx" => "text/markdown",
        "json" => "application/json",
        "yaml" | "yml" => "application/yaml",
        "toml" => "application/toml",
        "xml" | "xsd" => "application/xml",
        "svg" => "image/svg+xml",
        "html" | "htm" => "text/html",
        "css" => "text/css",
        "csv" => "text/csv",
        "js" | "mjs" | "cjs" => "text/javascript",
        "py" => "text/x-python",
        "sh" | "bash" => "text/x-shellscript",
        _ => "text/plain",
    }
}
