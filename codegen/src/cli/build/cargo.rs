//! Runs the Rust toolchain.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use skillbake::Toolchain;
use skillbake_tables::text::quoted;

use super::cache::{Cache, SERVER_MANIFEST};
use crate::args::Build;
use crate::terminal;

/// Cargo, set up for one build.
pub struct Cargo<'b> {
    pub cache: &'b Cache,
    pub options: &'b Build,
    pub target: &'b str,
    pub vendor: Option<&'b Path>,
}

/// The toolchain, once it is known to have all that a build needs.
pub fn toolchain(target: Option<&str>) -> Result<Toolchain, String> {
    let rustc = program("RUSTC", "rustc");
    let mut toolchain = Toolchain::detect(&rustc, None)?;
    output(Command::new(program("CARGO", "cargo")).arg("--version")).map_err(|cause| {
        format!(
            "{cause}: skillbake compiles a server with cargo; install Rust from https://rustup.rs"
        )
    })?;
    let manifest: toml_edit::DocumentMut =
        SERVER_MANIFEST.parse().expect("cargo has read this manifest");
    let needed = manifest["workspace"]["package"]["rust-version"].as_str().unwrap_or_default();
    let minor =
        |version: &str| version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
    if minor(&toolchain.rustc) < minor(needed) {
        return Err(format!(
            "the server needs Rust {needed} or later, and this is {}; run `rustup update`",
            toolchain.rustc
        ));
    }
    let is_installed = |target: &str| {
        let libraries =
            output(Command::new(&rustc).args(["--print", "target-libdir", "--target", target]));
        libraries.map(|dir| Path::new(dir.trim()).is_dir())
    };
    let host = toolchain.target.clone();
    let musl = host.replace("-linux-gnu", "-linux-musl");
    toolchain.target = match target.map(|target| (target, is_installed(target))) {
        Some((target, Ok(true))) => target.into(),
        Some((target, Ok(false))) => {
            return Err(format!(
                "the target `{target}` is not installed; run `rustup target add {target}`"
            ));
        }
        Some((target, Err(_))) => {
            return Err(format!(
                "Rust has no target `{target}`; `rustc --print target-list` lists them"
            ));
        }
        None if musl != host && is_installed(&musl) == Ok(true) => musl,
        None => host.clone(),
    };
    let linker_is_set = env::vars_os().any(|(name, _)| name.to_string_lossy().ends_with("_LINKER"));
    if cfg!(unix) && !linker_is_set && output(Command::new("cc").arg("--version")).is_err() {
        return Err("Rust links with `cc`, which is missing; install a C toolchain (Debian: build-essential; macOS: xcode-select --install)".into());
    }
    Ok(toolchain)
}

pub fn vendor(cache: &Cache, dir: &Path) -> Result<(), String> {
    let mut cargo = in_cache(cache, "vendor");
    cargo.args(["--respect-source-config", "--versioned-dirs"]).arg(dir);
    terminal::note("gathering the server's crates");
    output(&mut cargo).map(drop).map_err(|cause| {
        format!("{cause}\nthis step needs the network, or a cargo cache that has the crates")
    })
}

impl Cargo<'_> {
    /// Returns the path of the executable.
    pub fn compile(&self, catalog: &Path) -> Result<PathBuf, String> {
        let profile = if self.options.dist { "dist" } else { "release" };
        let target_dir = self.cache.root.join("target");
        let built = target_dir.join(self.target).join(profile);
        if !built.exists() {
            terminal::note(
                "compiling the server; the first build takes a few minutes, and later ones seconds",
            );
        }
        let mut cargo = self.command("build");
        cargo
            .args(["--bin", "skillbake-server", "--profile", profile, "--target-dir"])
            .arg(&target_dir);
        cargo
            .env("SKILLBAKE_CATALOG", catalog)
            .env("CARGO_ENCODED_RUSTFLAGS", self.flags()?.join("\x1f"));
        let status = cargo
            .stdout(Stdio::null())
            .status()
            .map_err(|error| format!("cannot run cargo: {error}"))?;
        if !status.success() {
            let crates = if self.options.offline {
                "with --offline, every crate must come from `skillbake vendor`: pass --vendor DIR"
            } else {
                "without a network, see `skillbake vendor --help`"
            };
            return Err(format!(
                "cargo failed, for the cause above, and the output was left as it was; {crates}"
            ));
        }
        Ok(built.join(if self.target.contains("windows") {
            "skillbake-server.exe"
        } else {
            "skillbake-server"
        }))
    }

    /// The name, version and licence of each crate that is linked.
    pub fn crates(&self) -> Result<Vec<[String; 3]>, String> {
        let tree = output(self.command("tree").args([
            "--edges",
            "normal,no-proc-macro",
            "--prefix",
            "none",
            "--format",
            "{p}|{l}|",
        ]))?;
        let crates = tree.lines().filter_map(|line| {
            let mut package = line.split([' ', '|']);
            Some(
                [package.next()?, package.next()?.strip_prefix('v')?, line.rsplit('|').nth(1)?]
                    .map(str::to_owned),
            )
        });
        Ok(crates.collect::<std::collections::BTreeSet<_>>().into_iter().collect())
    }

    fn command(&self, verb: &str) -> Command {
        let mut cargo = in_cache(self.cache, verb);
        cargo.args(["--target", self.target]);
        if self.options.http && verb != "fetch" {
            cargo.args(["--features", "http"]);
        }
        if self.options.offline {
            cargo.arg("--offline");
        }
        if let Some(dir) = self.vendor {
            cargo.args(["--config", "source.crates-io.replace-with=\"skillbake\"", "--config"]);
            cargo.arg(format!("source.skillbake.directory={}", quoted(&dir.to_string_lossy())));
        }
        if self.options.dist {
            let settings = env::vars_os().map(|(name, _)| name);
            for name in settings.filter(|name| {
                name == "CARGO_INCREMENTAL" || name.to_string_lossy().starts_with("CARGO_PROFILE_")
            }) {
                cargo.env_remove(name);
            }
        }
        cargo
    }

    fn flags(&self) -> Result<Vec<String>, String> {
        // Apple has no static system library.
        let mut flags = Vec::from_iter(
            (!self.target.contains("apple")).then(|| "-Ctarget-feature=+crt-static".to_owned()),
        );
        if !self.options.dist {
            flags.extend(
                env::var("RUSTFLAGS").unwrap_or_default().split_whitespace().map(str::to_owned),
            );
            return Ok(flags);
        }
        if self.target.contains("msvc") {
            flags.push("-Clink-arg=/Brepro".into());
        }
        // Panic messages name source files, so each folder that holds some gets a fixed name.
        let mut crates = Vec::from_iter(self.vendor.map(Path::to_owned));
        if crates.is_empty() {
            output(&mut self.command("fetch"))?;
            let home = env::var_os("CARGO_HOME")
                .map(PathBuf::from)
                .or(env::home_dir().map(|home| home.join(".cargo")));
            let registries = home.and_then(|home| home.join("registry/src").read_dir().ok());
            crates.extend(registries.into_iter().flatten().flatten().map(|entry| entry.path()));
            crates.sort();
        }
        flags.push(format!("--remap-path-prefix={}=/skillbake", self.cache.root.display()));
        flags.extend(
            crates.iter().map(|dir| format!("--remap-path-prefix={}=/crates", dir.display())),
        );
        Ok(flags)
    }
}

fn in_cache(cache: &Cache, verb: &str) -> Command {
    let mut cargo = Command::new(program("CARGO", "cargo"));
    cargo.arg(verb).current_dir(&cache.source).stdin(Stdio::null());
    cargo
}

fn program(variable: &str, name: &str) -> OsString {
    env::var_os(variable).filter(|path| !path.is_empty()).unwrap_or(name.into())
}

fn output(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run `{name}` ({error})"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => {
            Err(format!("`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
        }
    }
}
