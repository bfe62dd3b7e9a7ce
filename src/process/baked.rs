//! Finds the catalog that `skillbake build` wrote into this executable. The loader has mapped it
//! already, so no file is opened.
#![expect(unsafe_code, reason = "the blob was added after the compiler had run")]

use std::ptr;

use skillbake_catalog::Catalog;
use skillbake_catalog::blob::Blob;
use skillbake_catalog::slot::Slot;

use super::damage::DAMAGED;
#[cfg(not(unix))]
use super::portable::probe;
#[cfg(unix)]
use super::unix::probe;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("this is a server's template, with no skills in it; `skillbake build` makes a server")]
    Empty,
    #[error("{DAMAGED}")]
    Damaged,
}

pub fn catalog(slot: &'static Slot) -> Result<&'static Catalog, Fault> {
    // SAFETY: the pointer is from a reference. The read is volatile because the compiler believes
    // that the slot is empty.
    let filled = unsafe { ptr::read_volatile(slot) };
    let len = filled.blob_len();
    if len < filled.ending.len() {
        return Err(Fault::Empty);
    }
    let address = ptr::from_ref(slot).addr().wrapping_add(filled.distance());
    let start = ptr::with_exposed_provenance::<u8>(address);
    let last_bytes = start.wrapping_add(len - filled.ending.len()).cast::<[u8; 8]>();
    // SAFETY: `build` put the blob there. If it is gone, `probe` ends the process at this read.
    let ending = probe(|| unsafe { last_bytes.read_volatile() });
    if ending != filled.ending {
        return Err(Fault::Damaged);
    }
    // SAFETY: these bytes are one read-only segment of the executable, and its end is there.
    let blob = unsafe { std::slice::from_raw_parts(start, len) };
    Ok(Box::leak(Box::new(Catalog::of_blob(Blob(blob)))))
}
