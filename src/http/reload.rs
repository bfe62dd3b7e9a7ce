//! Takes in changes to the files of tokens and of keys while the host runs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use skillbake_files::disk;
use skillbake_text::counted;

use super::auth::{sign_in, tokens};
use super::host::Host;
use crate::process::log::{self, Level};

const INTERVAL: Duration = Duration::from_millis(500);

struct Watched {
    file: PathBuf,
    /// What it holds, in a word.
    what: &'static str,
    limit: u64,
}

/// What one look at a file found.
#[derive(PartialEq)]
enum Reading {
    Content(Vec<u8>),
    Gone,
    /// With the cause, in words.
    Unreadable(String),
}

pub fn start(host: Arc<Host>) -> io::Result<()> {
    // Operators send it to have a server read its files again, which this one does unasked.
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?);
    if let Some(sign_in) = host.sign_in.clone() {
        tokio::spawn(sign_in.clone().follow());
        if let Some(file) = sign_in.settings.keys_file.clone() {
            let watched = Watched { file, what: "keys", limit: sign_in::MAX_KEYS_FILE };
            watched.start(move |file, content| sign_in.take_file(file, content))?;
        }
    }
    if let Some(file) = host.options.tokens_file.clone() {
        let watched = Watched { file, what: "tokens", limit: tokens::MAX_FILE };
        watched.start(move |file, content| take_tokens(&host, file, content))?;
    }
    Ok(())
}

fn take_tokens(host: &Host, file: &Path, content: &[u8]) -> Result<(), tokens::Error> {
    let warn = |error| log::write(Level::Warn, || format!("a token is left out: {error}"));
    let new = tokens::read_again(file, content, host.anyone.view, warn)?;
    let count = new.all().len();
    let level = if count == 0 { Level::Warn } else { Level::Info };
    log::write(level, || format!("`{}` now has {}", file.display(), counted(count, "token")));
    host.tokens.send_replace(new);
    Ok(())
}

impl Watched {
    fn start<E: ToString>(
        self,
        take: impl Fn(&Path, &[u8]) -> Result<(), E> + Send + 'static,
    ) -> io::Result<()> {
        // A pipe from a store of secrets can be read only once.
        if self.file.is_file() {
            std::thread::Builder::new().name(self.what.into()).spawn(move || self.watch(take))?;
        }
        Ok(())
    }

    /// Polls the content, because the modification time misses a swapped link and a quick second edit.
    fn watch<E: ToString>(&self, take: impl Fn(&Path, &[u8]) -> Result<(), E>) {
        let (mut last, mut is_taken) = (None, false);
        loop {
            let now = match disk::read_if_there_within(&self.file, self.limit) {
                Ok(Some(bytes)) => Reading::Content(bytes),
                Ok(None) => Reading::Gone,
                Err(error) => Reading::Unreadable(error.to_string()),
            };
            // An editor may be halfway through writing it, so it must read the same twice.
            if last.as_ref() != Some(&now) {
                (last, is_taken) = (Some(now), false);
            } else if !is_taken {
                is_taken = true;
                let taken = match now {
                    Reading::Content(bytes) => {
                        take(&self.file, &bytes).map_err(|it| it.to_string())
                    }
                    Reading::Gone => Err(format!("`{}` is gone", self.file.display())),
                    Reading::Unreadable(cause) => Err(cause),
                };
                if let Err(cause) = taken {
                    let what = self.what;
                    log::write(Level::Error, || {
                        format!("the earlier {what} stay in force: {cause}")
                    });
                }
            }
            std::thread::sleep(INTERVAL);
        }
    }
}
