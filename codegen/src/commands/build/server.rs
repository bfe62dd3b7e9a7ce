//! Makes one server, and the files that go with it, in memory.

use std::path::{Path, PathBuf};

use skillbake_catalog::manifest::Manifest;

use super::error::Error;
use super::extra::Extra;
use super::{checksum, mcpb, sbom};
use crate::emit::Image;
use crate::template::{Template, bake};

pub struct Server<'i> {
    pub executable: Vec<u8>,
    pub manifest: &'i Manifest,
    /// The path and the content of each [`Extra`].
    pub extras: Vec<(PathBuf, Vec<u8>)>,
}

impl<'i> Server<'i> {
    /// `path` is where it is going to be written.
    pub fn new(
        image: &'i mut Image,
        template: &Template,
        path: &Path,
        extras: &[Extra],
    ) -> Result<Self, Error> {
        let target = &template.build_info.kind.target;
        let length = image.unsealed_length();
        let ((blob, manifest), room) = rayon::join(
            || image.seal(&template.toolchain()),
            || bake::Room::new(template.executable(), length),
        );
        let executable = bake::bake(template.executable(), blob, room)
            .map_err(|cause| Error::Bake { target: target.clone(), cause })?;
        let mut files = Vec::new();
        for extra in extras {
            let bytes = match extra {
                Extra::Checksum => checksum::render(path, &executable),
                Extra::Sbom => sbom::render(manifest, &executable, &template.build_info.crates),
                Extra::Mcpb => mcpb::render(manifest, &executable, target)?,
            };
            files.push((extra.beside(path), bytes));
        }
        Ok(Self { executable, manifest, extras: files })
    }
}
