//! Where each server is written, and what it may replace.

use std::path::{Path, PathBuf};

use skillbake_catalog::blob::Blob;
use skillbake_files::disk;

use super::error::Error;
use super::extra::Extra;
use crate::parse::Library;
use crate::template::Template;

/// The files that a build is asked for.
pub struct Output<'o> {
    named: &'o Path,
    extras: &'o [Extra],
    /// Whether a file that no build wrote may be replaced.
    force: bool,
}

impl<'o> Output<'o> {
    pub fn new(named: &'o Path, extras: &'o [Extra], force: bool) -> Result<Self, Error> {
        if named.is_dir() || named.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(Error::IsFolder(named.into()));
        }
        Ok(Self { named, extras, force })
    }

    /// The path of each template's server, once it is known that all can be written without a loss.
    pub fn paths(&self, templates: &[Template], library: &Library) -> Result<Vec<PathBuf>, Error> {
        let mut paths = Vec::new();
        for template in templates {
            let path = self.path(&template.build_info.kind.target, templates.len() > 1);
            let existing = std::fs::canonicalize(&path).ok();
            if library.checked_files().any(|file| Some(file) == existing.as_deref()) {
                return Err(Error::InLibrary(path));
            }
            if !self.force {
                let is_server = disk::open(&path).and_then(Blob::is_read_from_program);
                if !is_server.unwrap_or(false) {
                    disk::refuse_foreign(&path, |_| false)?;
                }
                for extra in self.extras {
                    disk::refuse_foreign(&extra.beside(&path), |old| extra.is_one(old))?;
                }
            }
            paths.push(path);
        }
        Ok(paths)
    }

    /// Where there are several targets, each server has its target in its name.
    fn path(&self, target: &str, is_one_of_several: bool) -> PathBuf {
        let has_extension =
            |path: &Path, wanted: &str| path.extension().is_some_and(|it| it == wanted);
        let mut output = self.named.to_owned();
        if self.extras.contains(&Extra::Mcpb) && has_extension(&output, "mcpb") {
            output.set_extension("");
        }
        if is_one_of_several {
            if has_extension(&output, "exe") {
                output.set_extension("");
            }
            output.as_mut_os_string().push(format!("-{target}"));
        }
        if target.contains("windows") && !has_extension(&output, "exe") {
            output.add_extension("exe");
        }
        output
    }
}
