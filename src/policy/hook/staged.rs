//! Judges what is staged, which need not be what is in the working tree.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Map;
use skillbake_catalog::policy::Operation;
use skillbake_secrets::{Confidence, FileSecret, Site};
use skillbake_text::visible;

use super::judged::Judged;
use crate::clients::HookClient;
use crate::policy::judge::Judge;
use crate::policy::verdict::Verdict;
use crate::process::git::{self, Objects};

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
        loads: Default::default(),
        client: HookClient::Git,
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
    let mut found = judge.scanner.scan_file(path, &objects.read(new)?).secrets;
    let is_added = old.bytes().all(|digit| digit == b'0');
    if !found.is_empty() && !is_added {
        let before = judge.scanner.scan_file(path, &objects.read(old)?).secrets;
        let known: HashSet<_> = before.iter().map(identity).collect();
        found.retain(|secret| !known.contains(identity(secret)));
    }
    let worst = found.iter().find(|it| it.confidence == Confidence::Certain).or(found.first());
    let Some(secret) = worst else { return Ok(Verdict::default()) };
    let place = match (&secret.member, &secret.site) {
        (Some(member), _) => format!("Its member `{}`", visible(&judge.quotable(member))),
        (None, Site::Whole) => "The file".to_owned(),
        (None, Site::Name) => "Its name".to_owned(),
        (None, Site::Text { line, .. }) => format!("Line {line}"),
    };
    let what = judge.quotable(&format!("`{path}`"));
    Ok(Verdict::secret(what, &place, secret.label, secret.confidence))
}

/// A value stays the same secret when the words around it change.
fn identity<'s>(secret: &'s FileSecret<'_>) -> &'s [u8] {
    if secret.site == Site::Whole { secret.fingerprint.as_bytes() } else { &secret.value }
}
