//! How a client starts this server.

use std::fs;
use std::path::{Path, PathBuf};

use skillbake_tables::blob::Blob;
use skillbake_tables::disk;

use super::{Error, Message, Obstacle};
use crate::view::View;

pub struct Entry {
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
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
        Ok(Self { name, command, args })
    }

    /// Refuses to touch an entry of this name that starts a program other than a skillbake server,
    /// and says what is replaced. `old` is that entry's command line.
    pub(super) fn may_replace(&self, old: &[&str], tell: &dyn Fn(Message)) -> Result<(), Obstacle> {
        let is_server = |path: &str| fs::read(path).is_ok_and(|bytes| Blob::find(&bytes).is_some());
        if !old.first().is_some_and(|command| self.supersedes(command) || is_server(command)) {
            return Err(Obstacle::NameTaken(self.name.clone()));
        }
        if old[0] != self.command || old[1..] != self.args {
            tell(Message::Note(format!(
                "note: `{}` was `{}`; to keep both, choose a name with --name",
                self.name,
                old.join(" ")
            )));
        }
        Ok(())
    }

    /// Whether a program is this one, or is gone.
    pub(super) fn supersedes(&self, command: &str) -> bool {
        let command = Path::new(command);
        command == Path::new(&self.command) || (command.is_absolute() && !command.exists())
    }
}

fn absolute(path: &Path) -> Result<String, Error> {
    let path = std::path::absolute(path).map_err(|error| disk::Error::new("find", path, error))?;
    path.into_os_string().into_string().map_err(|path| Error::Path(PathBuf::from(path)))
}
