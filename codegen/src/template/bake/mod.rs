//! Writes a blob into a copy of a ready server, where the system's loader maps it.
//!
//! Each format gets one more read-only segment, and the template's slot is told how far away that
//! lies in memory. Nothing here depends on the machine that it runs on.

mod error;
mod signature;

mod edit;

mod elf;
mod macho;
mod pe;

pub use edit::Room;
pub use error::Error;
use skillbake_catalog::slot::Slot;

/// The server that `executable`, from a template, becomes with this blob in it.
pub fn bake(executable: &[u8], blob: &[u8], room: Room) -> Result<Vec<u8>, Error> {
    let embed = match executable {
        [0x7f, b'E', b'L', b'F', ..] => elf::embed,
        [b'M', b'Z', ..] => pe::embed,
        [0xcf, 0xfa, 0xed, 0xfe, ..] => macho::embed,
        _ => return Err(Error::UnknownFormat),
    };
    let mut slots = memchr::memmem::find_iter(executable, bytemuck::bytes_of(&Slot::EMPTY));
    let (Some(slot), None) = (slots.next(), slots.next()) else { return Err(Error::NoSlot) };
    embed(executable, slot, blob, room)
}
