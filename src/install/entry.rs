//! How a client starts this server.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use skillbake_catalog::Catalog;
use skillbake_catalog::names::UNNAMED_SERVER;
use skillbake_files::disk;

use super::error::{Error, Obstacle};
use super::library::Library;
use super::remote::{Remote, USUAL_VARIABLE, has_our_client_id};
use super::request::Message;
use super::travel;
use crate::call::role::Role;
use crate::call::view::View;

/// Every option that `install` writes into an entry. Each takes a value.
const OPTIONS: [&str; 8] =
    ["--team", "--agent", "--tools", "--audit", "--state", "--root", "--log", "--log-format"];

/// The keys of an entry in a client's config.
pub type Fields = Map<String, Value>;

#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
    /// The host that the client connects to, in place of starting this program.
    pub remote: Option<Remote>,
    /// Whether it takes the place of whatever has its name.
    pub is_forced: bool,
    pub(super) library: Library,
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
    pub fn new(view: View, name: Option<&str>, flags: Vec<Flag<'_>>) -> Result<Self, Error> {
        let mut args = Vec::new();
        for flag in flags {
            match flag {
                Flag::Word(flag, Some(word)) => args.extend([flag.into(), word]),
                Flag::Folder(flag, Some(path)) => args.extend([flag.into(), absolute(path)?]),
                Flag::Word(_, None) | Flag::Folder(_, None) => {}
            }
        }
        let name = entry_name(view.catalog, name, &view.role());
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err(Error::Name);
        }
        let command = own_program()?;
        Ok(Self { name, command, args, remote: None, is_forced: false, library: Library::of(view) })
    }

    /// Refuses to touch an entry of this name that is not this library's and this role's, and says
    /// what is replaced. `old` is that entry, and `new` what it would become.
    pub(super) fn may_replace(
        &self,
        old: &Value,
        new: &Fields,
        is_wanted: bool,
        tell: &dyn Fn(Message),
    ) -> Result<Owner, Obstacle> {
        let refuse = |obstacle: fn(String) -> Obstacle| {
            if self.is_forced { Ok(Owner::Stranger) } else { Err(obstacle(self.name.clone())) }
        };
        if let Some(url) = old["url"].as_str().or(old["serverUrl"].as_str()) {
            let is_same = self.remote.as_ref().is_some_and(|remote| remote.url == url);
            // Only the entry's name says which library a host has.
            let is_named = self.name != UNNAMED_SERVER;
            let is_as_we_write = old.to_string().contains(USUAL_VARIABLE) || has_our_client_id(old);
            return if is_same || (is_named && is_as_we_write) {
                Ok(Owner::Skillbake)
            } else {
                refuse(Obstacle::NameTaken)
            };
        }
        let old = command_line(old);
        let new = Value::from(new.clone());
        let (command, args) = old.split_first().unwrap_or((&"", &[]));
        let has_our_options = args.chunks(2).all(|option| OPTIONS.contains(&option[0]));
        let is_this = travel::leads_to(command, &self.command);
        if !(is_this || (self.has_moved_from(command) && has_our_options)) {
            let program = disk::read_if_there(&travel::locate(command)).ok().flatten();
            match program.as_deref().and_then(Library::in_program) {
                Some(theirs) if self.library.succeeds(&theirs) => {}
                Some(_) => return refuse(Obstacle::OtherLibrary),
                None => return refuse(Obstacle::NameTaken),
            }
        }
        // An entry can be removed by its name alone.
        let own_role = role_in(self.args.iter().map(String::as_str));
        if (is_wanted || !own_role.is_whole()) && role_in(args.iter().copied()) != own_role {
            return refuse(Obstacle::OtherLibrary);
        }
        // The arguments are not repeated: someone may have added a token to them.
        let name = &self.name;
        if !is_this || self.remote.is_some() {
            let was =
                format!("note: `{name}` was `{command}`; to keep both, choose a name with --name");
            tell(Message::Note(was));
        } else if *args != command_line(&new)[1..] {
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

/// Without a given name, an entry has the server's, and after that its teams' and its agent's.
pub fn entry_name(catalog: &Catalog, given: Option<&str>, role: &Role) -> String {
    if let Some(name) = given {
        return name.into();
    }
    let mut parts = vec![catalog.str(catalog.root().name)];
    parts.extend(role.teams.iter().chain(&role.agent).map(String::as_str));
    parts.join("-")
}

pub(super) fn own_program() -> Result<String, Error> {
    absolute(&std::env::current_exe().map_err(Error::Executable)?)
}

fn command_line(entry: &Value) -> Vec<&str> {
    let parts = [&entry["command"], &entry["args"]];
    let words = parts
        .into_iter()
        .flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
    words.filter_map(Value::as_str).collect()
}

/// What `--agent` and `--team` say.
fn role_in<'a>(mut args: impl Iterator<Item = &'a str>) -> Role {
    let mut role = Role::default();
    while let Some(arg) = args.next() {
        let (flag, attached) =
            arg.split_once('=').map_or((arg, None), |(flag, it)| (flag, Some(it)));
        let mut value = || attached.or_else(|| args.next()).map(String::from);
        match flag {
            "--agent" => role.agent = value(),
            "--team" => role.teams.extend(value()),
            _ => {}
        }
    }
    role.teams.sort();
    role
}

fn is_gone(program: &str) -> bool {
    !travel::locate(program).exists()
}

pub(super) fn absolute(path: &Path) -> Result<String, Error> {
    let path = std::path::absolute(path).map_err(|error| disk::Error::new("find", path, error))?;
    path.into_os_string().into_string().map_err(|path| Error::Path(PathBuf::from(path)))
}
