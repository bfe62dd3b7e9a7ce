//! Creates files and folders for their owner alone or, in a folder that was prepared for a group,
//! for that group too. What exists keeps its mode. On Windows, all get their access from the folder.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

/// Creates a folder, and those above it that are missing.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.is_dir();
    let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
    let builder = &mut DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    for folder in missing.into_iter().rev() {
        match builder.create(folder) {
            Ok(()) if cfg!(unix) => share(&File::open(folder)?, folder)?,
            Err(error) if !folder.is_dir() => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Opens a file for reading and writing. If it is missing, it is created with its folders.
pub fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    match options.read(true).write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        opened => return opened,
    }
    path.parent().map_or(Ok(()), create_folder)?;
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.clone().create_new(true).open(path) {
        Ok(file) => share(&file, path).map(|()| file),
        // Another process was quicker, or a link leads to where the file is to be.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            options.create(true).truncate(false).open(path)
        }
        Err(error) => Err(error),
    }
}

/// Gives the group of the folder that holds `path` the access to `new` that it has to the folder,
/// if that was prepared for it. A umask would take that access away at creation.
#[cfg(unix)]
pub fn share(new: &File, path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    const SET_GROUP: u32 = 0o2000;

    let (own, folder) =
        (new.metadata()?, Path::new(".").join(path).with_file_name(".").metadata()?);
    let has = |bits: u32| folder.mode() & bits != 0;
    let (group_writes, all_write, is_closed) = (has(0o020), has(0o002), !has(0o007));
    let is_anothers = folder.uid() != own.uid();
    // Many a umask makes every folder writable for its owner's own group, which shows no intent.
    let is_prepared = if has(SET_GROUP) {
        group_writes || is_closed
    } else {
        group_writes && !all_write && (is_closed || is_anothers || folder.gid() != own.gid())
    };
    if !is_prepared {
        return Ok(());
    }
    let has_group = own.gid() == folder.gid() || fchown(new, None, Some(folder.gid())).is_ok();
    // Whoever writes in another's folder without being of its group has an access list to thank,
    // and the group's bits are the mask of that list.
    if !has_group && !is_anothers {
        return Ok(());
    }
    let mode = if own.is_dir() {
        SET_GROUP | 0o700 | (folder.mode() & 0o070)
    } else {
        0o600 | (folder.mode() & 0o060)
    };
    new.set_permissions(PermissionsExt::from_mode(mode))
}

/// Elsewhere a new file gets its access from its folder.
#[cfg(not(unix))]
pub fn share(_: &File, _: &Path) -> io::Result<()> {
    Ok(())
}
