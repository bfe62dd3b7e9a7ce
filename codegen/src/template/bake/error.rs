//! Why a blob cannot be written into an executable.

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
