//! The one block of bytes that holds a library, and the offsets that point into it.
//!
//! A static `&str` costs a relocation at start-up, so records hold offsets. Every record is
//! little-endian with an alignment of one, which lets it be read in place on any target.

use std::io::{self, Read};
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

/// A little-endian `u32` with no alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Int([u8; 4]);

impl Int {
    /// Stands for "no index".
    pub const NONE: Self = Self([0xff; 4]);

    /// # Panics
    /// Past `u32::MAX`, which the limit on a library's size rules out.
    pub fn new(value: usize) -> Self {
        Self(u32::try_from(value).expect("a blob is under 4 GiB").to_le_bytes())
    }

    /// The value.
    pub fn get(self) -> usize {
        u32::from_le_bytes(self.0) as usize
    }

    /// The value, unless it is [`Int::NONE`].
    pub fn index(self) -> Option<usize> {
        (self != Self::NONE).then(|| self.get())
    }
}

/// A `bool` that any byte is a valid value of.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flag(u8);

impl Flag {
    /// The value.
    pub fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Flag {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// A run of bytes in the blob.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// Offset from the start of the blob.
    pub start: Int,
    /// Length in bytes.
    pub len: Int,
}

impl Span {
    /// Whether it holds no bytes.
    pub fn is_empty(self) -> bool {
        self.len.get() == 0
    }
}

/// A run of records in the blob.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct List<T>(Span, PhantomData<T>);

impl<T> From<Span> for List<T> {
    fn from(span: Span) -> Self {
        Self(span, PhantomData)
    }
}

/// The first bytes of a blob, by which `skillbake inspect` finds it in an executable.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// Always [`Header::magic`].
    pub magic: [u8; 16],
    /// Length of the whole blob.
    pub len: Int,
    /// SHA-256 of everything after the header.
    pub checksum: [u8; 32],
    /// The manifest, as JSON. It is all that another version of skillbake
    /// reads, so the header never changes, and the records after it are free to.
    pub manifest: Span,
}

impl Header {
    /// Computed, so that these bytes stand in an executable only where a blob starts.
    pub fn magic() -> [u8; 16] {
        std::hint::black_box(*b"skillbake-blob-1").map(|byte| byte | 0x80)
    }
}

/// Reads a blob. The compiler wrote every offset, so one out of range is a bug and panics.
#[derive(Clone, Copy)]
pub struct Blob<'b>(pub &'b [u8]);

impl<'b> Blob<'b> {
    /// The first blob in an executable. A skill may bundle another server, whose blob then lies
    /// inside this one.
    pub fn find(executable: &'b [u8]) -> Option<Self> {
        let rest = &executable[memchr::memmem::find(executable, &Header::magic())?..];
        let len = Self(rest.get(..size_of::<Header>())?).header().len.get();
        rest.get(..len.max(size_of::<Header>())).map(Self)
    }

    /// Whether a file is a program with a blob in it, whole or not.
    pub fn is_in_program(file: &[u8]) -> bool {
        let elf_pe_and_mach_o: [&[u8]; 3] = [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe"];
        elf_pe_and_mach_o.iter().any(|start| file.starts_with(start))
            && memchr::memmem::find(file, &Header::magic()).is_some()
    }

    /// The same, with little of the file in memory at a time, and no more of it read than it takes.
    pub fn is_read_from_program(mut file: impl Read) -> io::Result<bool> {
        const WINDOW: u64 = 256 << 10;

        let mut window = Vec::new();
        file.by_ref().take(4).read_to_end(&mut window)?;
        let start = window.len();
        while file.by_ref().take(WINDOW).read_to_end(&mut window)? > 0 {
            if Self::is_in_program(&window) {
                return Ok(true);
            }
            // The program's start stays, and the end, where the magic may have begun.
            window.drain(start..window.len().saturating_sub(Header::magic().len()).max(start));
        }
        Ok(false)
    }

    /// The blob's header.
    pub fn header(self) -> &'b Header {
        bytemuck::from_bytes(&self.0[..size_of::<Header>()])
    }

    /// Whether the content is, to the byte, what the compiler wrote.
    pub fn is_intact(self) -> bool {
        let header = self.header();
        header.len.get() == self.0.len()
            && skillbake_files::digest::Digest::of(&self.0[size_of::<Header>()..]).0
                == header.checksum
    }

    /// The bytes of a span.
    pub fn bytes(self, span: Span) -> &'b [u8] {
        &self.0[span.start.get()..][..span.len.get()]
    }

    /// The bytes of a span, unless the blob is damaged and they lie outside it.
    pub fn try_bytes(self, span: Span) -> Option<&'b [u8]> {
        self.0.get(span.start.get()..)?.get(..span.len.get())
    }

    /// The text of a span, unless the blob is damaged.
    pub fn try_str(self, span: Span) -> Option<&'b str> {
        str::from_utf8(self.try_bytes(span)?).ok()
    }

    /// The records of a list, unless the blob is damaged.
    pub fn try_list<T: Pod>(self, list: List<T>) -> Option<&'b [T]> {
        bytemuck::try_cast_slice(self.try_bytes(list.0)?).ok()
    }

    /// The text of a span.
    pub fn str(self, span: Span) -> &'b str {
        str::from_utf8(self.bytes(span)).expect("the compiler wrote UTF-8")
    }

    /// The records of a list.
    pub fn list<T: Pod>(self, list: List<T>) -> &'b [T] {
        bytemuck::cast_slice(self.bytes(list.0))
    }
}

#[cfg(test)]
mod tests {
    use super::{Blob, Header};

    #[test]
    fn a_blob_is_found_in_a_program_also_where_two_windows_meet() {
        for before in (0..40).chain((256 << 10) - 20..(256 << 10) + 4) {
            let program = [&b"\x7fELF"[..], &vec![0; before], &Header::magic(), b"rest"].concat();
            assert!(Blob::is_read_from_program(&program[..]).unwrap(), "{before}");
            assert!(!Blob::is_read_from_program(&program[1..]).unwrap());
            assert!(!Blob::is_read_from_program(&program[..program.len() - 5]).unwrap());
        }
    }
}
