//! The folder of crates from which a template is compiled without a network.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use skillbake_exit::ExitStatus;

use super::cache::Cache;
use super::{cargo, toolchain};
use crate::args::Compile;
use crate::{files, terminal};

/// Marks a folder as filled by `vendor`, which may then fill it again.
const MARK: &str = ".skillbake-vendor";

pub fn vendor(dir: &Path) -> Result<ExitStatus> {
    let shown = dir.display();
    // `cargo vendor` deletes whatever else it finds there.
    if dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()) && !is_filled(dir) {
        bail!("`{shown}` holds other files; name a new or empty folder");
    }
    toolchain::find(None)?;
    let cache = Cache::open()?;
    files::write(&dir.join(MARK), concat!(env!("CARGO_PKG_VERSION"), "\n").as_bytes())?;
    let absolute = absolute(dir)?;
    cargo::vendor(&cache, &absolute)?;
    files::write(&cache.last_vendor(), absolute.to_string_lossy().as_bytes())?;
    terminal::print(&format!(
        "filled {shown}. Carry it, this skillbake and Rust across, then run:\n  skillbake build --offline --vendor {} -o skills-server\n",
        files::word(dir)
    ))?;
    Ok(ExitStatus::Success)
}

/// The folder that the options name or, when offline, one that is at hand.
pub fn find(options: &Compile, cache: &Cache) -> Result<Option<PathBuf>> {
    let found = match &options.vendor {
        Some(dir) if !is_filled(dir) => {
            bail!(
                "`{}` was not filled by `skillbake vendor`; run that where there is a network",
                dir.display()
            );
        }
        Some(dir) => Some(dir.clone()),
        None if options.offline => {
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

fn absolute(dir: &Path) -> Result<PathBuf> {
    std::path::absolute(dir).map_err(|error| anyhow!("cannot find `{}`: {error}", dir.display()))
}
