//! Judges what is staged, which need not be what is in the working tree.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Map;
use skillbake_tables::decode;
use skillbake_tables::policy::Operation;

use super::Judged;
use crate::git::{self, Objects};
use crate::policy::{Judge, Verdict};

pub fn judge(judge: impl Fn(&Path) -> Judge) -> Result<Judged, git::Error> {
    let top = git::output(&["rev-parse", "--show-toplevel"])?;
    let mut judge = judge(Path::new(top.trim_end_matches(['\n', '\r'])));
    // A link is committed as a link.
    judge.project.disk = None;
    let diff = ["diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative"];
    let changes = git::output(&diff)?;
    let mut objects = Objects::open()?;
    let (mut verdicts, mut paths) = (Vec::new(), Vec::new());
    let mut fields = changes.split('\0');
    while let Some((change, path)) = fields.next().zip(fields.next()) {
        let [_, mode, old, new, status] = change.split(' ').collect::<Vec<_>>()[..] else {
            return Err(git::Error::Changes);
        };
        let operation = if status == "D" { Operation::Delete } else { Operation::Write };
        verdicts.push(judge.operation(operation, &format!("./{path}")));
        let is_regular_file = mode.starts_with("100");
        if is_regular_file {
            verdicts.push(new_secrets(&judge, &mut objects, path, old, new)?);
        }
        paths.push(path);
    }
    objects.close();
    verdicts.retain(|verdict| verdict.tier.is_some());
    verdicts.sort_by_key(|verdict| std::cmp::Reverse(verdict.tier));
    Ok(Judged {
        subject: Map::from_iter([("staged".into(), paths.into())]),
        verdict: verdicts.pop().unwrap_or_default(),
        lesser: verdicts,
    })
}

/// A secret that was committed earlier is not this commit's to answer for.
fn new_secrets(
    judge: &Judge,
    objects: &mut Objects,
    path: &str,
    old: &str,
    new: &str,
) -> Result<Verdict, git::Error> {
    let mut staged = decode::readable(&objects.read(new)?).into_owned();
    let found = judge.scanner.scan(&staged);
    if found.is_empty() {
        return Ok(Verdict::default());
    }
    let before = decode::readable(&objects.read(old)?).into_owned();
    let known: HashSet<_> =
        judge.scanner.scan(&before).into_iter().map(|found| &before[found.range]).collect();
    for found in found {
        if known.contains(&staged[found.range.clone()]) {
            for byte in staged[found.range].iter_mut().filter(|byte| **byte != b'\n') {
                *byte = b' ';
            }
        }
    }
    Ok(judge.content(&format!("`{path}`"), &staged))
}
