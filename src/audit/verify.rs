//! Reads the audit log from its start, and finds the first break in its chain.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::chain::{self, Link, MAX_LINE, VERSION};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot read the audit log in `{}`: {source}; name the folder that was given to --audit, or each of a collector's files",
        folder.display()
    )]
    Unreadable { folder: PathBuf, source: io::Error },
    #[error("cannot read `{}`: {source}", file.display())]
    UnreadableFile { file: PathBuf, source: io::Error },
    #[error(
        "`{}` holds no audit record; name a collector's file of plain lines in UTF-8, unpacked, or the folder that was given to --audit",
        .0.display()
    )]
    NoRecords(PathBuf),
    #[error(
        "the audit log has format version {0}, and this server reads up to {VERSION}; use a newer one"
    )]
    Newer(u32),
}

/// How a line fails to follow the one before. The number is that of the record that was due.
#[derive(Debug, thiserror::Error)]
enum Break {
    #[error("record {0} was changed: the line in its place is not a record")]
    NoRecord(u64),
    #[error("record {0} was changed: its hash does not match it")]
    Changed(u64),
    #[error(
        "record 1 was removed or moved: record {found} stands in its place; if old files were removed on purpose, pass --pruned"
    )]
    NoStart { found: u64 },
    #[error("record {due} was removed or moved: record {found} stands in its place")]
    Gap { due: u64, found: u64 },
    #[error("record {} was changed and hashed anew, or record {due} was: they do not link", due - 1)]
    Unlinked { due: u64 },
}

/// The result of reading a whole log.
pub struct Verified {
    /// Its folder, or the machine whose lines were gathered.
    pub place: String,
    pub records: u64,
    /// The last link before any break.
    pub head: Link,
    /// The first break, in words.
    pub fault: Option<String>,
    /// Whether the log ends in a line that a killed writer left unfinished.
    pub torn: bool,
}

impl Verified {
    pub fn new(place: impl ToString) -> Self {
        Self {
            place: place.to_string(),
            records: 0,
            head: Link::origin(),
            fault: None,
            torn: false,
        }
    }
}

/// What the one who verifies knows from elsewhere.
#[derive(Default)]
pub struct Expected<'e> {
    /// A hash that the chain must pass through.
    pub head: Option<&'e str>,
    /// Whether the oldest files were removed on purpose.
    pub pruned: bool,
}

/// Passes each line to `visit`, also after a break. Writers may go on meanwhile.
pub fn verify(
    dir: &Path,
    expected: &Expected<'_>,
    mut visit: impl FnMut(&[u8]),
) -> Result<Verified, Error> {
    let folder = dir.join("logs");
    let unreadable = |source| Error::Unreadable { folder: folder.clone(), source };
    // Under the lock, the list of files, the current file and the head are of one moment.
    let snapshot = || -> io::Result<_> {
        let mut head = open_if_there(&folder.join(chain::HEAD))?;
        if let Some(head) = &head {
            head.lock_shared()?;
        }
        let current = open_if_there(&folder.join(chain::CURRENT))?
            .map(|file| file.metadata().map(|about| file.take(about.len())));
        Ok((
            chain::segments(&folder)?,
            current.transpose()?,
            head.as_mut().map(chain::read_head).transpose()?.flatten(),
        ))
    };
    let (segments, mut current, noted) = snapshot().map_err(unreadable)?;
    if segments.is_empty() && noted.is_none() {
        return Err(unreadable(io::ErrorKind::NotFound.into()));
    }

    let mut state = Verified::new(dir.display());
    let (mut line, mut has_head) = (Vec::new(), expected.head.is_none());
    for path in &segments {
        let is_current = path.ends_with(chain::CURRENT);
        let file = if is_current && let Some(opened) = current.take() {
            opened
        } else {
            chain::open_existing(path).map_err(unreadable)?.take(u64::MAX)
        };
        let mut reader = BufReader::with_capacity(64 << 10, file);
        for number in 1u64.. {
            line.clear();
            if reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).map_err(unreadable)? == 0
            {
                break;
            }
            let link = Link::of(&line);
            if link.is_none()
                && is_current
                && !line.ends_with(b"\n")
                && (line.len() as u64) < MAX_LINE
            {
                state.torn = true;
                break;
            }
            if let Some((link, _)) = link.as_ref().filter(|(link, _)| link.version > VERSION) {
                return Err(Error::Newer(link.version));
            }
            visit(&line);
            state.records += 1;
            if state.fault.is_some() {
                continue;
            }
            match follow(&state.head, link, expected.pruned && state.records == 1) {
                Ok(link) => state.head = link,
                Err(fault) => {
                    state.fault = Some(format!(
                        "{fault} ({}, line {number})",
                        path.file_name().unwrap_or_default().display()
                    ))
                }
            }
            has_head |= expected.head == Some(&state.head.hash);
        }
    }
    let last = &state.head;
    state.fault = state.fault.take().or(match noted {
        Some(noted) if noted.seq > last.seq => Some(format!(
            "record {} was removed: the log ends at record {}, and {} were written",
            last.seq + 1,
            last.seq,
            noted.seq
        )),
        Some(noted) if noted.seq == last.seq && noted.hash != last.hash => Some(format!(
            "record {} was changed: it is not the last one that was written",
            last.seq
        )),
        _ if !has_head => Some(
            "no record has the hash given with --head: the log was rewritten, or has lost its end"
                .into(),
        ),
        _ => None,
    });
    Ok(state)
}

fn follow(last: &Link, next: Option<(Link, bool)>, may_start_here: bool) -> Result<Link, Break> {
    let due = last.seq + 1;
    match next {
        None => Err(Break::NoRecord(due)),
        Some((_, false)) => Err(Break::Changed(due)),
        Some((link, true)) if may_start_here => Ok(link),
        Some((link, true)) if link.seq != due && due == 1 => {
            Err(Break::NoStart { found: link.seq })
        }
        Some((link, true)) if link.seq != due => Err(Break::Gap { due, found: link.seq }),
        Some((link, true)) if link.prev != last.hash => Err(Break::Unlinked { due }),
        Some((link, true)) => Ok(link),
    }
}

fn open_if_there(path: &Path) -> io::Result<Option<File>> {
    match chain::open_existing(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}
