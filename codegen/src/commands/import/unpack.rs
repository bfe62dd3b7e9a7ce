//! Unpacks a stranger's bundle into an empty folder.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use skillbake_catalog::bundle;
use skillbake_catalog::manifest::Manifest;
use skillbake_files::digest::Digest;
use skillbake_files::untrusted;

/// A library's 256 MiB, with room for the manifest and tar's own records.
pub const MAX_UNPACKED: u64 = 400 << 20;
const MAX_FILE: u64 = 64 << 20;
const MAX_FILES: usize = 200_000;

/// Why a bundle is refused.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is larger than any library may be")]
    TooLarge,
    #[error("it is not one that a server's `export` wrote")]
    NotABundle,
    #[error("it is damaged, cut short or oversized ({0}); get it again")]
    Damaged(#[from] io::Error),
    #[error("a path in it is not UTF-8")]
    PathEncoding,
    #[error("`{0}` is a link or a device, and a bundle holds only files")]
    NotAFile(String),
    #[error("it is oversized at `{0}`: the limits are 64 MiB a file and {MAX_FILES} files")]
    OversizedAt(String),
    #[error("it is oversized: it unpacks to more than any library may be")]
    Oversized,
    #[error("the path `{0}` leaves the library's folder")]
    Escapes(String),
    #[error("`{0}` cannot be written: {1}")]
    Unwritable(String, #[source] io::Error),
    #[error(
        "it has format version {0}, and this skillbake reads up to {known}; update skillbake",
        known = bundle::VERSION
    )]
    Newer(u64),
    #[error("its manifest cannot be read; get it again")]
    Manifest,
    #[error("it is not what its manifest says ({0}); ask the sender to export it again")]
    UnlikeManifest(String),
    #[error("`{}` is no part of any skill, so the gate did not see it", .0.display())]
    Stray(PathBuf),
}

/// A file that was written.
pub struct Unpacked {
    /// Inside the library's folder.
    pub path: PathBuf,
    pub digest: String,
}

/// Writes the library's files into the folder `into`.
pub fn unpack(packed: &[u8], into: &Path) -> Result<(Manifest, Vec<Unpacked>), Refusal> {
    if !packed.starts_with(&[0x1f, 0x8b]) {
        return Err(Refusal::NotABundle);
    }
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(packed).take(MAX_UNPACKED));
    let (mut manifest, mut files) = (None, Vec::new());
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        let path =
            String::from_utf8(entry.path_bytes().into()).map_err(|_| Refusal::PathEncoding)?;
        if entry.header().entry_type().is_dir() {
            continue;
        }
        if !entry.header().entry_type().is_file() {
            return Err(Refusal::NotAFile(path));
        }
        if entry.size() > MAX_FILE || count > MAX_FILES {
            return Err(Refusal::OversizedAt(path));
        }
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        let path = path.trim_start_matches("./");
        if path == bundle::MANIFEST {
            manifest = Some(read_manifest(&bytes)?);
            continue;
        }
        let inside = path.strip_prefix(bundle::LIBRARY).and_then(untrusted::confined);
        let inside = inside.ok_or_else(|| Refusal::Escapes(path.into()))?;
        let executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
        untrusted::create(&into.join(&inside), &bytes, executable)
            .map_err(|error| Refusal::Unwritable(path.into(), error))?;
        files.push(Unpacked { path: inside, digest: Digest::of(&bytes).to_string() });
    }
    // The checksum of the whole is at the very end.
    let mut rest = archive.into_inner();
    io::copy(&mut rest, &mut io::sink())?;
    if rest.limit() == 0 {
        return Err(Refusal::Oversized);
    }
    Ok((manifest.ok_or(Refusal::NotABundle)?, files))
}

fn read_manifest(bytes: &[u8]) -> Result<Manifest, Refusal> {
    #[derive(serde::Deserialize)]
    struct Envelope<'e> {
        bundle: u64,
        #[serde(borrow)]
        manifest: Option<&'e serde_json::value::RawValue>,
    }

    let envelope: Envelope<'_> = serde_json::from_slice(bytes).map_err(|_| Refusal::Manifest)?;
    if envelope.bundle > bundle::VERSION {
        return Err(Refusal::Newer(envelope.bundle));
    }
    let manifest = envelope.manifest.ok_or(Refusal::Manifest)?;
    serde_json::from_str(manifest.get()).map_err(|_| Refusal::Manifest)
}
