//! Reads and writes files on a disk, with writes that lose nothing.

pub mod caches;
pub mod digest;
pub mod paths;
pub mod private;

pub mod scratch;

pub mod disk;

pub mod untrusted;
