//! How large a source may be.

pub const MAX_BYTES: u64 = 1 << 30;
pub const MAX_FILES: usize = 200_000;
