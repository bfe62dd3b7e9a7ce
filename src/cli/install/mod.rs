//! `install`: adds this executable to a client's config, and keeps all else in that file.

mod clients;
mod hooks;
mod json;
mod toml;

use std::fs;
use std::path::{Path, PathBuf};

use skillbake_tables::blob::Header;

use super::args::{Client, Install, Settings, spelling};
use super::{Verdict, note, print};
use crate::disk::{self, Mode};
use crate::route::View;

/// From a config's text to its new text.
type Change<'c> = Box<dyn Fn(&str) -> Result<String, String> + 'c>;

/// How a client starts the server.
pub struct Entry {
    name: String,
    command: String,
    args: Vec<String>,
}

pub fn install(view: View, settings: &Settings, options: &Install) -> Verdict {
    let entry = Entry::of(view, settings, options)?;
    let (client, wanted) = (options.client, !options.remove);
    if client == Client::Git && options.hook {
        return hooks::pre_commit(&entry, options).map(|()| true);
    }
    let server: Change<'_> = Box::new(|text| match client {
        Client::Codex => toml::set_server(text, &entry, wanted),
        _ => json::set_server(text, client, &entry, wanted),
    });
    let mut edits = vec![(clients::config_file(client, options.scope)?, server)];
    if options.hook {
        let (file, hook) =
            (clients::hook_file(client, options.scope)?, hooks::change(&entry, options));
        // Gemini keeps both in one file, which gets one backup.
        let both = edits.pop_if(|(first, _)| *first == file).map(|(_, server)| server);
        edits.push((
            file,
            Box::new(move |text| {
                hook(&both.as_ref().map_or(Ok(text.into()), |server| server(text))?)
            }),
        ));
    }
    edits.iter().try_for_each(|(file, change)| edit(file, options.print, change))?;
    if options.hook && client == Client::Codex && wanted && !options.print {
        print("Codex runs a hook only once you have trusted it with /hooks\n")?;
    }
    if wanted && !options.print {
        print(&format!(
            "`{}` is registered; restart {} to connect it\n",
            entry.name,
            spelling(&options.client)
        ))?;
    }
    Ok(true)
}

impl Entry {
    fn of(view: View, settings: &Settings, options: &Install) -> Result<Self, String> {
        let absolute = |path: &Path| {
            let path = std::path::absolute(path)
                .map_err(|error| format!("cannot find `{}`: {error}", path.display()))?;
            path.into_os_string().into_string().map_err(|path| {
                format!("`{}` is not UTF-8, which a config needs; move it", path.display())
            })
        };
        let agent = view.agent.map(|agent| view.name(agent));
        let folder = |path: &Option<PathBuf>| path.as_deref().map(absolute).transpose();
        let flags = [
            ("--agent", agent.map(str::to_owned)),
            ("--tools", settings.tools.map(|mode| mode.name().into())),
            ("--audit", folder(&settings.audit)?),
            ("--state", folder(&settings.state)?),
            ("--root", folder(&settings.root)?),
            ("--log", settings.log.as_ref().map(spelling)),
            ("--log-format", settings.log_format.as_ref().map(spelling)),
        ];
        let server = view.catalog.str(view.catalog.root().name);
        let name = options
            .name
            .clone()
            .unwrap_or(agent.map_or(server.into(), |agent| format!("{server}-{agent}")));
        if name.is_empty()
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        {
            return Err(
                "clients put --name before each tool's name: use letters, digits, `-` and `_`"
                    .into(),
            );
        }
        let command = absolute(
            &std::env::current_exe()
                .map_err(|error| format!("cannot find this executable: {error}"))?,
        )?;
        Ok(Self {
            name,
            command,
            args: flags
                .into_iter()
                .filter_map(|(flag, value)| Some([flag.into(), value?]))
                .flatten()
                .collect(),
        })
    }

    /// Refuses to touch an entry of this name that starts a program other than a skillbake server,
    /// and says what is replaced. `old` is that entry's command line.
    fn may_replace(&self, old: &[&str]) -> Result<(), String> {
        let is_server = |path: &str| {
            fs::read(path)
                .is_ok_and(|bytes| memchr::memmem::find(&bytes, &Header::magic()).is_some())
        };
        if !old.first().is_some_and(|command| self.supersedes(command) || is_server(command)) {
            return Err(format!(
                "it has another server named `{}`; choose a name with --name",
                self.name
            ));
        }
        if old[0] != self.command || old[1..] != self.args {
            note(&format!(
                "note: `{}` was `{}`; to keep both, choose a name with --name",
                self.name,
                old.join(" ")
            ));
        }
        Ok(())
    }

    /// Whether a program is this one, or is gone.
    fn supersedes(&self, command: &str) -> bool {
        Path::new(command) == Path::new(&self.command)
            || (Path::new(command).is_absolute() && !Path::new(command).exists())
    }
}

/// Rewrites a text file, with a backup. With `only_show`, prints what an empty one would become.
fn edit(
    file: &Path,
    only_show: bool,
    change: impl Fn(&str) -> Result<String, String>,
) -> Result<(), String> {
    let shown = file.display();
    if only_show {
        note(&format!("This would be merged into {shown}:"));
        return print(&change("")?).map(drop);
    }
    // A config is often a link into a repository of dotfiles.
    let real = fs::canonicalize(file).unwrap_or(file.into());
    let left = |cause: String| format!("`{shown}` was left as it is: {cause}");
    let bytes = disk::read(&real)?;
    let old = str::from_utf8(bytes.as_deref().unwrap_or_default()).map_err(|_| {
        left("it is not UTF-8; save it so, or add what --print shows by hand".into())
    })?;
    let bare = old.trim_start_matches('\u{feff}');
    let new = old[..old.len() - bare.len()].to_owned() + &change(bare).map_err(left)?;
    if new == old {
        return print(&format!("{shown} needs no change\n")).map(drop);
    }
    if fs::metadata(&real).is_ok_and(|about| about.permissions().readonly()) {
        return Err(left("it is read-only; add what --print shows where it is managed".into()));
    }
    let mut kept = String::new();
    if bytes.is_some() {
        let backup = file.with_added_extension("skillbake.bak");
        disk::replace(&backup, old.as_bytes(), Mode::Like(&real))?;
        kept = format!("; the old one is {}", backup.display());
    }
    disk::replace(&real, new.as_bytes(), Mode::Like(&real))?;
    print(&format!("wrote {shown}{kept}\n")).map(drop)
}
