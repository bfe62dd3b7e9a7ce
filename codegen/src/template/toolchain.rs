//! Finds the programs that compile a template, and names what is missing before they start.

use std::env;
use std::path::Path;
use std::process::Command;

use super::program::{self, output};
use super::server_code::ServerCode;
use crate::emit::{NoRustc, Toolchain};

/// What the machine lacks.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    NoRustc(#[from] NoRustc),
    #[error("{0}: skillbake compiles a server with cargo; install Rust from https://rustup.rs")]
    NoCargo(#[source] program::Error),
    #[error("the server needs Rust {needed} or later, and this is {found}; run `rustup update`")]
    TooOld { needed: String, found: String },
    #[error("the target `{0}` is not installed; run `rustup target add {0}`")]
    TargetNotInstalled(String),
    #[error("Rust has no target `{0}`; `rustc --print target-list` lists them")]
    UnknownTarget(String),
    #[error(
        "Rust links with `cc`, which is missing; install a C toolchain (Debian: build-essential; macOS: xcode-select --install)"
    )]
    NoLinker,
}

/// The toolchain, once it is known to have all that a template needs.
pub fn find(code: &ServerCode, target: Option<&str>) -> Result<Toolchain, Error> {
    let mut toolchain = Toolchain::detect(&program::rustc(), None)?;
    output(Command::new(program::cargo()).arg("--version")).map_err(Error::NoCargo)?;
    let needed = code.rust_version();
    if minor_version(&toolchain.rustc) < minor_version(&needed) {
        return Err(Error::TooOld { needed, found: toolchain.rustc });
    }
    if let Some(target) = target {
        match is_installed(target) {
            Ok(true) => toolchain.target = target.into(),
            Ok(false) => return Err(Error::TargetNotInstalled(target.into())),
            Err(_) => return Err(Error::UnknownTarget(target.into())),
        }
    } else {
        let musl = toolchain.target.replace("-linux-gnu", "-linux-musl");
        if is_installed(&musl).unwrap_or(false) {
            toolchain.target = musl;
        }
    }
    if cfg!(unix) && !linker_is_set() && output(Command::new("cc").arg("--version")).is_err() {
        return Err(Error::NoLinker);
    }
    Ok(toolchain)
}

fn minor_version(version: &str) -> Option<u32> {
    version.split('.').nth(1)?.parse().ok()
}

fn is_installed(target: &str) -> Result<bool, program::Error> {
    let mut rustc = Command::new(program::rustc());
    let libraries = output(rustc.args(["--print", "target-libdir", "--target", target]))?;
    Ok(Path::new(libraries.trim()).is_dir())
}

fn linker_is_set() -> bool {
    env::vars_os().any(|(name, _)| name.to_string_lossy().ends_with("_LINKER"))
}
