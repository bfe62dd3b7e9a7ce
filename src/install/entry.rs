//! How a client starts this server.

use std::path::{Path, PathBuf};

use skillbake_tables::blob::Blob;
use skillbake_tables::disk;

use super::{Error, Message, Obstacle, travel};
use crate::view::View;

/// Every option that `install` writes into an entry. Each takes a value.
const OPTIONS: [&str; 7] =
    ["--agent", "--tools", "--audit", "--state", "--root", "--log", "--log-format"];

pub struct Entry {
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
    /// Whether it takes the place of whatever has its name.
    pub is_forced: bool,
}

/// Whose an existing entry is.
#[derive(PartialEq)]
pub(super) enum Owner {
    Skillbake,
    /// None of its keys is kept: they were meant for another program.
    Stranger,
}

/// A server option, and its value if it was given.
pub enum Flag<'f> {
    Word(&'static str, Option<String>),
    Folder(&'static str, Option<&'f Path>),
}

impl Entry {
    /// Without a name, it gets the server's, and the agent's after that.
    pub fn new(view: View, name: Option<&str>, flags: Vec<Flag<'_>>) -> Result<Self, Error> {
        let mut args = Vec::new();
        for flag in flags {
            match flag {
                Flag::Word(flag, Some(word)) => args.extend([flag.into(), word]),
                Flag::Folder(flag, Some(path)) => args.extend([flag.into(), absolute(path)?]),
                Flag::Word(_, None) | Flag::Folder(_, None) => {}
            }
        }
        let server = view.catalog.str(view.catalog.root().name);
        let name = match (name, view.agent) {
            (Some(name), _) => name.into(),
            (None, Some(agent)) => format!("{server}-{}", view.name(agent)),
            (None, None) => server.to_owned(),
        };
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err(Error::Name);
        }
        let command = absolute(&std::env::current_exe().map_err(Error::Executable)?)?;
        Ok(Self { name, command, args, is_forced: false })
    }

    /// Refuses to touch an entry of this name that starts a program other than a skillbake server,
    /// and says what is replaced. `old` is that entry's command line.
    pub(super) fn may_replace(
        &self,
        old: &[&str],
        tell: &dyn Fn(Message),
    ) -> Result<Owner, Obstacle> {
        let (command, args) = old.split_first().unwrap_or((&"", &[]));
        let is_server = || {
            let file = disk::read_if_there(command.as_ref()).ok().flatten();
            file.is_some_and(|bytes| Blob::is_in_program(&bytes))
        };
        let has_our_options = args.chunks(2).all(|option| OPTIONS.contains(&option[0]));
        let is_ours = *command == self.command
            || (self.has_moved_from(command) && has_our_options)
            || is_server();
        if !is_ours {
            return if self.is_forced {
                Ok(Owner::Stranger)
            } else {
                Err(Obstacle::NameTaken(self.name.clone()))
            };
        }
        // The arguments are not repeated: someone may have added a token to them.
        let name = &self.name;
        if *command != self.command {
            let was =
                format!("note: `{name}` was `{command}`; to keep both, choose a name with --name");
            tell(Message::Note(was));
        } else if *args != self.args {
            let was = format!(
                "note: `{name}` had other options; to keep both, choose a name with --name"
            );
            tell(Message::Note(was));
        }
        Ok(Owner::Skillbake)
    }

    /// Whether a hook's program is this one, or was.
    pub(super) fn supersedes(&self, command: &str) -> bool {
        travel::leads_to(command, &self.command)
            || self.has_moved_from(command)
            || (self.is_forced && is_gone(command))
    }

    /// Any program may be missing for a while, so only one of this name is taken for this one.
    fn has_moved_from(&self, command: &str) -> bool {
        is_gone(command)
            && travel::locate(command).file_name() == Path::new(&self.command).file_name()
    }
}

fn is_gone(program: &str) -> bool {
    !travel::locate(program).exists()
}

fn absolute(path: &Path) -> Result<String, Error> {
    let path = std::path::absolute(path).map_err(|error| disk::Error::new("find", path, error))?;
    path.into_os_string().into_string().map_err(|path| Error::Path(PathBuf::from(path)))
}
