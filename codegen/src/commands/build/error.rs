//! Why a server was not written.

use std::path::PathBuf;

use skillbake_files::disk;
use skillbake_text::path_word;

use crate::template::bake;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "`{}` is a folder; name the file to write, as in `-o {}`",
        .0.display(),
        path_word(&.0.join("skills-server").to_string_lossy())
    )]
    IsFolder(PathBuf),
    #[error("`{}` is a file of the library; give -o a path outside the skills' folders", .0.display())]
    InLibrary(PathBuf),
    #[error("the template for `{target}` cannot take a library: {cause}")]
    Bake { target: String, cause: bake::Error },
    #[error("cannot pack the MCP bundle: {0}")]
    Mcpb(#[from] zip::result::ZipError),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}
