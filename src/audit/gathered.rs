//! Reads files in which a collector has mixed the lines of many logs, in any order and with repeats.
//!
//! No field names a record's log: a machine may have several, and may change its own name. So the
//! chains are found by their hashes.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use skillbake_files::digest::Digest;
use skillbake_files::disk;
use skillbake_text::visible;

use super::chain::{Link, MAX_LINE, VERSION};
use super::verify::{Error, Expected, Verified};

/// A collector may put its own header before it.
const RECORD_START: &[u8] = br#"{"v":"#;

#[derive(Default)]
pub struct Gathered {
    records: Vec<Node>,
    by_hash: HashMap<Digest, usize>,
    hosts: Vec<String>,
    by_host: HashMap<String, usize>,
    /// For each file, its first line that was a record once.
    damaged: Vec<Verified>,
}

struct Node {
    hash: Digest,
    prev: Digest,
    seq: u64,
    host: usize,
    second: i64,
}

#[derive(Deserialize)]
struct Origin {
    host: Option<String>,
    time: String,
}

/// Records that follow each other, by the first and the last.
struct Run<'r> {
    first: &'r Node,
    last: &'r Node,
    /// Whether the record before the first is there, and is followed by another one.
    forks: bool,
    has_head: bool,
}

impl Gathered {
    /// Passes each record to `visit` that no earlier line had.
    pub fn read(&mut self, file: &Path, visit: &mut impl FnMut(&[u8])) -> Result<(), Error> {
        let unreadable = |source| Error::UnreadableFile { file: file.into(), source };
        let mut reader = BufReader::with_capacity(64 << 10, disk::open(file).map_err(unreadable)?);
        let (mut line, mut has_records, mut first_damaged) = (Vec::new(), false, None);
        for number in 1u64.. {
            if !next_line(&mut reader, &mut line).map_err(unreadable)? {
                // An empty file is that of a day on which nothing happened.
                has_records |= number == 1;
                break;
            }
            let Some(start) = memchr::memmem::find(&line, RECORD_START) else { continue };
            let record = &line[start..];
            has_records = true;
            match Link::of(record) {
                Some((link, _)) if link.version > VERSION => {
                    return Err(Error::Newer(link.version));
                }
                Some((link, true)) => match self.add(&link, record) {
                    Some(true) => visit(record),
                    Some(false) => {}
                    None => first_damaged = first_damaged.or(Some(number)),
                },
                // The collector may be writing the last line.
                None if !line.ends_with(b"\n") && reader.fill_buf().is_ok_and(<[u8]>::is_empty) => {
                }
                _ => first_damaged = first_damaged.or(Some(number)),
            }
        }
        if !has_records {
            return Err(Error::NoRecords(file.into()));
        }
        if let Some(number) = first_damaged {
            let fault = format!(
                "the record on line {number} was changed, or cut short by the collector: its hash does not match it"
            );
            self.damaged.push(Verified { fault: Some(fault), ..Verified::new(file.display()) });
        }
        Ok(())
    }

    /// Whether one of the files had this line.
    pub fn has(&self, line: &[u8]) -> bool {
        let hash = || Digest::from_hex(&Link::of(line)?.0.hash);
        !self.records.is_empty() && hash().is_some_and(|hash| self.by_hash.contains_key(&hash))
    }

    /// Each chain, or each piece of one that has gaps.
    pub fn chains(mut self, expected: &Expected<'_>) -> Vec<Verified> {
        let mut chains = std::mem::take(&mut self.damaged);
        let runs = self.runs(expected.head.and_then(Digest::from_hex));
        for of_host in runs.chunk_by(|a, b| a.first.host == b.first.host) {
            // The runs are in the order of their start, so this is the latest that has ended.
            let mut before: Option<&Node> = None;
            for run in of_host {
                let Run { first, last, .. } = *run;
                let earlier = before.filter(|it| it.seq < first.seq && it.second <= first.second);
                chains.push(Verified {
                    records: last.seq - first.seq + 1,
                    head: Link { seq: last.seq, hash: last.hash.hex(), ..Link::origin() },
                    fault: run.fault(earlier, expected.pruned),
                    ..Verified::new(format!("the log of {}", visible(&self.hosts[last.host])))
                });
                before = Some(last);
            }
        }
        if expected.head.is_some() && !runs.iter().any(|run| run.has_head) {
            let fault = "no record has the hash given with --head: a log was rewritten, or has lost its end";
            chains
                .push(Verified { fault: Some(fault.into()), ..Verified::new("the gathered logs") });
        }
        chains
    }

    /// Whether the record is new, or nothing if it lacks a field.
    fn add(&mut self, link: &Link, record: &[u8]) -> Option<bool> {
        let (hash, prev) = (Digest::from_hex(&link.hash)?, Digest::from_hex(&link.prev)?);
        if self.by_hash.contains_key(&hash) {
            return Some(false);
        }
        let Origin { host, time } = serde_json::from_slice(record).ok()?;
        let second = time.parse::<jiff::Timestamp>().ok()?.as_second();
        let name = host.unwrap_or("a machine with no name".into());
        let host = *self.by_host.entry(name).or_insert_with_key(|name| {
            self.hosts.push(name.clone());
            self.hosts.len() - 1
        });
        self.by_hash.insert(hash, self.records.len());
        self.records.push(Node { hash, prev, seq: link.seq, host, second });
        Some(true)
    }

    /// By host, and then by time.
    fn runs(&self, head: Option<Digest>) -> Vec<Run<'_>> {
        let mut in_order = Vec::from_iter(&self.records);
        in_order.sort_by_key(|record| (record.seq, record.second, record.hash));
        let mut runs = Vec::<Run<'_>>::new();
        let mut by_end = HashMap::<Digest, usize>::new();
        for record in in_order {
            let follows = |run: &&usize| runs[**run].last.seq + 1 == record.seq;
            let run = match by_end.get(&record.prev).filter(follows).copied() {
                Some(run) => {
                    by_end.remove(&record.prev);
                    runs[run].last = record;
                    run
                }
                None => {
                    let forks = self.by_hash.contains_key(&record.prev);
                    runs.push(Run { first: record, last: record, forks, has_head: false });
                    runs.len() - 1
                }
            };
            runs[run].has_head |= head == Some(record.hash);
            by_end.insert(record.hash, run);
        }
        runs.sort_by_key(|run| (&self.hosts[run.first.host], run.first.second, run.first.seq));
        runs
    }
}

impl Run<'_> {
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

/// Of a line that is too long for a record, the rest is passed over. False at the end.
fn next_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let read = reader.by_ref().take(2 * MAX_LINE).read_until(b'\n', line)?;
    if !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(read > 0)
}
