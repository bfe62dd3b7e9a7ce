//! Links a catalog to a server that is compiled already.
//!
//! Link-time optimisation makes the server a fifth smaller, but takes a minute each time that the
//! executable's crate changes. So it is done once, without the catalog, which is only data.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::cargo::Cargo;
use super::toolchain::{output, program};

/// The server without a catalog.
pub struct Prelinked {
    /// All of its code, optimised as a whole.
    pub archive: PathBuf,
    /// The crate that has the catalog's types, and the folders of the crates behind it.
    pub library: PathBuf,
    pub dependencies: [PathBuf; 2],
}

/// Returns the path of the executable.
pub fn executable(cargo: &Cargo<'_>, catalog: &Path) -> Result<PathBuf, String> {
    let server = cargo.prelinked()?;
    // The linker of a build that was killed may still be writing, so each build has a folder.
    let folders = cargo.cache.root.join("linked");
    let _ = fs::remove_dir_all(&folders);
    let folder = folders.join(std::process::id().to_string());
    fs::create_dir_all(&folder)
        .map_err(|error| format!("cannot create `{}`: {error}", folder.display()))?;
    let (object, executable) = (folder.join("catalog.o"), folder.join("skillbake-server"));

    let mut rustc = Command::new(program("RUSTC", "rustc"));
    rustc.current_dir(&cargo.cache.source).env("SKILLBAKE_CATALOG", catalog);
    rustc.args(["src/prelinked/catalog.rs", "--edition=2024", "--crate-type=lib", "--emit=obj"]);
    rustc.args(["-Cembed-bitcode=no", "--target", cargo.target, "-o"]).arg(&object);
    rustc.arg(joined("--extern=skillbake_server=", &server.library));
    rustc.args(server.dependencies.iter().map(|folder| joined("-Ldependency=", folder)));
    output(&mut rustc)?;

    // A fixed address spares each start its relocations. A listener is worth a random one.
    let mut cc = Command::new("cc");
    cc.arg(if cargo.options.http { "-static-pie" } else { "-static" });
    cc.arg("-Wl,--gc-sections,--strip-all,--build-id=none,-z,relro,-z,noexecstack");
    cc.args([&server.archive, &object]).args(["-pthread", "-lutil", "-lrt", "-lm", "-ldl", "-o"]);
    output(cc.arg(&executable)).map_err(|cause| {
        format!("{cause}\na static server needs the static C library (Debian: libc6-dev; Fedora: glibc-static)")
    })?;
    Ok(executable)
}

fn joined(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}
