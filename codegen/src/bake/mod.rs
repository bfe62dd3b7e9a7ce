//! Writes a blob into a copy of a ready server, where the system's loader maps it.
//!
//! Each format gets one more read-only segment, and the template's slot is told how far away that
//! lies in memory. Nothing here depends on the machine that it runs on.

mod elf;
mod pe;
mod signature;
pub mod template;

mod macho;

use skillbake_catalog::slot::Slot;

/// Why an executable cannot take a catalog.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is in none of the three formats.
    #[error("it is not an ELF, PE or 64-bit Mach-O executable")]
    UnknownFormat,
    /// It was not compiled from `src/template.rs`.
    #[error("it does not have exactly one empty slot for a catalog")]
    NoSlot,
    /// Its headers do not parse.
    #[error("its headers cannot be read ({0})")]
    Headers(#[from] goblin::error::Error),
    /// The linker laid it out in a way that leaves no place for the catalog.
    #[error("its linker left no place for a catalog: {0}")]
    Layout(&'static str),
    /// The format's offsets have 32 bits.
    #[error("the library is too large for this kind of executable")]
    TooLarge,
}

impl From<scroll::Error> for Error {
    fn from(error: scroll::Error) -> Self {
        Self::Headers(error.into())
    }
}

/// The server that `executable`, from a template, becomes with this blob in it.
pub fn bake(executable: &[u8], blob: &[u8]) -> Result<Vec<u8>, Error> {
    let embed = match executable {
        [0x7f, b'E', b'L', b'F', ..] => elf::embed,
        [b'M', b'Z', ..] => pe::embed,
        [0xcf, 0xfa, 0xed, 0xfe, ..] => macho::embed,
        _ => return Err(Error::UnknownFormat),
    };
    let mut slots = memchr::memmem::find_iter(executable, bytemuck::bytes_of(&Slot::EMPTY));
    let (Some(slot), None) = (slots.next(), slots.next()) else { return Err(Error::NoSlot) };
    embed(executable, slot, blob)
}

/// A copy of the start of an executable, with room for the blob and for what follows it.
fn copy_with_room(start: &[u8], blob: &[u8]) -> Vec<u8> {
    const PADDING_AND_TABLES: usize = 1 << 20;
    let mut copy = Vec::with_capacity(start.len() + blob.len() + PADDING_AND_TABLES);
    copy.extend_from_slice(start);
    copy
}

/// Adds zeros up to a multiple of `alignment`, and returns the new length.
fn pad(file: &mut Vec<u8>, alignment: usize) -> usize {
    file.resize(file.len().next_multiple_of(alignment), 0);
    file.len()
}

/// `slot` is an offset in the file, and `distance` is from the slot to the blob in memory.
fn fill_slot(file: &mut [u8], slot: usize, blob: &[u8], distance: u64) {
    let filled = Slot::leading_to(blob, distance);
    file[slot..][..size_of::<Slot>()].copy_from_slice(bytemuck::bytes_of(&filled));
}

fn narrow(value: usize) -> Result<u32, Error> {
    u32::try_from(value).map_err(|_| Error::TooLarge)
}
