//! The checksum that goes out with a server.

use std::path::Path;

use skillbake_files::digest::Digest;

/// A line for `sha256sum --check`.
pub fn render(server: &Path, executable: &[u8]) -> Vec<u8> {
    let name = server.file_name().unwrap_or_default();
    format!("{}  {}\n", Digest::of(executable).hex(), name.display()).into_bytes()
}

pub fn is_one(file: &[u8]) -> bool {
    let text = String::from_utf8_lossy(file);
    let is_digest = |hex: &str| hex.len() == 64 && hex.bytes().all(|b| b.is_ascii_hexdigit());
    text.lines().count() == 1 && text.split(' ').next().is_some_and(is_digest)
}
