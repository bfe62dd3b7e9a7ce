//! Why a template cannot be found or compiled, or its crates gathered.

use std::io;
use std::path::PathBuf;

use skillbake_files::disk;

use super::{file, program, toolchain};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no folder `{}`; give --templates the folder that holds the `.template` files", .0.display())]
    NoFolder(PathBuf),
    #[error("the template `{}` {fault}; {fix}", path.display())]
    Unusable { path: PathBuf, fault: Box<file::Error>, fix: &'static str },
    #[error(
        "there is no template `{file_name}`, and it cannot be compiled: {cause}\n\
        To build without Rust, unpack a release's templates and pass their folder as --templates.{}",
        offer(other_targets)
    )]
    Missing { file_name: String, cause: toolchain::Error, other_targets: Vec<String> },
    #[error("there is no home folder; set SKILLBAKE_CACHE to a folder for the build cache")]
    NoHome,
    #[error("cannot use the build cache `{}`: {cause}; set SKILLBAKE_CACHE to a folder that you can write to", folder.display())]
    Cache { folder: PathBuf, cause: io::Error },
    #[error("cannot run cargo: {0}")]
    StartCargo(#[source] io::Error),
    #[error(
        "cargo failed, for the cause above, and the output was left as it was; {}",
        where_crates_come_from(*offline)
    )]
    Compile { offline: bool },
    #[error("{0}\nthis step needs the network, or a cargo cache that has the crates")]
    GatherCrates(#[source] program::Error),
    #[error("`{}` holds other files; name a new or empty folder", .0.display())]
    VendorHasOtherFiles(PathBuf),
    #[error("`{}` was not filled by `skillbake vendor`; run that where there is a network", .0.display())]
    VendorNotFilled(PathBuf),
    #[error("cannot find `{}`: {cause}", folder.display())]
    VendorNotFound { folder: PathBuf, cause: io::Error },
    #[error(transparent)]
    Toolchain(#[from] toolchain::Error),
    #[error(transparent)]
    Program(#[from] program::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}

fn offer(targets: &[String]) -> String {
    if targets.is_empty() {
        return String::new();
    }
    format!(" There are templates for {}.", targets.join(", "))
}

fn where_crates_come_from(offline: bool) -> &'static str {
    if offline {
        "with --offline, every crate must come from `skillbake vendor`: pass --vendor DIR"
    } else {
        "without a network, see `skillbake vendor --help`"
    }
}
