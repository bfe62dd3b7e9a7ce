//! Why a library was not published.

use std::path::PathBuf;

use skillbake_files::disk;
use skillbake_text::visible;

use crate::commands::build;
use crate::emit::SameHash;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{}` lies in the library, which would then hold its own plugins; give -o a folder outside the skills' folders", .0.display())]
    InLibrary(PathBuf),
    #[error(
        "a plugin cannot start a program for `{0}`; give --target a target of Linux, macOS, Windows or FreeBSD"
    )]
    UnknownPlatform(String),
    #[error("`{}` is damaged; restore it from git, or delete it and pass --force", .0.display())]
    DamagedRecord(PathBuf),
    #[error("`{}` was written by a newer skillbake; update skillbake", .0.display())]
    NewerRecord(PathBuf),
    #[error("`{}` is not a marketplace's list of plugins ({cause}); mend it, or move it away", path.display())]
    DamagedList { path: PathBuf, cause: String },
    #[error(
        "the marketplace has another plugin named `{0}`; rename the team, or take that plugin out of .claude-plugin/marketplace.json"
    )]
    NameTaken(String),
    #[error(
        "`{}` is not as `publish` wrote it{}, so nothing was changed; make the change in the library, move the file away, or pass --force to lose it",
        visible(&.first.to_string_lossy()),
        if *.others == 0 { String::new() } else { format!(", nor are {} more", .others) }
    )]
    NotOurs { first: PathBuf, others: usize },
    #[error(
        "the skills of `{plugin}` do not come out the same without the rest of the library, starting at `{name}`; state that skill's `name` under [skill.\"PATH\"] in the config"
    )]
    Differs { plugin: String, name: String },
    #[error(transparent)]
    Read(#[from] crate::error::Error),
    #[error(transparent)]
    SameHash(#[from] SameHash),
    #[error(transparent)]
    Build(#[from] build::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}
