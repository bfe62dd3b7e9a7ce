//! Takes in changes to the tokens file while the host runs.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use skillbake_files::disk;
use skillbake_text::counted;

use super::auth::tokens;
use super::host::Host;
use crate::process::log::{self, Level};

const INTERVAL: Duration = Duration::from_millis(500);

/// What one look at the file found.
#[derive(Clone, PartialEq)]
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
    // A pipe from a store of secrets can be read only once.
    if let Some(file) = host.options.tokens_file.clone()
        && file.is_file()
    {
        std::thread::Builder::new().name("tokens".into()).spawn(move || watch(&host, &file))?;
    }
    Ok(())
}

/// Polls the content, because the modification time misses a swapped link and a quick second edit.
fn watch(host: &Host, file: &Path) {
    let mut last = None;
    let mut taken = None;
    loop {
        let now = match disk::read_if_there_within(file, tokens::MAX_FILE) {
            Ok(Some(bytes)) => Reading::Content(bytes),
            Ok(None) => Reading::Gone,
            Err(error) => Reading::Unreadable(error.to_string()),
        };
        // An editor may be halfway through writing it, so it must read the same twice.
        if last.as_ref() == Some(&now) && taken != last {
            take(host, file, now.clone());
            taken = Some(now.clone());
        }
        last = Some(now);
        std::thread::sleep(INTERVAL);
    }
}

fn take(host: &Host, file: &Path, reading: Reading) {
    let cause = match reading {
        Reading::Content(bytes) => match tokens::read(file, &bytes, host.anyone.view) {
            Ok(new) => return replace(host, file, new),
            Err(error) => error.to_string(),
        },
        Reading::Gone => format!("`{}` is gone", file.display()),
        Reading::Unreadable(cause) => cause,
    };
    log::write(Level::Error, || format!("the earlier tokens stay in force: {cause}"));
}

fn replace(host: &Host, file: &Path, new: Vec<tokens::Token>) {
    let level = if new.is_empty() { Level::Warn } else { Level::Info };
    log::write(level, || format!("`{}` now has {}", file.display(), counted(new.len(), "token")));
    host.tokens.send_replace(new);
}
