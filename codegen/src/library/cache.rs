//! Where skillbake keeps what it can make again.

use std::env;
use std::path::PathBuf;

/// Where the cache is, or would be.
pub fn folder() -> Option<PathBuf> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = set("XDG_CACHE_HOME")
        .or(set("LOCALAPPDATA"))
        .or(env::home_dir().map(|home| home.join(".cache")));
    set("SKILLBAKE_CACHE").or(shared.map(|dir| dir.join("skillbake")))
}
