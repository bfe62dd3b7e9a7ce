//! Writes results to standard output, and notes to standard error.

use std::io::{self, Write};

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;

use crate::install::Message;

/// Writes a result. A reader that has seen enough is no error.
pub fn print(text: &str) -> Result<()> {
    print_bytes(text.as_bytes())
}

pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            bail!("cannot write the output: {error}")
        }
        _ => Ok(()),
    }
}

/// Writes the last result of a command that has succeeded.
pub fn finish(text: &str) -> Result<ExitStatus> {
    print(text)?;
    Ok(ExitStatus::Success)
}

/// Writes what is said as a client's config is edited.
pub fn tell(message: Message) {
    match message {
        Message::Note(text) => note(&text),
        // The file is written by now, whether or not anyone reads this.
        Message::Result(text) => drop(print(&format!("{}\n", text.trim_end()))),
    }
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text.trim_end());
}
