//! The compiler and the target that a server is built with.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::process::Command;

const INSTALL: &str =
    "skillbake compiles a server with Rust; install it from https://rustup.rs, or set RUSTC";

/// What builds the server, for its manifest.
pub struct Toolchain {
    /// The first line of `rustc --version`.
    pub rustc: String,
    /// The target triple.
    pub target: String,
}

/// Why `rustc` did not say what it is.
#[derive(Debug, thiserror::Error)]
pub enum NoRustc {
    #[error("cannot run `{program}` ({cause}): {INSTALL}")]
    NotStarted { program: String, cause: io::Error },
    #[error("`{program} -vV` failed: {stderr}\n{INSTALL}")]
    Failed { program: String, stderr: String },
}

impl Toolchain {
    /// Asks `rustc`. Without a target, the host is the target.
    pub fn detect(rustc: &OsStr, target: Option<String>) -> Result<Self, NoRustc> {
        let program = rustc.display().to_string();
        let output = match Command::new(rustc).arg("-vV").output() {
            Ok(output) => output,
            Err(cause) => return Err(NoRustc::NotStarted { program, cause }),
        };
        let text = String::from_utf8_lossy(&output.stdout);
        let Some(host) = text.lines().find_map(|line| line.strip_prefix("host: ")) else {
            let stderr = String::from_utf8_lossy(&output.stderr).trim().to_owned();
            return Err(NoRustc::Failed { program, stderr });
        };
        let rustc = text.lines().next().unwrap_or_default().into();
        Ok(Self { rustc, target: target.unwrap_or(host.into()) })
    }

    pub(super) fn facts(&self) -> BTreeMap<String, String> {
        let facts = [
            ("skillbake", env!("CARGO_PKG_VERSION")),
            ("rustc", &self.rustc),
            ("target", &self.target),
        ];
        facts.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
    }
}
