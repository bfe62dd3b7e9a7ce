//! Reads files in which a collector has mixed the lines of many logs, in any order and with repeats.
//!
//! No field names a record's log: a machine may have several, and may change its own name. So the
//! chains are found by their hashes.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use skillbake_files::digest::Digest;
use skillbake_files::disk;
use skillbake_text::visible;

use super::chain::{Link, MAX_LINE, VERSION};
use super::verify::{Error, Expected, Verified};

#[derive(Default)]
pub struct Gathered {
    records: Vec<Node>,
    by_hash: HashMap<Digest, usize>,
    /// Of hosts and of users.
    names: Vec<String>,
    by_name: HashMap<String, usize>,
    damaged: Vec<Damaged>,
}

struct Node {
    hash: Digest,
    prev: Digest,
    seq: u64,
    host: usize,
    /// Nobody, in a host's log.
    user: Option<usize>,
    second: i64,
}

/// A line that was a record once.
struct Damaged {
    file: PathBuf,
    line: u64,
    /// If it was only cut short, its number and its second, by which a whole repeat is known.
    cut: Option<(u64, i64)>,
}

#[derive(Deserialize)]
struct Origin {
    host: Option<String>,
    user: String,
    #[serde(default)]
    remote: bool,
    time: String,
}

/// Records that follow each other, by the first and the last.
struct Run<'r> {
    first: &'r Node,
    last: &'r Node,
    /// Whose log it is, unless several share it.
    user: Option<usize>,
    /// Whether the record before the first is there, and is followed by another one.
    forks: bool,
    has_head: bool,
}

impl Gathered {
    /// Passes each record to `visit` that no earlier line had.
    pub fn read(&mut self, file: &Path, visit: &mut impl FnMut(&[u8])) -> Result<(), Error> {
        let unreadable = |source| Error::UnreadableFile { file: file.into(), source };
        let mut reader = BufReader::with_capacity(64 << 10, disk::open(file).map_err(unreadable)?);
        let (mut line, mut number, mut has_records) = (Vec::new(), 0, false);
        while next_line(&mut reader, &mut line).map_err(unreadable)? {
            number += 1;
            let Some(record) = record_in(&line) else { continue };
            has_records = true;
            let cut = match Link::of(record) {
                Some((link, _)) if link.version > VERSION => {
                    return Err(Error::Newer(link.version));
                }
                Some((link, true)) => match self.add(&link, record) {
                    Some(is_new) => {
                        if is_new {
                            visit(record);
                        }
                        continue;
                    }
                    None => None,
                },
                Some((_, false)) => None,
                // The collector may be writing the last line.
                None if !line.ends_with(b"\n") && reader.fill_buf().is_ok_and(<[u8]>::is_empty) => {
                    continue;
                }
                None => start_of(record),
            };
            self.damaged.push(Damaged { file: file.into(), line: number, cut });
        }
        // An empty file is that of a day on which nothing happened.
        if has_records || number == 0 { Ok(()) } else { Err(Error::NoRecords(file.into())) }
    }

    /// Whether one of the files had this line.
    pub fn has(&self, line: &[u8]) -> bool {
        let hash = || Digest::from_hex(&Link::of(line)?.0.hash);
        !self.records.is_empty() && hash().is_some_and(|hash| self.by_hash.contains_key(&hash))
    }

    /// Each chain, or each piece of one that has gaps.
    pub fn chains(&self, expected: &Expected<'_>) -> Vec<Verified> {
        let mut chains = self.damage();
        let runs = self.runs(expected.head.and_then(Digest::from_hex));
        for of_host in runs.chunk_by(|a, b| a.first.host == b.first.host) {
            for (at, run) in of_host.iter().enumerate() {
                let Run { first, last, user, .. } = *run;
                let earlier = of_host[..at].iter().rfind(|other| other.may_lead_to(run));
                let owner = user.map_or(String::new(), |user| format!("of {} ", self.names[user]));
                chains.push(Verified {
                    records: last.seq - first.seq + 1,
                    head: Link { seq: last.seq, hash: last.hash.hex(), ..Link::origin() },
                    fault: run.fault(earlier.map(|it| it.last), expected.pruned),
                    ..Verified::new(visible(&format!(
                        "the log {owner}on {}",
                        self.names[last.host]
                    )))
                });
            }
        }
        if expected.head.is_some() && !runs.iter().any(|run| run.has_head) {
            let fault = "no record has the hash given with --head: a log was rewritten, or has lost its end";
            chains
                .push(Verified { fault: Some(fault.into()), ..Verified::new("the gathered logs") });
        }
        chains
    }

    /// Each file's first damaged line.
    fn damage(&self) -> Vec<Verified> {
        let mut unmended: HashSet<_> = self.damaged.iter().filter_map(|it| it.cut).collect();
        for record in &self.records {
            unmended.remove(&(record.seq, record.second));
        }
        let mut lasting = Vec::from_iter(
            self.damaged.iter().filter(|it| it.cut.is_none_or(|cut| unmended.contains(&cut))),
        );
        lasting.dedup_by_key(|it| &it.file);
        let describe = |Damaged { file, line, .. }: &Damaged| Verified {
            fault: Some(format!(
                "the record on line {line} was changed, or cut short by the collector"
            )),
            ..Verified::new(file.display())
        };
        lasting.into_iter().map(describe).collect()
    }

    /// Whether the record is new, or nothing if it lacks a field.
    fn add(&mut self, link: &Link, record: &[u8]) -> Option<bool> {
        let (hash, prev) = (Digest::from_hex(&link.hash)?, Digest::from_hex(&link.prev)?);
        if self.by_hash.contains_key(&hash) {
            return Some(false);
        }
        let Origin { host, user, remote, time } = serde_json::from_slice(record).ok()?;
        let host = self.number_of(host.unwrap_or("a machine with no name".into()));
        let user = if remote { None } else { Some(self.number_of(user)) };
        let second = time.parse::<Timestamp>().ok()?.as_second();
        self.by_hash.insert(hash, self.records.len());
        self.records.push(Node { hash, prev, seq: link.seq, host, user, second });
        Some(true)
    }

    fn number_of(&mut self, name: String) -> usize {
        *self.by_name.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() - 1
        })
    }

    /// By host, and then by time.
    fn runs(&self, head: Option<Digest>) -> Vec<Run<'_>> {
        let mut in_order = Vec::from_iter(&self.records);
        in_order.sort_by_key(|record| (record.seq, record.second, record.hash));
        let mut runs = Vec::<Run<'_>>::new();
        let mut by_end = HashMap::<Digest, usize>::new();
        for record in in_order {
            let follows = |run: &&usize| runs[**run].last.seq + 1 == record.seq;
            let at = by_end.get(&record.prev).filter(follows).copied().unwrap_or(runs.len());
            if at == runs.len() {
                let forks = self.by_hash.contains_key(&record.prev);
                runs.push(Run {
                    first: record,
                    last: record,
                    user: record.user,
                    forks,
                    has_head: false,
                });
            } else {
                by_end.remove(&record.prev);
            }
            let run = &mut runs[at];
            run.last = record;
            run.has_head |= head == Some(record.hash);
            if run.user != record.user {
                run.user = None;
            }
            by_end.insert(record.hash, at);
        }
        runs.sort_by_key(|run| (&self.names[run.first.host], run.first.second, run.first.seq));
        runs
    }
}

impl Run<'_> {
    /// Whether a later run on the same machine may be of the same log.
    fn may_lead_to(&self, later: &Self) -> bool {
        let is_anothers = self.user.zip(later.user).is_some_and(|(own, other)| own != other);
        !is_anothers && self.last.seq < later.first.seq && self.last.second <= later.first.second
    }

    /// `earlier` ends a run of the same machine that may lie before this one.
    fn fault(&self, earlier: Option<&Node>, is_pruned: bool) -> Option<String> {
        let seq = self.first.seq;
        if self.forks {
            return Some(format!(
                "there are two versions of record {seq}: the log was rewritten, or restored from a copy"
            ));
        }
        if seq == 1 && self.first.prev == Digest([0; 32]) {
            return None;
        }
        match earlier {
            Some(end) if end.seq + 1 == seq => Some(format!(
                "record {} was changed and hashed anew, or record {seq} was: they do not link",
                end.seq
            )),
            Some(end) => Some(format!(
                "record {} was removed or lost on its way: record {seq} is the next one",
                end.seq + 1
            )),
            None if is_pruned => None,
            None => Some(format!(
                "the records before {seq} are missing; if they were not kept, pass --pruned"
            )),
        }
    }
}

/// A collector may put its own header before a record, and other programs' lines between them.
fn record_in(line: &[u8]) -> Option<&[u8]> {
    const START: &[u8] = br#"{"v":"#;
    let record = &line[memchr::memmem::find(line, START)?..];
    let digits = record[START.len()..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    if record[START.len() + digits..].starts_with(br#","seq":"#) { Some(record) } else { None }
}

/// The number and the second of a record that was cut short.
fn start_of(record: &[u8]) -> Option<(u64, i64)> {
    let text = String::from_utf8_lossy(record);
    let (seq, rest) = text.split_once(r#""seq":"#)?.1.split_once(r#","time":""#)?;
    Some((seq.parse().ok()?, rest.split_once('"')?.0.parse::<Timestamp>().ok()?.as_second()))
}

/// Of a line that is too long for a record, the rest is passed over. False at the end.
fn next_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let read = reader.by_ref().take(2 * MAX_LINE).read_until(b'\n', line)?;
    if !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(read > 0)
}
