//! The kinds of file that go out with a server.

use std::path::{Path, PathBuf};

use super::{checksum, mcpb, sbom};

/// A file that goes beside a server.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Checksum,
    Sbom,
    Mcpb,
}

impl Extra {
    pub fn beside(self, server: &Path) -> PathBuf {
        server.with_added_extension(match self {
            Self::Checksum => "sha256",
            Self::Sbom => "cdx.json",
            Self::Mcpb => "mcpb",
        })
    }

    /// Whether a file is one that an earlier build wrote.
    pub fn is_one(self, file: &[u8]) -> bool {
        match self {
            Self::Checksum => checksum::is_one(file),
            Self::Sbom => sbom::is_one(file),
            Self::Mcpb => mcpb::is_one(file),
        }
    }
}
