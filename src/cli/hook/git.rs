//! Judges what is staged, which need not be what is in the working tree.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Map;
use skillbake_tables::policy::Operation;
use skillbake_tables::text::visible;

use super::Judged;
use crate::cli::note;
use crate::disk;
use crate::policy::{Judge, Verdict};

/// Of a larger file, the start is scanned.
const MAX_SCANNED: u64 = 64 << 20;

pub fn judge_staged(judge: impl Fn(&Path) -> Judge) -> Result<Judged, String> {
    let top = git(&["rev-parse", "--show-toplevel"])?;
    let top = Path::new(top.trim_end_matches(['\n', '\r']));
    let mut judge = judge(top);
    // A link is committed as a link.
    judge.project.follows_links = false;
    let changes =
        git(&["diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative"])?;
    let mut objects = Objects::open()?;
    let (mut verdicts, mut paths) = (Vec::new(), Vec::new());
    let mut fields = changes.split('\0');
    while let Some((change, path)) = fields.next().zip(fields.next()) {
        let [_, mode, old, new, status] = change.split(' ').collect::<Vec<_>>()[..] else {
            return Err("git's list of changes cannot be read".into());
        };
        verdicts.push(judge.operation(
            if status == "D" { Operation::Delete } else { Operation::Write },
            &format!("./{path}"),
        ));
        if mode.starts_with("100") {
            let mut staged = disk::decode(&objects.read(new)?).into_owned();
            let found = judge.scanner.scan(&staged);
            if !found.is_empty() {
                // A secret that was committed earlier is not this commit's to answer for.
                let before = disk::decode(&objects.read(old)?).into_owned();
                let known: HashSet<_> = judge
                    .scanner
                    .scan(&before)
                    .into_iter()
                    .map(|found| &before[found.range])
                    .collect();
                for found in found {
                    if known.contains(&staged[found.range.clone()]) {
                        staged[found.range]
                            .iter_mut()
                            .filter(|byte| **byte != b'\n')
                            .for_each(|byte| *byte = b' ');
                    }
                }
                verdicts.push(judge.content(&format!("`{path}`"), &staged));
            }
        }
        paths.push(path);
    }
    objects.close();
    verdicts.retain(|verdict| verdict.tier.is_some());
    verdicts.sort_by_key(|verdict| std::cmp::Reverse(verdict.tier));
    let worst = verdicts.pop().unwrap_or_else(Verdict::default);
    verdicts
        .iter()
        .for_each(|verdict| note(&format!("skillbake: {}", visible(&verdict.sentence()))));
    Ok((Map::from_iter([("staged".into(), paths.into())]), worst))
}

/// What a git command prints.
pub fn git(args: &[&str]) -> Result<String, String> {
    let output = Command::new("git")
        .args(args)
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into()),
        false => Err(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())),
    }
}

/// One git process that gives any number of files' content.
struct Objects {
    git: Child,
    output: BufReader<ChildStdout>,
}

impl Objects {
    fn open() -> Result<Self, String> {
        let mut command = Command::new("git");
        let spawned = command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut git = spawned.map_err(|error| format!("cannot run git: {error}"))?;
        Ok(Self { output: BufReader::new(git.stdout.take().expect("it was piped")), git })
    }

    /// An object that does not exist, such as the old side of a new file, is empty.
    fn read(&mut self, id: &str) -> Result<Vec<u8>, String> {
        let mut fetch = || {
            writeln!(self.git.stdin.as_ref().expect("it was piped"), "{id}")?;
            let (mut header, mut content) = (String::new(), Vec::new());
            if self.output.read_line(&mut header)? == 0 {
                return Err(std::io::ErrorKind::UnexpectedEof.into());
            }
            if let Some(size) =
                header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok())
            {
                let read =
                    self.output.by_ref().take(size.min(MAX_SCANNED)).read_to_end(&mut content)?;
                std::io::copy(
                    &mut self.output.by_ref().take(size + 1 - read as u64),
                    &mut std::io::sink(),
                )?;
            }
            Ok(content)
        };
        fetch().map_err(|error: std::io::Error| format!("cannot read what is staged: {error}"))
    }

    fn close(mut self) {
        let _ = self.git.wait();
    }
}
