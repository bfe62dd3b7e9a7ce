//! Why `install` stops, or leaves a file as it is.

use std::path::PathBuf;

use skillbake_files::disk;

use crate::clients;
use crate::process::git;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Client(#[from] clients::Error),
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error(transparent)]
    Git(#[from] git::Error),
    #[error("cannot find this executable: {0}")]
    Executable(#[source] std::io::Error),
    #[error("`{}` is not UTF-8, which a config needs; move it", .0.display())]
    Path(PathBuf),
    #[error("clients put --name before each tool's name: use letters, digits, `-` and `_`")]
    Name,
    #[error(
        "--url takes an address such as https://skills.example.com/mcp, with no credential or query in it"
    )]
    Url,
    #[error("--token-env takes the name of a variable, in capitals, and not the token itself")]
    Variable,
    #[error(
        "the config of {0} cannot take a host's token from a variable; add the host in its settings, or install without --url"
    )]
    NoRemote(String),
    #[error(
        "the config of {0} cannot name a client to sign in as; if the issuer lets clients register themselves, pass --no-token in place of --client-id"
    )]
    NoClientId(String),
    #[error(
        "the config of {0} cannot name a host; add the host in its settings, or install without --url"
    )]
    NoHost(String),
    #[error(
        "git takes its hooks from `{}`, where a hook could judge other repositories too. Give this repository its own with `git config core.hooksPath .git/hooks`, which stops the shared ones from running here, and install again",
        .0.display()
    )]
    SharedHooks(PathBuf),
    #[error("`{}` was left as it is: {cause}", file.display())]
    Left { file: PathBuf, cause: Obstacle },
}

/// Why a file cannot be changed.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("it is not UTF-8; save it so, or add what --print shows by hand")]
    Encoding,
    #[error("it is read-only; add what --print shows where it is managed")]
    ReadOnly,
    #[error("it is not valid {format} ({cause}); correct it, or add what --print shows by hand")]
    Syntax { format: &'static str, cause: String },
    #[error("it is not a JSON object; correct it")]
    NotAnObject,
    #[error("its `{key}` is not {expected}; correct it")]
    Key { key: String, expected: &'static str },
    #[error(
        "it has another server named `{0}`; choose a name with --name, or pass --force to replace it"
    )]
    NameTaken(String),
    #[error(
        "its `{0}` serves another library, team or agent; choose a name with --name, or pass --force to replace it"
    )]
    OtherLibrary(String),
    #[error(
        "it runs something other than this server; add or remove this line there:\n{0} || exit 1"
    )]
    OtherScript(String),
    #[error("`install` did not write it; move it, or choose another name with --name")]
    OtherPlugin,
}
