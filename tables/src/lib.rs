//! The table types of a compiled skill library, and the pure code that the compiler and the
//! server must agree on. Only `caches`, `disk` and `scratch` do I/O.

pub mod binary;
pub mod blob;
pub mod bundle;
pub mod caches;
pub mod catalog;
pub mod decode;
pub mod digest;
#[cfg(feature = "disk")]
pub mod disk;
pub mod exit;
pub mod goals;
pub mod invisible;
#[doc(hidden)]
pub mod judge;
pub mod lock;
pub mod manifest;
pub mod names;
pub mod paging;
pub mod paths;
#[doc(hidden)]
pub mod placeholders;
pub mod policy;
pub mod private;
#[doc(hidden)]
pub mod ranking;
pub mod schema;
#[cfg(feature = "disk")]
pub mod scratch;
pub mod search;
pub mod secrets;
pub mod slot;
pub mod text;
pub mod tools;

pub use phf;
