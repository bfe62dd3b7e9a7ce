//! Runs the user's git.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// Of a larger file, only the start is read.
const MAX_READ: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    Start(#[source] io::Error),
    #[error("git failed: {0}")]
    Failed(String),
    #[error("git's list of changes cannot be read")]
    Changes,
    #[error("cannot read what is staged: {0}")]
    Object(#[source] io::Error),
}

/// What a git command prints.
pub fn output(args: &[&str]) -> Result<String, Error> {
    let output = Command::new("git").args(args).output().map_err(Error::Start)?;
    if !output.status.success() {
        return Err(Error::Failed(String::from_utf8_lossy(&output.stderr).trim().into()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// One git process that gives any number of files' content.
pub struct Objects {
    git: Child,
    output: BufReader<ChildStdout>,
}

impl Objects {
    pub fn open() -> Result<Self, Error> {
        let mut command = Command::new("git");
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = command.spawn().map_err(Error::Start)?;
        Ok(Self { output: BufReader::new(git.stdout.take().expect("it was piped")), git })
    }

    /// An object that does not exist, such as the old side of a new file, is empty.
    pub fn read(&mut self, id: &str) -> Result<Vec<u8>, Error> {
        self.fetch(id).map_err(Error::Object)
    }

    pub fn close(mut self) {
        let _ = self.git.wait();
    }

    fn fetch(&mut self, id: &str) -> io::Result<Vec<u8>> {
        writeln!(self.git.stdin.as_ref().expect("it was piped"), "{id}")?;
        let (mut header, mut content) = (String::new(), Vec::new());
        if self.output.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
        if let Some(size) = size {
            let read = self.output.by_ref().take(size.min(MAX_READ)).read_to_end(&mut content)?;
            // The rest of the content, and the newline after it.
            io::copy(&mut self.output.by_ref().take(size + 1 - read as u64), &mut io::sink())?;
        }
        Ok(content)
    }
}
