//! How large a source may be.

pub const MAX_BYTES: u64 = 1 << 30;
pub const MAX_FILES: usize = 200_000;
pub const MAX_LINK: u64 = 4096;
pub const MAX_FILE: u64 = 64 << 20;
/// Why a file over [`MAX_FILE`] is left out.
pub const TOO_LARGE: &str = "larger than 64 MiB";
