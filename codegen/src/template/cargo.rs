//! Runs cargo on the server's code.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use skillbake_text::quoted;

use super::cache::Cache;
use super::error::Error;
use super::file::{Crate, Kind};
use super::program::{self, output};
use super::server_code::ServerCode;

const PROGRAM: &str = "skillbake-template";
const PROFILE: &str = "dist";

/// LTO runs at the level of the last crate, and below 3 it leaves the scanner's loops without
/// vectors, at under half the speed. Each other crate's functions keep their own level.
const LAST_CRATE: [&str; 2] = ["--", "-Copt-level=3"];

/// The variables by which a user changes how cargo compiles, with their values.
pub type Tuning = BTreeMap<String, String>;

/// Cargo, set up for one template.
pub struct Cargo<'b> {
    pub cache: &'b Cache,
    pub kind: &'b Kind,
    pub tuning: &'b Tuning,
    pub offline: bool,
    pub vendor: Option<&'b Path>,
    pub note: fn(&str),
}

/// The tuning that the environment holds.
pub fn own_tuning() -> Tuning {
    let mut tuning = Tuning::new();
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if name == "RUSTFLAGS" || name == "CARGO_INCREMENTAL" || name.starts_with("CARGO_PROFILE_")
        {
            tuning.insert(name.into(), value.to_string_lossy().into());
        }
    }
    tuning
}

pub fn vendor(cache: &Cache, dir: &Path) -> Result<(), Error> {
    let mut cargo = in_cache(cache, "vendor");
    cargo.args(["--respect-source-config", "--versioned-dirs"]).arg(dir);
    output(&mut cargo).map_err(Error::GatherCrates)?;
    Ok(())
}

impl Cargo<'_> {
    /// Compiles the server without a library, and returns the path of the executable.
    pub fn executable(&self) -> Result<PathBuf, Error> {
        let work = self.cache.root.join("target");
        let mut cargo = self.command("rustc");
        cargo.args(["--profile", PROFILE, "--bin", PROGRAM, "--target-dir"]).arg(&work);
        cargo.args(LAST_CRATE).env("CARGO_ENCODED_RUSTFLAGS", self.flags().join("\x1f"));
        // A fixed address spares each start its relocations. A listener is worth a random one.
        if self.kind.target.contains("linux-gnu") && !self.kind.http {
            cargo.arg("-Crelocation-model=static");
        }
        // GNU ld and lld read this script, and some linkers that a user may choose do not.
        if self.kind.target.contains("linux") && !self.tuning.contains_key("RUSTFLAGS") {
            cargo.arg("-Clink-arg=-Wl,-T,src/start-up.ld");
        }
        (self.note)(&format!(
            "compiling {}; this takes a few minutes, once",
            self.kind.file_name()
        ));
        let status = cargo.stdout(Stdio::null()).status().map_err(Error::StartCargo)?;
        if !status.success() {
            return Err(Error::Compile { offline: self.offline });
        }
        let suffix = if self.kind.target.contains("windows") { ".exe" } else { "" };
        Ok(work.join(&self.kind.target).join(PROFILE).join(format!("{PROGRAM}{suffix}")))
    }

    /// The crates that are linked.
    pub fn crates(&self, code: &ServerCode) -> Result<Vec<Crate>, Error> {
        let mut cargo = self.command("tree");
        cargo.args(["--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}|{l}|"]);
        let pins = code.pins();
        let checksum = |name: &str, version: &str| {
            let pin = pins["package"].as_array_of_tables()?.iter().find(|pin| {
                pin["name"].as_str() == Some(name) && pin["version"].as_str() == Some(version)
            })?;
            Some(pin.get("checksum")?.as_str()?.to_owned())
        };
        let read_line = |line: &str| {
            let mut words = line.split([' ', '|']);
            let (name, version) = (words.next()?, words.next()?.strip_prefix('v')?);
            Some(Crate {
                name: name.into(),
                version: version.into(),
                license: line.rsplit('|').nth(1)?.into(),
                checksum: checksum(name, version),
            })
        };
        let crates: BTreeSet<_> = output(&mut cargo)?.lines().filter_map(read_line).collect();
        Ok(crates.into_iter().collect())
    }

    fn command(&self, verb: &str) -> Command {
        let mut cargo = in_cache(self.cache, verb);
        cargo.args(["--target", &self.kind.target]);
        for (feature, is_on) in [("http", self.kind.http), ("model", self.kind.model)] {
            if is_on && verb != "fetch" {
                cargo.args(["--features", feature]);
            }
        }
        if self.offline {
            cargo.arg("--offline");
        }
        if let Some(dir) = self.vendor {
            cargo.args(["--config", "source.crates-io.replace-with=\"skillbake\"", "--config"]);
            cargo.arg(format!("source.skillbake.directory={}", quoted(&dir.to_string_lossy())));
        }
        for name in own_tuning().keys() {
            cargo.env_remove(name);
        }
        cargo.envs(self.tuning);
        cargo
    }

    fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        // Apple has no static system library.
        if !self.kind.target.contains("apple") {
            flags.push("-Ctarget-feature=+crt-static".to_owned());
        }
        if let Some(own) = self.tuning.get("RUSTFLAGS") {
            flags.extend(own.split_whitespace().map(str::to_owned));
        }
        // Windows' linkers write the time, unless they are told not to.
        if self.kind.target.ends_with("windows-msvc") {
            flags.push("-Clink-arg=/Brepro".into());
        } else if self.kind.target.ends_with("windows-gnu") {
            flags.push("-Clink-arg=-Wl,--no-insert-timestamp".into());
        }
        // Panic messages name source files, so each folder that holds some gets a fixed name.
        flags.push(format!("--remap-path-prefix={}=/skillbake", self.cache.root.display()));
        for folder in self.crate_folders() {
            flags.push(format!("--remap-path-prefix={}=/crates", folder.display()));
        }
        flags
    }

    fn crate_folders(&self) -> Vec<PathBuf> {
        if let Some(vendor) = self.vendor {
            return vec![vendor.into()];
        }
        // It makes the registry's folder. If it fails, so does the build, which says why.
        let _ = output(&mut self.command("fetch"));
        let home = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or(env::home_dir().map(|home| home.join(".cargo")));
        let Some(Ok(registries)) = home.map(|home| home.join("registry/src").read_dir()) else {
            return Vec::new();
        };
        let mut folders: Vec<_> = registries.flatten().map(|entry| entry.path()).collect();
        folders.sort();
        folders
    }
}

fn in_cache(cache: &Cache, verb: &str) -> Command {
    let mut cargo = Command::new(program::cargo());
    cargo.arg(verb).current_dir(&cache.workspace).stdin(Stdio::null());
    cargo
}
