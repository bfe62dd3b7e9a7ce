//! The edits that every format needs.

use skillbake_catalog::slot::Slot;

use super::error::Error;

/// Memory for a server. Getting it from the system takes as long as the blob's checksum, so the two
/// can be done side by side.
pub struct Room(Vec<u8>);

impl Room {
    pub fn new(template: &[u8], blob_length: usize) -> Self {
        const PADDING_AND_TABLES: usize = 1 << 20;
        // Zeros would be left for the system to supply later.
        Self(vec![1; template.len() + blob_length + PADDING_AND_TABLES])
    }

    /// A copy of the start of an executable, which the blob can follow.
    pub(super) fn holding(mut self, start: &[u8]) -> Vec<u8> {
        self.0.clear();
        self.0.extend_from_slice(start);
        self.0
    }
}

/// Adds zeros up to a multiple of `alignment`, and returns the new length.
pub fn pad(file: &mut Vec<u8>, alignment: usize) -> usize {
    file.resize(file.len().next_multiple_of(alignment), 0);
    file.len()
}

/// `slot` is an offset in the file, and `distance` is from the slot to the blob in memory.
pub fn fill_slot(file: &mut [u8], slot: usize, blob: &[u8], distance: u64) {
    let filled = Slot::leading_to(blob, distance);
    file[slot..][..size_of::<Slot>()].copy_from_slice(bytemuck::bytes_of(&filled));
}

pub fn narrow(value: usize) -> Result<u32, Error> {
    u32::try_from(value).map_err(|_| Error::TooLarge)
}
