//! `verify`: whether the content is what was compiled, and what was approved.

use std::path::Path;

use skillbake_tables::blob::{Header, Span};
use skillbake_tables::catalog::Catalog;
use skillbake_tables::digest::Digest;
use skillbake_tables::manifest::{Lock, Manifest};
use skillbake_tables::text::visible;

use super::{Verdict, print};
use crate::disk;

pub fn verify(catalog: &'static Catalog, approved: Option<&Path>) -> Verdict {
    let approved = approved.map(read_lock).transpose()?;
    let blob = catalog.blob;
    let header = blob.header();
    let manifest = bytes(catalog, header.manifest)
        .and_then(|bytes| serde_json::from_slice::<Manifest>(bytes).ok());
    let mut faults = Vec::new();
    if header.magic != Header::magic() || !blob.is_intact() || manifest.is_none() {
        faults
            .push("the content is not what was compiled; get a new copy of this executable".into());
    }
    if let Some(Manifest { lock, .. }) = &manifest {
        // Damaged records panic, and the fault above has said all that there is to say of them.
        std::panic::set_hook(Box::new(|_| {}));
        let recomputed = std::panic::catch_unwind(|| recompute(catalog, lock));
        faults.extend(recomputed.unwrap_or(vec!["its records cannot be read".into()]));
        faults.extend(approved.iter().flat_map(|approved| lock.differences(approved)));
    }
    match manifest.filter(|_| faults.is_empty()) {
        Some(Manifest { lock, .. }) => {
            let files: usize = lock
                .skills
                .values()
                .chain(lock.agents.values())
                .map(|entry| entry.files.len())
                .sum();
            let and = if approved.is_some() { ", and match the lock file" } else { "" };
            print(&format!(
                "ok: {} skills and {files} files are intact{and}: {}\n",
                lock.skills.len(),
                lock.digest
            ))
        }
        None => print(
            &faults.iter().map(|fault| format!("failed: {}\n", visible(fault))).collect::<String>(),
        )
        .map(|_| false),
    }
}

fn read_lock(path: &Path) -> Result<Lock, String> {
    let path = &if path.is_dir() { path.join("skillbake.lock") } else { path.into() };
    let bytes = disk::read(path)?.ok_or_else(|| {
        format!("there is no file `{}`; `skillbake lock` writes one", path.display())
    })?;
    Lock::parse(&String::from_utf8_lossy(&disk::decode(&bytes)))
        .map_err(|cause| format!("cannot use `{}`: {cause}", path.display()))
}

fn recompute(catalog: &Catalog, lock: &Lock) -> Vec<String> {
    let mut faults = Vec::new();
    if [&lock.digest, catalog.str(catalog.root().digest)]
        != [lock.compute_digest().to_string().as_str(); 2]
    {
        faults.push("the library's digest is not that of its parts".into());
    }
    for entry in catalog.entries() {
        let name = catalog.str(entry.name);
        let listed = lock.skills.get(name).or(lock.agents.get(name));
        for file in catalog.blob.list(entry.files) {
            let path = catalog.str(file.source_path);
            let source = Digest::of(catalog.blob.bytes(file.source));
            let served = if file.served == file.source {
                source
            } else {
                Digest::of(catalog.blob.bytes(file.served))
            };
            if served.0 != file.digest
                || listed.and_then(|listed| listed.files.get(path)) != Some(&source.to_string())
            {
                faults.push(format!("skill `{name}`: file `{path}` does not match its digest"));
            }
        }
    }
    faults
}

fn bytes(catalog: &Catalog, span: Span) -> Option<&'static [u8]> {
    catalog.blob.0.get(span.start.get()..)?.get(..span.len.get())
}
