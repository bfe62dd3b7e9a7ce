//! Rewrites a client's config file, with a backup.

use std::fs;
use std::path::Path;

use skillbake_files::disk::{self, Mode};
use skillbake_text::decode;

use super::backup;
use super::error::{Error, Obstacle};
use super::request::Message;

/// Claude Code keeps its history of projects in its config, which can grow to megabytes.
const MAX_FILE: u64 = 16 << 20;

/// From a config's text to its new text.
pub type Change<'c> = &'c dyn Fn(&str) -> Result<String, Obstacle>;

/// Says what an empty config would become.
pub fn show(file: &Path, changes: &[Change<'_>], tell: &dyn Fn(Message)) -> Result<(), Error> {
    tell(Message::Note(format!("This would be merged into {}:", file.display())));
    let text = apply("", changes).map_err(|cause| Error::Left { file: file.into(), cause })?;
    tell(Message::Result(text));
    Ok(())
}

pub fn edit(file: &Path, changes: &[Change<'_>], tell: &dyn Fn(Message)) -> Result<(), Error> {
    let left = |cause| Error::Left { file: file.into(), cause };
    let _guard = disk::lock(file)?;
    let stored = disk::read_if_there_within(file, MAX_FILE)?;
    let (old, encoding) = match decode::text(stored.as_deref().unwrap_or_default()) {
        Some((text, encoding)) if encoding.is_utf8() => (text, encoding),
        _ => return Err(left(Obstacle::Encoding)),
    };
    let new = apply(&old, changes).map_err(left)?;
    if new == old {
        tell(Message::Result(format!("{} needs no change", file.display())));
        return Ok(());
    }
    if fs::metadata(file).is_ok_and(|about| about.permissions().readonly()) {
        return Err(left(Obstacle::ReadOnly));
    }
    if new.split_whitespace().collect::<String>() == "{}" && !file.is_symlink() {
        fs::remove_file(file).map_err(|error| disk::Error::new("remove", file, error))?;
        tell(Message::Result(format!("removed {}, which held nothing else", file.display())));
        return Ok(());
    }
    let mut done = format!("wrote {}", file.display());
    if let Some(stored) = &stored {
        let backup = backup::save(file, stored)?;
        done += &format!("; the old one is {}", backup.display());
    }
    // A config is often a link into a repository of dotfiles.
    disk::rewrite(file, &encoding.encode(&new), Mode::Plain)?;
    tell(Message::Result(done));
    Ok(())
}

fn apply(text: &str, changes: &[Change<'_>]) -> Result<String, Obstacle> {
    changes.iter().try_fold(text.to_owned(), |text, change| change(&text))
}
