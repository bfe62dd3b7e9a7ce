//! The audit log on disk: JSON lines, each with the hash of the one before.
//!
//! Many processes share a folder, so a writer trusts nothing that it saw earlier. For each record
//! it takes the lock, reads where the chain stands, and appends with one write.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use skillbake_files::digest::Digest;
use skillbake_files::{disk, private};

pub const VERSION: u32 = 1;
pub const CURRENT: &str = "tool-calls.log";
/// Holds the lock, and the last link, by which a log that has lost its end shows it.
pub const HEAD: &str = "tool-calls.head";

const ROTATE_AT: u64 = 10 << 20;
/// No record is half as long.
pub const MAX_LINE: u64 = 32 << 10;

#[derive(Clone)]
pub struct Log {
    folder: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("the audit log in `{}` cannot be written: {source}", folder.display())]
pub struct Unwritable {
    folder: PathBuf,
    source: io::Error,
}

/// A record's place in the chain.
#[derive(Clone, Deserialize)]
pub struct Link {
    #[serde(rename = "v")]
    pub version: u32,
    pub seq: u64,
    #[serde(default)]
    pub prev: String,
    pub hash: String,
}

impl Link {
    /// What the first record follows.
    pub fn origin() -> Self {
        Self { version: VERSION, seq: 0, prev: String::new(), hash: "0".repeat(64) }
    }

    /// A line's link, and whether its hash is that of the bytes before it.
    pub fn of(line: &[u8]) -> Option<(Self, bool)> {
        let link: Self = serde_json::from_slice(line).ok()?;
        let body = line.trim_ascii_end().strip_suffix(seal(&link.hash).as_bytes());
        let is_sealed = body.is_some_and(|body| Digest::of(body).hex() == link.hash);
        Some((link, is_sealed))
    }
}

impl Log {
    pub fn new(dir: PathBuf) -> Self {
        Self { folder: dir.join("logs") }
    }

    pub fn append(&self, record: &Value) -> Result<(), Unwritable> {
        self.locked(|head, file| self.write(head, file, record))
    }

    /// `is_there` is given the end of the log, under the lock.
    pub fn append_unless(
        &self,
        is_there: impl Fn(&[u8]) -> bool,
        record: &Value,
    ) -> Result<(), Unwritable> {
        self.locked(|head, mut file| {
            if is_there(&read_tail(&mut file, MAX_LINE)?) {
                Ok(())
            } else {
                self.write(head, file, record)
            }
        })
    }

    /// Past the deadline, the call has been refused, and a record would say that it was served.
    #[cfg(feature = "http")]
    pub fn append_by(
        &self,
        deadline: std::time::Instant,
        record: &Value,
    ) -> Result<(), Unwritable> {
        self.locked(|head, file| {
            if deadline < std::time::Instant::now() {
                Err(self.stalled().source)
            } else {
                self.write(head, file, record)
            }
        })
    }

    #[cfg(feature = "http")]
    pub fn stalled(&self) -> Unwritable {
        self.unwritable(io::Error::other(
            "its disk has stalled, or another program keeps it locked",
        ))
    }

    pub fn check_writable(&self) -> Result<(), Unwritable> {
        self.open(HEAD)
            .and_then(|_| self.open(CURRENT))
            .map(drop)
            .map_err(|error| self.unwritable(error))
    }

    /// `work` gets the head and the current file.
    fn locked(&self, work: impl FnOnce(File, File) -> io::Result<()>) -> Result<(), Unwritable> {
        let open_and_work = || {
            let head = self.open(HEAD)?;
            head.lock()?;
            work(head, self.open(CURRENT)?)
        };
        open_and_work().map_err(|error| self.unwritable(error))
    }

    fn write(&self, mut head: File, mut file: File, record: &Value) -> io::Result<()> {
        let logged = self.recover(&mut file)?;
        let last =
            match [read_head(&mut head)?, logged].into_iter().flatten().max_by_key(|link| link.seq)
            {
                Some(last) => last,
                None => self.last_rotated()?,
            };
        if last.version > VERSION {
            return Err(io::Error::other(format!(
                "a newer server writes it, in format version {}",
                last.version
            )));
        }
        if file.metadata()?.len() >= ROTATE_AT {
            let rotated = self.folder.join(format!("tool-calls.{:012}.log", last.seq));
            if rotated.exists() {
                return Err(io::Error::other(format!("`{}` is in the way", rotated.display())));
            }
            fs::rename(self.folder.join(CURRENT), rotated)?;
            file = self.open(CURRENT)?;
        }
        let (seq, fields) = (last.seq + 1, record.to_string());
        let body = format!(
            r#"{{"v":{VERSION},"seq":{seq},{},"prev":"{}""#,
            &fields[1..fields.len() - 1],
            last.hash
        );
        let hash = Digest::of(body.as_bytes()).hex();
        file.seek(SeekFrom::End(0))?;
        file.write_all(format!("{body}{}\n", seal(&hash)).as_bytes())?;
        // The head is padded to one length, so that each new one overwrites all of the last.
        head.rewind()?;
        head.write_all(
            format!("{:127}\n", format!(r#"{{"v":{VERSION},"seq":{seq},"hash":"{hash}"}}"#))
                .as_bytes(),
        )
    }

    /// The last link in the file. A line that a killed writer left unfinished is moved aside: its
    /// call got no reply.
    fn recover(&self, file: &mut File) -> io::Result<Option<Link>> {
        let tail = read_tail(file, 4096)?;
        if let Some(link) = tail
            .strip_suffix(b"\n")
            .and_then(|lines| Link::of(lines.rsplit(|byte| *byte == b'\n').next()?))
        {
            return Ok(Some(link.0));
        }
        let tail = read_tail(file, MAX_LINE)?;
        let torn = tail.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        if Link::of(torn).is_some() || torn.len() as u64 == MAX_LINE {
            file.write_all(b"\n")?;
        } else if !torn.is_empty() {
            let mut aside = self.open("tool-calls.torn")?;
            aside.seek(SeekFrom::End(0))?;
            aside.write_all(&[torn, b"\n"].concat())?;
            file.set_len(file.metadata()?.len() - torn.len() as u64)?;
        }
        Ok(last_link(&tail))
    }

    fn last_rotated(&self) -> io::Result<Link> {
        let newest = segments(&self.folder)?.into_iter().rfind(|path| !path.ends_with(CURRENT));
        let tail =
            newest.map(|path| read_tail(&mut open_existing(&path)?, MAX_LINE)).transpose()?;
        Ok(tail.and_then(|tail| last_link(&tail)).unwrap_or_else(Link::origin))
    }

    fn open(&self, name: &str) -> io::Result<File> {
        let path = self.folder.join(name);
        disk::refuse_special(&path)?;
        match private::open(&path) {
            // Another user may have just created it, and be about to share it.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                std::thread::sleep(Duration::from_millis(50));
                private::open(&path)
            }
            opened => opened,
        }
    }

    fn unwritable(&self, source: io::Error) -> Unwritable {
        Unwritable { folder: self.folder.clone(), source }
    }
}

/// Opens one of the log's files for reading. The error names it.
pub fn open_existing(path: &Path) -> io::Result<File> {
    disk::open(path).map_err(|error| {
        let name = path.file_name().unwrap_or_default().display();
        io::Error::new(error.kind(), format!("`{name}`: {error}"))
    })
}

/// The log's files, oldest first.
pub fn segments(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.extend(
            entry?
                .file_name()
                .into_string()
                .ok()
                .filter(|name| name.starts_with("tool-calls.") && name.ends_with(".log")),
        );
    }
    // Digits sort before the `l` of the current file.
    names.sort();
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

pub fn read_head(head: &mut File) -> io::Result<Option<Link>> {
    let mut text = Vec::with_capacity(256);
    head.take(256).read_to_end(&mut text)?;
    Ok(serde_json::from_slice(&text).ok())
}

fn seal(hash: &str) -> String {
    format!(r#","hash":"{hash}"}}"#)
}

fn last_link(tail: &[u8]) -> Option<Link> {
    tail.rsplit(|byte| *byte == b'\n').find_map(Link::of).map(|(link, _)| link)
}

fn read_tail(file: &mut File, most: u64) -> io::Result<Vec<u8>> {
    let len = file.metadata()?.len();
    let mut tail = vec![0; len.min(most) as usize];
    file.seek(SeekFrom::Start(len - tail.len() as u64))?;
    file.read_exact(&mut tail).map(|()| tail)
}
