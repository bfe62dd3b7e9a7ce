//! Finds the programs that compile a template, and names what is missing before they start.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, bail};
use skillbake::Toolchain;

use super::source;

/// The toolchain, once it is known to have all that a template needs.
pub fn find(target: Option<&str>) -> Result<Toolchain> {
    let rustc = program("RUSTC", "rustc");
    let mut toolchain = Toolchain::detect(&rustc, None)?;
    output(Command::new(program("CARGO", "cargo")).arg("--version")).map_err(|cause| {
        anyhow!(
            "{cause}: skillbake compiles a server with cargo; install Rust from https://rustup.rs"
        )
    })?;
    let needed = source::rust_version();
    let minor =
        |version: &str| version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    if minor(&toolchain.rustc) < minor(&needed) {
        bail!(
            "the server needs Rust {needed} or later, and this is {}; run `rustup update`",
            toolchain.rustc
        );
    }
    let is_installed = |target: &str| {
        let libraries =
            output(Command::new(&rustc).args(["--print", "target-libdir", "--target", target]));
        libraries.map(|dir| Path::new(dir.trim()).is_dir())
    };
    let musl = toolchain.target.replace("-linux-gnu", "-linux-musl");
    match target.map(|target| (target, is_installed(target))) {
        Some((target, Ok(true))) => toolchain.target = target.into(),
        Some((target, Ok(false))) => {
            bail!("the target `{target}` is not installed; run `rustup target add {target}`");
        }
        Some((target, Err(_))) => {
            bail!("Rust has no target `{target}`; `rustc --print target-list` lists them");
        }
        None if is_installed(&musl).unwrap_or(false) => toolchain.target = musl,
        None => {}
    }
    if cfg!(unix) && !linker_is_set() && output(Command::new("cc").arg("--version")).is_err() {
        bail!(
            "Rust links with `cc`, which is missing; install a C toolchain (Debian: build-essential; macOS: xcode-select --install)"
        );
    }
    Ok(toolchain)
}

pub fn program(variable: &str, name: &str) -> OsString {
    env::var_os(variable).filter(|path| !path.is_empty()).unwrap_or(name.into())
}

pub fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| anyhow!("cannot run `{name}` ({error})"))?;
    if !output.status.success() {
        bail!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn linker_is_set() -> bool {
    env::vars_os().any(|(name, _)| name.to_string_lossy().ends_with("_LINKER"))
}
