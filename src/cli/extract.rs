//! `extract`: puts a skill's original files on a disk, so that its scripts can run.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use skillbake_exit::ExitStatus;
use skillbake_files::disk::{self, Mode};

use super::copies;
use super::output::{finish, note};
use crate::audit::Recorder;
use crate::audit::tool::EXTRACT;
use crate::call::view::View;
use crate::process;
use crate::render::archive;

pub fn extract(
    view: View,
    name: &str,
    dir: &Path,
    force: bool,
    recorder: &Recorder,
) -> Result<ExitStatus> {
    let skill =
        view.find(name).ok_or_else(|| anyhow!(view.unknown("skill", name, std::iter::empty())))?;
    if fs::metadata(dir).is_ok_and(|folder| process::is_foreign(&folder))
        && dir.starts_with(std::env::temp_dir())
    {
        bail!(
            "`{}` belongs to another user, who could change the scripts; name a folder of your own",
            dir.display()
        );
    }
    // Everything is looked at before anything is written.
    let (mut to_write, mut changed) = (Vec::new(), Vec::new());
    let files = archive::with_dependencies(view, skill);
    for file in &files {
        if cfg!(windows) && !file.path.split('/').all(archive::is_windows_name) {
            bail!(
                "Windows cannot hold a file named `{}`, so nothing was written; ask the library's owner to rename it",
                file.path
            );
        }
        let path = dir.join(PathBuf::from_iter(file.path.split('/')));
        let mut inside = path.ancestors().take(file.path.split('/').count());
        if let Some(link) = inside.find(|part| part.is_symlink()) {
            bail!(
                "`{}` is a link, which could lead out of the folder; remove it, or name another folder",
                link.display()
            );
        }
        match disk::read_if_there(&path)? {
            Some(old) if old == *file.bytes => continue,
            Some(_) => changed.push(format!("  {}\n", path.display())),
            None => {}
        }
        to_write.push((path, file));
    }
    if !changed.is_empty() && !force {
        note(&format!(
            "Nothing was written, since these differ from the skill's:\n{}Pass --force to overwrite them, or name another folder.",
            changed.concat()
        ));
        return Ok(ExitStatus::Failure);
    }
    copies::record(recorder, view, EXTRACT, [archive::as_reply(view, skill)], Some(dir))?;
    for (path, file) in &to_write {
        disk::replace(
            path,
            &file.bytes,
            if file.executable { Mode::Executable } else { Mode::Plain },
        )?;
    }
    finish(&format!(
        "`{}` is in {}: {} files written, {} already there\n",
        view.name(skill),
        dir.join(view.name(skill)).display(),
        to_write.len(),
        files.len() - to_write.len()
    ))
}
