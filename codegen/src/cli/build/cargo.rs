//! Runs cargo on the server's source.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use skillbake_tables::text::quoted;

use super::cache::Cache;
use super::link::Prelinked;
use super::toolchain::{output, program};
use crate::args::Build;
use crate::terminal;

/// LTO runs at the level of the last crate, and below 3 it leaves the scanner's loops without
/// vectors, at under half the speed. Each other crate's functions keep their own level.
const LAST_CRATE: [&str; 2] = ["--", "-Copt-level=3"];

/// Cargo, set up for one build.
pub struct Cargo<'b> {
    pub cache: &'b Cache,
    pub options: &'b Build,
    pub target: &'b str,
    pub vendor: Option<&'b Path>,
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
    /// Compiles the server with its catalog, and returns the path of the executable.
    pub fn executable(&self, catalog: &Path) -> Result<PathBuf, String> {
        let profile = if self.options.dist { "dist" } else { "release" };
        let mut cargo = self.compiler("rustc", profile, &self.flags());
        cargo
            .args(["--bin", "skillbake-server"])
            .args(LAST_CRATE)
            .env("SKILLBAKE_CATALOG", catalog);
        let suffix = if self.target.contains("windows") { ".exe" } else { "" };
        Ok(self.compile(cargo, profile)?.join(format!("skillbake-server{suffix}")))
    }

    /// Compiles the server without a catalog.
    pub fn prelinked(&self) -> Result<Prelinked, String> {
        let flags = self.flags();
        let mut cargo = self.compiler("rustc", "dist", &flags);
        cargo.args(["--features", "prelinked", "--example", "prelinked-server"]).args(LAST_CRATE);
        self.compile(cargo, "dist")?;
        // It is compiled already. Asked for by name, it gets a path without a hash.
        let mut cargo = self.compiler("build", "dist", &flags);
        cargo.args(["--features", "prelinked", "--lib", "--quiet"]);
        let built = self.compile(cargo, "dist")?;
        Ok(Prelinked {
            archive: built.join("examples/libprelinked_server.a"),
            library: built.join("libskillbake_server.rlib"),
            dependencies: [built.join("deps"), self.cache.root.join("target/dist/deps")],
        })
    }

    fn compiler(&self, verb: &str, profile: &str, flags: &[String]) -> Command {
        let mut cargo = self.command(verb);
        cargo.args(["--profile", profile, "--target-dir"]).arg(self.cache.root.join("target"));
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        cargo
    }

    /// Returns the folder of what was built.
    fn compile(&self, mut cargo: Command, profile: &str) -> Result<PathBuf, String> {
        let built = self.cache.root.join("target").join(self.target).join(profile);
        if !built.exists() {
            terminal::note(
                "compiling the server; the first build takes a few minutes, and later ones seconds",
            );
        }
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
        Ok(built)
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

    fn flags(&self) -> Vec<String> {
        // Apple has no static system library.
        let mut flags = Vec::from_iter(
            (!self.target.contains("apple")).then(|| "-Ctarget-feature=+crt-static".to_owned()),
        );
        flags.extend(own_flags(self.options));
        if self.target.contains("msvc") {
            flags.push("-Clink-arg=/Brepro".into());
        }
        // Panic messages name source files, so each folder that holds some gets a fixed name.
        let mut crates = Vec::from_iter(self.vendor.map(Path::to_owned));
        if crates.is_empty() {
            // It makes the registry's folder. If it fails, so does the build, which says why.
            let _ = output(&mut self.command("fetch"));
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
        flags
    }
}

/// The user's `RUSTFLAGS`, which a reproducible build leaves out.
pub fn own_flags(options: &Build) -> Vec<String> {
    let flags = env::var("RUSTFLAGS").ok().filter(|_| !options.dist).unwrap_or_default();
    flags.split_whitespace().map(str::to_owned).collect()
}

fn in_cache(cache: &Cache, verb: &str) -> Command {
    let mut cargo = Command::new(program("CARGO", "cargo"));
    cargo.arg(verb).current_dir(&cache.source).stdin(Stdio::null());
    cargo
}
