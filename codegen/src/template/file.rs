//! A template's file: a line with a checksum, a line that says how it was compiled, and the
//! executable. It does not look like a program, so that no packager strips or signs it.

use serde::{Deserialize, Serialize};
use skillbake_files::digest::Digest;
use skillbake_text::{prefix, visible};

use crate::emit::Toolchain;

/// The first line is this, then the digest of all that follows the line.
const MARK: &str = "skillbake-template ";

/// A compiled server that has no library yet.
pub struct Template {
    /// How it was compiled.
    pub build_info: BuildInfo,
    file: Vec<u8>,
    executable_start: usize,
}

/// How a template was compiled, which is the second line of its file.
#[derive(Deserialize, Serialize)]
pub struct BuildInfo {
    /// The skillbake that it belongs to.
    #[serde(flatten)]
    pub maker: Maker,
    /// Which server it is.
    #[serde(flatten)]
    pub kind: Kind,
    /// The first line of `rustc --version`.
    pub rustc: String,
    /// The crates that are linked into it.
    pub crates: Vec<Crate>,
}

/// A version of skillbake. These two keys never change, so that any version can name another.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Maker {
    /// The version number.
    pub skillbake: String,
    /// The digest of the server's code, which tells apart two commits of one version.
    pub source: String,
}

/// What tells one skillbake's templates apart.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Kind {
    /// The Rust target.
    pub target: String,
    /// Whether it has the HTTP host.
    pub http: bool,
    /// Whether it can run a search model. One with the host always can.
    pub model: bool,
}

/// A crate, for the SBOM.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Crate {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its licence, as its manifest gives it.
    pub license: String,
    /// The SHA-256 of its package, unless it is part of skillbake.
    pub checksum: Option<String>,
}

/// Why a file is not the template that was wanted.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is cut short, changed, or no template at all.
    #[error("is damaged, or is not a template")]
    Damaged,
    /// Its server would misread this skillbake's catalogs.
    #[error("belongs to {found}, and this is {wanted}")]
    OtherVersion {
        /// The skillbake that made it.
        found: Maker,
        /// This one.
        wanted: Maker,
    },
    /// It was renamed.
    #[error("is the one that should be named `{}`", .0.file_name())]
    OtherKind(Kind),
}

impl Template {
    /// The template of a compiled server.
    pub fn new(build_info: BuildInfo, executable: &[u8]) -> Self {
        let mut content = serde_json::to_vec(&build_info).expect("it has string keys");
        content.push(b'\n');
        content.extend_from_slice(executable);
        let file = [format!("{MARK}{}\n", Digest::of(&content)).as_bytes(), &content].concat();
        Self { build_info, executable_start: file.len() - executable.len(), file }
    }

    /// Reads a file's content, which must be whole, of this maker and of this kind.
    pub fn open(file: Vec<u8>, maker: &Maker, kind: &Kind) -> Result<Self, Error> {
        let (first_line, content) = split_line(&file).ok_or(Error::Damaged)?;
        if first_line != format!("{MARK}{}", Digest::of(content)).as_bytes() {
            return Err(Error::Damaged);
        }
        let (build_info, executable) = split_line(content).ok_or(Error::Damaged)?;
        let found: Maker = serde_json::from_slice(build_info).map_err(|_| Error::Damaged)?;
        if found != *maker {
            return Err(Error::OtherVersion { found, wanted: maker.clone() });
        }
        let build_info: BuildInfo =
            serde_json::from_slice(build_info).map_err(|_| Error::Damaged)?;
        if build_info.kind != *kind {
            return Err(Error::OtherKind(build_info.kind));
        }
        Ok(Self { build_info, executable_start: file.len() - executable.len(), file })
    }

    /// Whether a file is a template, of any version, whole or not.
    pub fn is_one(file: &[u8]) -> bool {
        file.starts_with(MARK.as_bytes())
    }

    /// What compiled it, for the manifest of a server that is made of it.
    pub fn toolchain(&self) -> Toolchain {
        let BuildInfo { rustc, kind, .. } = &self.build_info;
        Toolchain { rustc: rustc.clone(), target: kind.target.clone() }
    }

    /// The server, with an empty slot.
    pub fn executable(&self) -> &[u8] {
        &self.file[self.executable_start..]
    }

    /// The whole file.
    pub fn file(&self) -> &[u8] {
        &self.file
    }
}

impl Kind {
    const EXTENSION: &str = ".template";
    const HTTP: &str = "-http";
    const MODEL: &str = "-model";

    /// The smallest kind that has what is asked for.
    pub fn new(target: &str, http: bool, model: bool) -> Self {
        Self { target: target.into(), http, model: model || http }
    }

    /// The name that its file has in a folder of templates.
    pub fn file_name(&self) -> String {
        let variant = match (self.http, self.model) {
            (true, _) => Self::HTTP,
            (false, true) => Self::MODEL,
            (false, false) => "",
        };
        format!("{}{variant}{}", self.target, Self::EXTENSION)
    }

    /// The kind that a file of this name should be.
    pub fn of_file(name: &str) -> Option<Self> {
        let stem = name.strip_suffix(Self::EXTENSION)?;
        let (http, model) = (stem.strip_suffix(Self::HTTP), stem.strip_suffix(Self::MODEL));
        Some(Self::new(http.or(model).unwrap_or(stem), http.is_some(), model.is_some()))
    }
}

impl std::fmt::Display for Maker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let source = prefix(self.source.trim_start_matches("sha256:"), 12);
        f.write_str(&visible(&format!("skillbake {} (source {source})", self.skillbake)))
    }
}

fn split_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = memchr::memchr(b'\n', bytes)?;
    Some((&bytes[..end], &bytes[end + 1..]))
}
