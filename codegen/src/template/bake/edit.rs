//! The edits that every format needs.

use skillbake_catalog::slot::Slot;

use super::error::Error;

/// A copy of the start of an executable, with room for the blob and for what follows it.
pub fn copy_with_room(start: &[u8], blob: &[u8]) -> Vec<u8> {
    const PADDING_AND_TABLES: usize = 1 << 20;
    let mut copy = Vec::with_capacity(start.len() + blob.len() + PADDING_AND_TABLES);
    copy.extend_from_slice(start);
    copy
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
