//! Why a source was not added, updated or removed. Nothing has changed then.

use std::path::PathBuf;

use skillbake_files::disk;
use skillbake_text::{some_of, visible};

use super::limits::{MAX_BYTES, MAX_FILES};

/// Paths in a message stop here.
const MAX_LISTED: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is no folder, git URL or `owner/repo`")]
    NoSource(String),
    #[error("`{0}` is no folder; name the folder that has the skills, or a repository")]
    NoFolder(String),
    #[error(
        "`{0}` is no folder; if you mean a repository, start its address with `github:` or `https://`"
    )]
    FolderOrRepository(String),
    #[error("`{0}` is no folder here, so it was taken for a repository\n{1}")]
    Neither(String, Box<Error>),
    #[error("{0}\n{1}")]
    WithSubmodules(Box<Error>, String),
    #[error("`{0}` holds the library or lies in it; name a folder elsewhere")]
    Overlaps(String),
    #[error(
        "`{0}` is a plain folder, which has no revisions; leave --rev out, or name a repository's root"
    )]
    NoRevisions(String),
    #[error("`{0}` is no name of a branch, a tag or a commit")]
    BadRevision(String),
    #[error(
        "cannot fetch `{address}`: {}\nCheck the address and the revision, and that `git ls-remote` can reach it",
        lines(said)
    )]
    Fetch { address: String, said: String },
    #[error("the source has more than {MAX_FILES} files or {} MiB; clone it, and add the folder that has the skills", MAX_BYTES >> 20)]
    TooLarge,
    #[error(
        "`{address}` has no skill that can be read; a skill is a folder with a SKILL.md{}",
        below(notes)
    )]
    Empty { address: String, notes: Vec<String> },
    #[error("the plugin `{0}` has no skill, command or agent, and skillbake serves nothing else")]
    EmptyPlugin(String),
    #[error("its marketplace lists {} in another repository; `skillbake add --plugin` follows it there, as a source of its own", listed(.0))]
    Elsewhere(Vec<String>),
    #[error(
        "the marketplace no longer lists `{0}` in another repository; `skillbake remove` it, and add it again if it has moved"
    )]
    Unlisted(String),
    #[error(
        "the marketplace gives no git repository for the plugin `{plugin}`, but {}; get its files yourself, and add their folder",
        visible(given)
    )]
    NoRepository { plugin: String, given: String },
    #[error("the marketplace's manifest cannot be used, so `{0}` is not found in it: {cause}", cause = visible(.1))]
    BadMarketplace(String, String),
    #[error("the SKILL.md of `{}` cannot be read in the newest version; try again when that is mended, or `skillbake remove` the source and `add` the skills that you need", visible(.0))]
    Broken(String),
    #[error(
        "`{0}` holds skills that it does not publish; run `skillbake update {0}` first, which shows those that leave"
    )]
    UpdateFirst(String),
    #[error("that page is of `{page}`, and the source `{name}` follows another revision; move all of it with `--rev {page}`, or add a second source with --name", page = visible(page))]
    OtherRevision { name: String, page: String },
    #[error("these plugins become several sources, and --name names one; add them one at a time")]
    OneName,
    #[error("`{address}` has no {kind} `{name}`; {help}")]
    Missing { kind: &'static str, name: String, address: String, help: String },
    #[error(
        "`{0}` is no name for a source; give --name up to 64 lower-case letters, digits and hyphens, other than `skills`"
    )]
    BadName(String),
    #[error("`{0}` is the name of another source, layer or folder; choose one with --name")]
    SourceNameTaken(String),
    #[error(
        "the name `{name}` already means `{}`, and a source may not take it over. Choose other skills with --skill, \
        or first add this to skillbake.toml, with a new `name` or with `enabled = false`:\n\n[skill.{}]",
        visible(holder),
        skillbake_text::quoted(folder)
    )]
    NameTaken { name: String, holder: String, folder: String },
    #[error("there is no source `{name}`, and none has such a skill; {help}")]
    Unknown { name: String, help: String },
    #[error(
        "`{skill}` came with the source `{source_name}`, and was not asked for by itself; remove that source, or set `enabled = false` for the skill in skillbake.toml"
    )]
    NotAskedFor { skill: String, source_name: String },
    #[error("`{}` has local edits to files that its source changed too: {}. Undo them, or pass --force to take the source's and keep yours beside them as `.orig`", .0, listed(.1))]
    Conflicts(String, Vec<String>),
    #[error("`{}` has local edits: {}. Move them out of its folder, or pass --force to lose them", .0, listed(.1))]
    Edited(String, Vec<String>),
    #[error("`{}` is a link or a device, which cannot be carried over; move it out of the source's folder", .0.display())]
    NotAFile(PathBuf),
    #[error("`{}` is a repository, which cannot be carried over; move it out of the source's folder", .0.display())]
    Repository(PathBuf),
    #[error("{}", .0.without_label())]
    Library(#[from] crate::error::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
}

impl Error {
    /// The source that is at fault, where a change to several is refused.
    pub(super) fn source_name(&self) -> Option<&str> {
        match self {
            Self::Conflicts(name, _) => Some(name),
            Self::NameTaken { folder, .. } => folder.split('/').next(),
            _ => None,
        }
    }
}

/// A server chooses some of what git says.
fn lines(said: &str) -> String {
    Vec::from_iter(said.lines().map(visible)).join("\n")
}

fn listed(paths: &[String]) -> String {
    visible(&some_of(paths, MAX_LISTED))
}

fn below(notes: &[String]) -> String {
    notes.iter().map(|note| format!("\n  {}", visible(note))).collect()
}
