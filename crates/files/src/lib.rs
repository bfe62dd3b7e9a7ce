//! Files on a disk: paths, digests, caches, and writes that lose nothing.

pub mod caches;
pub mod digest;
pub mod paths;
pub mod private;

pub mod scratch;

pub mod disk;

pub mod untrusted;
