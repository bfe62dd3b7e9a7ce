//! The policy's verdict, where a coding agent or git is about to act.

mod acts;
mod answer;
mod staged;
mod tools;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use skillbake_tables::catalog::Catalog;
use skillbake_tables::decode;
use skillbake_tables::judge::Shell;
use skillbake_tables::secrets::redact;
use skillbake_tables::text::visible;

use crate::clients::{HookClient, spelling};
use crate::policy::{self, Judge, Verdict};
use crate::record::{Event, Recorder};
use crate::reply::{Refusal, Reply};
use crate::view::{Caller, View};
use crate::{git, guard, process, surrogates};
use acts::Act;
pub use answer::Answer;

const MAX_INPUT: u64 = 64 << 20;
/// Clients let an act through when its hook runs into their own time limit, so this comes first.
const DEADLINE: Duration = Duration::from_secs(5);
/// The rule in the record of an act that could not be judged.
const UNJUDGED: &str = "unreadable-input";

/// Why nothing could be judged.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot read the input: {0}")]
    Input(#[from] std::io::Error),
    #[error("the input is not the JSON of a tool call ({0})")]
    NotJson(#[from] serde_json::Error),
    #[error("the input has no `tool_name`")]
    NoTool,
    #[error("the input of `{0}` names no path or command")]
    NoAct(String),
    #[error(transparent)]
    Git(#[from] git::Error),
    #[error("there was no verdict within 5 seconds; split the act into smaller ones")]
    Slow,
    #[error("the hook has a bug")]
    Panic,
}

struct Judged {
    /// What was judged, for the record.
    subject: Map<String, Value>,
    verdict: Verdict,
    /// The other verdicts on a commit.
    lesser: Vec<Verdict>,
}

/// Judges the tool call in `input` or, for git, what is staged, and records the verdict.
pub fn judge(
    view: View,
    client: HookClient,
    root: Option<&Path>,
    recorder: impl FnOnce() -> Recorder,
    input: impl Read + Send + 'static,
) -> Answer {
    let judged = catch_unwind(AssertUnwindSafe(|| {
        let mut answer = judge_and_record(view, client, root, &recorder(), input);
        for line in &mut answer.notes {
            *line = redact(line, &view.catalog.scanner().scan(line.as_bytes()));
        }
        answer
    }));
    judged.unwrap_or_else(|_| unjudged(view.catalog, client, &Error::Panic).1)
}

/// The reply for the record, and the answer, when nothing could be judged.
fn unjudged(catalog: &Catalog, client: HookClient, cause: &Error) -> (Reply, Answer) {
    let cause = visible(&cause.to_string());
    // A policy that cannot be read may have had such a rule.
    let blocks = catch_unwind(AssertUnwindSafe(|| policy::of(catalog).has_blocking_rule()));
    if blocks.unwrap_or(true) {
        let failure = format!(
            "Blocked, since the policy has tier-0 rules and nothing could be judged: {cause}"
        );
        return (Refusal::by_rule(UNJUDGED, "").into(), Answer::failure(client, &failure));
    }
    let mut answer = Answer::of(client, &Verdict::default(), &[]);
    answer.notes.push(format!("skillbake: nothing was judged: {cause}"));
    (Reply { rule: Some(UNJUDGED.into()), ..Reply::text("") }, answer)
}

fn judge_and_record(
    view: View,
    client: HookClient,
    root: Option<&Path>,
    recorder: &Recorder,
    input: impl Read + Send + 'static,
) -> Answer {
    let (started, catalog) = (Instant::now(), view.catalog);
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
    let (root, opened) = (root.map(absolute), client.opened_folder());
    let judge = move |cwd: &Path| {
        Judge::new(catalog, policy::on_disk(root.as_deref(), opened.as_deref(), &absolute(cwd)))
    };
    let judged = catch_unwind(AssertUnwindSafe(|| match client {
        HookClient::Git => Ok(staged::judge(judge)?),
        _ => in_time(move || judge_call(judge, client, policy::exists(catalog), input)),
    }));
    let (mut subject, (reply, answer)) = match judged.unwrap_or(Err(Error::Panic)) {
        Ok(Judged { subject, verdict, lesser }) => {
            (subject, (verdict.reply(String::new()), Answer::of(client, &verdict, &lesser)))
        }
        Err(cause) => (Map::new(), unjudged(catalog, client, &cause)),
    };
    if !recorder.is_on_disk() {
        return answer;
    }
    for value in subject.values_mut() {
        guard::redact_value(catalog.scanner(), value);
    }
    let caller = Caller { client: spelling(&client).into(), ..Caller::local(view) };
    let event = Event { caller: &caller, tool: "hook", arguments: &subject, started };
    match recorder.record(&event, &reply) {
        Ok(()) => answer,
        Err(refusal) => Answer::failure(client, &refusal.message),
    }
}

/// Work that is too slow is left behind, and ends with the process.
fn in_time(work: impl FnOnce() -> Result<Judged, Error> + Send + 'static) -> Result<Judged, Error> {
    let (sender, verdict) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(process::STACK_SIZE)
        .spawn(move || sender.send(work()).is_ok())?;
    match verdict.recv_timeout(DEADLINE) {
        Ok(judged) => judged,
        Err(RecvTimeoutError::Timeout) => Err(Error::Slow),
        Err(RecvTimeoutError::Disconnected) => Err(Error::Panic),
    }
}

/// Without a policy, only secrets are looked for.
fn judge_call(
    judge: impl Fn(&Path) -> Judge,
    client: HookClient,
    has_policy: bool,
    input: impl Read,
) -> Result<Judged, Error> {
    let mut bytes = Vec::with_capacity(4096);
    input.take(MAX_INPUT).read_to_end(&mut bytes)?;
    let input: Value = serde_json::from_slice(&surrogates::mend(&decode::readable(&bytes)))?;
    // On Windows, Claude Code has Git Bash, and a tool of its own for PowerShell.
    let shell = if client == HookClient::ClaudeCode { Shell::Bash } else { policy::USUAL_SHELL };
    let (tool, acts) = acts::read(&input, shell)?;
    let cwd = input["cwd"].as_str().filter(|cwd| !cwd.is_empty()).unwrap_or(".");
    let judge = judge(Path::new(cwd));
    let (mut verdict, mut subjects) = (Verdict::default(), Vec::new());
    for act in acts {
        verdict = verdict.or(match &act {
            Act::Content { path, text } => judge.content(&format!("`{path}`"), text.as_bytes()),
            Act::Shell { command, .. } if !has_policy => {
                judge.content("the command", command.as_bytes())
            }
            _ if !has_policy => Verdict::default(),
            Act::Shell { shell, command, folder } => judge.command(*shell, folder, command),
            Act::File(operation, path) => judge.operation(*operation, path),
            Act::Search(glob) => judge.search(glob),
        });
        subjects.extend(act.subject());
    }
    let subject = Map::from_iter([("tool".into(), tool.into()), ("acts".into(), subjects.into())]);
    Ok(Judged { subject, verdict, lesser: Vec::new() })
}
