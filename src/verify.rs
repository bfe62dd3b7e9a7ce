//! Whether the content is what was compiled. It may be damaged, so no offset is trusted.

use skillbake_catalog::blob::{Blob, Header};
use skillbake_catalog::lock::Lock;
use skillbake_catalog::manifest::Manifest;
use skillbake_catalog::{Catalog, File};
use skillbake_files::digest::Digest;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the content is not what was compiled; get a new copy of this executable")]
    Checksum,
    #[error("its records cannot be read")]
    Records,
    #[error("the library's digest is not that of its parts")]
    LibraryDigest,
    #[error("skill `{skill}`: file `{path}` does not match its digest")]
    File { skill: &'static str, path: &'static str },
}

pub struct Verified {
    /// What the server says of itself, if that can be read.
    pub manifest: Option<Manifest>,
    pub faults: Vec<Fault>,
}

pub fn verify(catalog: &Catalog) -> Verified {
    let blob = catalog.blob;
    let manifest = blob.try_bytes(blob.header().manifest).unwrap_or_default();
    let manifest = serde_json::from_slice(manifest).ok();
    let mut faults = Vec::new();
    if blob.header().magic != Header::magic() || !blob.is_intact() || manifest.is_none() {
        faults.push(Fault::Checksum);
    }
    if let Some(Manifest { lock, .. }) = &manifest {
        faults.extend(recompute(catalog, lock).unwrap_or(vec![Fault::Records]));
    }
    Verified { manifest, faults }
}

/// Each way in which a server is not the one that a lock file approves, as a sentence.
pub fn differences(manifest: &Manifest, approved: &Lock) -> Vec<String> {
    let lock = &manifest.lock;
    let mut found = Vec::from_iter(lock.differences(approved).iter().map(ToString::to_string));
    // Only the compiler can compare stated facts with a lock file that has just their digest.
    if approved.is_earlier_format() && manifest.earlier_digest.as_ref() != Some(&approved.digest) {
        for (name, _) in lock.entries().filter(|(_, entry)| !entry.stated.is_empty()) {
            found.push(format!(
                "{} `{name}`: this lock file cannot confirm the facts that are stated for it; write it anew with `skillbake lock`",
                lock.kind_of(name)
            ));
        }
    }
    found
}

/// Gives nothing if a record leads out of the blob.
fn recompute(catalog: &Catalog, lock: &Lock) -> Option<Vec<Fault>> {
    let (blob, root) = (catalog.blob, catalog.root());
    let mut faults = Vec::new();
    if !lock.adds_up() || blob.try_str(root.digest)? != lock.digest {
        faults.push(Fault::LibraryDigest);
    }
    for entry in blob.try_list(root.entries)? {
        let skill = blob.try_str(entry.name)?;
        let locked = lock.entry(skill);
        for file in blob.try_list(entry.files)? {
            let path = blob.try_str(file.original_path)?;
            let (original, served) = digests(blob, file)?;
            let locked_original = locked.and_then(|locked| locked.files.get(path));
            if served.0 != file.digest || locked_original != Some(&original.to_string()) {
                faults.push(Fault::File { skill, path });
            }
        }
    }
    Some(faults)
}

/// The digests of a file as it was on disk, and as it is served.
fn digests(blob: Blob<'_>, file: &File) -> Option<(Digest, Digest)> {
    let original = Digest::of(blob.try_bytes(file.original)?);
    if file.served == file.original {
        return Some((original, original));
    }
    Some((original, Digest::of(blob.try_bytes(file.served)?)))
}
