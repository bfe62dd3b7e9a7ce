//! The folder of crates from which a template is compiled without a network.

use std::path::{Path, PathBuf};

use skillbake_files::disk::{self, Mode};

use super::cache::Cache;
use super::error::Error;
use super::server_code::ServerCode;
use super::{cargo, toolchain};

/// Marks a folder as filled by `vendor`, which may then fill it again.
const MARK: &str = ".skillbake-vendor";

pub fn fill(dir: &Path, code: &ServerCode, note: fn(&str)) -> Result<(), Error> {
    // `cargo vendor` deletes whatever else it finds there.
    let has_files = dir.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if has_files && !is_filled(dir) {
        return Err(Error::VendorHasOtherFiles(dir.into()));
    }
    toolchain::find(code, None)?;
    let cache = Cache::open(code, note)?;
    let version = concat!(env!("CARGO_PKG_VERSION"), "\n");
    disk::rewrite(&dir.join(MARK), version.as_bytes(), Mode::Plain)?;
    let absolute = absolute(dir)?;
    note("gathering the server's crates");
    cargo::vendor(&cache, &absolute)?;
    disk::rewrite(&cache.last_vendor(), absolute.to_string_lossy().as_bytes(), Mode::Plain)?;
    Ok(())
}

/// The folder that is named or, when offline, one that is at hand.
pub(super) fn find(
    named: Option<&Path>,
    offline: bool,
    cache: &Cache,
) -> Result<Option<PathBuf>, Error> {
    let found = match named {
        Some(dir) if !is_filled(dir) => return Err(Error::VendorNotFilled(dir.into())),
        Some(dir) => Some(dir.into()),
        None if offline => {
            let last = std::fs::read_to_string(cache.last_vendor()).ok();
            ["vendor".into()].into_iter().chain(last.map(PathBuf::from)).find(|dir| is_filled(dir))
        }
        None => None,
    };
    found.as_deref().map(absolute).transpose()
}

fn is_filled(dir: &Path) -> bool {
    dir.join(MARK).exists()
}

fn absolute(dir: &Path) -> Result<PathBuf, Error> {
    std::path::absolute(dir).map_err(|cause| Error::VendorNotFound { folder: dir.into(), cause })
}
