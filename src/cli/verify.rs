//! `verify`: whether the content is what was compiled, and what was approved.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use skillbake_catalog::Catalog;
use skillbake_catalog::lock::Lock;
use skillbake_catalog::manifest::Manifest;
use skillbake_exit::ExitStatus;
use skillbake_files::disk;
use skillbake_text::visible;

use super::output::print;
use crate::verify::Verified;

pub fn verify(catalog: &Catalog, approved: Option<&Path>) -> Result<ExitStatus> {
    let approved = approved.map(read_lock).transpose()?;
    let Verified { manifest, faults } = crate::verify::verify(catalog);
    let mut failures: Vec<_> = faults.iter().map(ToString::to_string).collect();
    if let (Some(manifest), Some(approved)) = (&manifest, &approved) {
        failures.extend(crate::verify::differences(manifest, approved));
    }
    for failure in &failures {
        // A difference may quote the config, in which a secret may be waived.
        let secrets = catalog.scanner().scan(failure.as_bytes());
        print(&format!("failed: {}\n", visible(&skillbake_secrets::redact(failure, &secrets))))?;
    }
    let (Some(Manifest { lock, .. }), []) = (manifest, failures.as_slice()) else {
        return Ok(ExitStatus::Failure);
    };
    let entries = lock.skills.values().chain(lock.agents.values());
    let files: usize = entries.map(|entry| entry.files.len()).sum();
    let (skills, digest) = (lock.skills.len(), &lock.digest);
    let and = if approved.is_some() { ", and match the lock file" } else { "" };
    print(&format!("ok: {skills} skills and {files} files are intact{and}: {digest}\n"))?;
    Ok(ExitStatus::Success)
}

fn read_lock(path: &Path) -> Result<Lock> {
    let path = if path.is_dir() { path.join("skillbake.lock") } else { path.into() };
    let shown = path.display();
    if !path.exists() {
        bail!("there is no file `{shown}`; `skillbake lock` writes one");
    }
    let bytes = disk::read(&path)?;
    Lock::read(&bytes).map_err(|error| anyhow!("cannot use `{shown}`: {error}; {}", error.help()))
}
