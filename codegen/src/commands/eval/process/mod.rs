//! Runs a program under a time limit, and ends all that it has started.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::{self, File};
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use skillbake_files::scratch;
use skillbake_text::decode;
#[cfg(unix)]
use unix::{Family, is_interrupted};
#[cfg(windows)]
use windows::{Family, is_interrupted};

const POLL: Duration = Duration::from_millis(10);
const MAX_OUTPUT: u64 = 16 << 20;

pub struct Ran {
    /// What it printed, or why that is no answer.
    pub output: Result<String, Unfinished>,
    pub time: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum Unfinished {
    #[error("timed out after {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("crashed with {status}: {last_words}")]
    Crashed { status: String, last_words: String },
    #[error("printed over 16 MiB")]
    Flooded,
    #[error("got no grade, since the grading run {0}")]
    Ungraded(String),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run `{program}`: {source}")]
    Io { program: String, source: io::Error },
    #[error(
        "interrupted; the runs that ended are kept, and the same command without --force goes on from there"
    )]
    Interrupted,
}

pub fn run(command: &mut Command, input: &str, limit: Duration) -> Result<Ran, Error> {
    let program = command.get_program().display().to_string();
    try_run(command, input, limit)
        .map_err(|source| Error::Io { program, source })?
        .ok_or(Error::Interrupted)
}

/// Its streams are files, so that neither side ever waits for the other. Nothing, if interrupted.
fn try_run(command: &mut Command, input: &str, limit: Duration) -> io::Result<Option<Ran>> {
    let streams = scratch::Folder::temporary()?;
    let [given, out, err] = ["in", "out", "err"].map(|name| streams.path().join(name));
    fs::write(&given, input)?;
    command.stdin(File::open(&given)?).stdout(File::create(&out)?).stderr(File::create(&err)?);
    let is_flooded =
        || [&out, &err].iter().any(|it| it.metadata().is_ok_and(|it| it.len() > MAX_OUTPUT));
    let started = Instant::now();
    let mut family = Family::start(command)?;
    let ended = loop {
        if is_interrupted() {
            return Ok(None);
        }
        let status = family.first.try_wait()?;
        if is_flooded() {
            break Err(Unfinished::Flooded);
        }
        if let Some(status) = status {
            break Ok(status);
        }
        if started.elapsed() >= limit {
            break Err(Unfinished::TimedOut(limit));
        }
        std::thread::sleep(POLL);
    };
    let time = started.elapsed();
    drop(family);
    let text = |path| fs::read(path).map(|bytes| decode::decode(&bytes).text.into_owned());
    let output = match ended {
        Ok(status) if status.success() => Ok(text(&out)?),
        Ok(status) => {
            let (out, err) = (text(&out)?, text(&err)?);
            let last = out.lines().chain(err.lines()).rfind(|line| !line.trim().is_empty());
            let last_words = last.unwrap_or("it printed nothing").trim().into();
            Err(Unfinished::Crashed { status: status.to_string().replace(':', ""), last_words })
        }
        Err(unfinished) => Err(unfinished),
    };
    Ok(Some(Ran { output, time }))
}
