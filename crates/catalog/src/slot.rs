//! The place in a template where `skillbake build` writes down where it put the catalog.

use bytemuck::{Pod, Zeroable};

/// Leads from a server's code to its blob, in any format of executable.
///
/// The numbers are little-endian, whatever the target is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    marker: [u8; 16],
    distance: [u8; 8],
    len: [u8; 8],
    /// A copy of the blob's last bytes, by which a server sees that the blob is all there.
    pub ending: [u8; 8],
}

impl Slot {
    /// What `build` searches a template for. A server never reads it, and so holds it only once.
    pub const MARKER: [u8; 16] = *b"\xf5skillbake-slot\xf5";

    /// The slot of a template.
    pub const EMPTY: Self =
        Self { marker: Self::MARKER, distance: [0; 8], len: [0; 8], ending: [0; 8] };

    /// The slot for a blob that the loader maps `distance` bytes after the slot itself.
    pub fn leading_to(blob: &[u8], distance: u64) -> Self {
        Self {
            marker: Self::MARKER,
            distance: distance.to_le_bytes(),
            len: (blob.len() as u64).to_le_bytes(),
            ending: blob.last_chunk().copied().unwrap_or_default(),
        }
    }

    /// How many bytes after the slot the blob starts, in memory.
    pub fn distance(&self) -> usize {
        u64::from_le_bytes(self.distance) as usize
    }

    /// The blob's length, which is zero in a template.
    pub fn blob_len(&self) -> usize {
        u64::from_le_bytes(self.len) as usize
    }
}
