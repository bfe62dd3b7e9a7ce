//! Why `sync` stops.

use std::path::PathBuf;

use skillbake_files::disk;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("--name becomes part of a file's name: use letters, digits, `-` and `_`")]
    Name,
    #[error(
        "Windows cannot hold a file named `{0}`, so nothing was written; ask the library's owner to rename it"
    )]
    WindowsName(String),
    #[error("`{}` was written by a newer skillbake; sync with a server of that version", .0.display())]
    Newer(PathBuf),
    #[error(
        "`{}` is damaged ({cause}), so nothing was changed; restore it, or remove it and the skills that it lists",
        manifest.display()
    )]
    Damaged { manifest: PathBuf, cause: String },
    #[error("`{}` is damaged; delete it, and sync each project again", .0.display())]
    DamagedList(PathBuf),
    #[error("`{}` is a link, so an edited copy of a withdrawn skill cannot be moved there; remove it", .0.display())]
    AsideIsLink(PathBuf),
    #[error(
        "this folder was synced for {0}, which the library no longer has; choose anew with --team, --agent or --all"
    )]
    RoleGone(String),
    #[error(
        "nothing more was changed: this would remove {lost} of the {synced} skills that were synced as `{name}`, which may be those of another library of that name; keep both with --name, or pass --force"
    )]
    OtherLibrary { name: String, lost: usize, synced: usize },
}
