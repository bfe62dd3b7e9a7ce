//! The server without a library. `skillbake build` writes a catalog into a copy of it.

// Rust's own start-up reads `/proc/self/maps` on glibc, and the server opens no file.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]
#![allow(unsafe_code, reason = "it names a section and the program's `main` to the linker")]

use skillbake_catalog::slot::Slot;

// The linker reads this file, and cargo would not otherwise link again when it changes.
const _: &[u8] = include_bytes!("start-up.ld");

/// The slot, in the form of an ELF note.
///
/// An ELF file has no room for one more program header. The linker gives this note a header, which
/// `build` then takes for the catalog. The alignment keeps the system's own notes under another.
#[repr(C, align(8))]
struct Note {
    name_len: u32,
    content_len: u32,
    kind: u32,
    name: [u8; 4],
    slot: Slot,
}

// On macOS it gets a segment of its own, which `build` extends. On Windows it can lie anywhere.
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__SKILLBAKE,__catalog"))]
#[cfg_attr(all(unix, not(target_vendor = "apple")), unsafe(link_section = ".note.skillbake"))]
#[used]
static NOTE: Note = Note {
    name_len: 4,
    content_len: size_of::<Slot>() as u32,
    kind: 0,
    name: *b"SKB\0",
    slot: Slot::EMPTY,
};

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    skillbake_server::run_baked(&NOTE.slot).into()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    skillbake_server::run_baked(&NOTE.slot).into()
}
