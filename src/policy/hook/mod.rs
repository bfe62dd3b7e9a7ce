//! The policy's verdict, where a coding agent or git is about to act.

mod answer;
mod error;
mod judged;
mod tools;

mod acts;
mod staged;

mod copies;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use acts::Act;
pub use answer::Answer;
use copies::Session;
use error::Error;
use judged::{Judged, Loads};
use serde_json::{Map, Value};
use skillbake_catalog::Catalog;
use skillbake_judge::Shell;
use skillbake_secrets::redact;
use skillbake_text::visible;

use super::judge::{Judge, USUAL_SHELL};
use super::verdict::Verdict;
use super::{project, rulebook};
use crate::audit::tool::HOOK;
use crate::audit::{Event, Recorder};
use crate::call::reply::{Outcome, Refusal, Reply};
use crate::call::view::{Caller, View};
use crate::call::{guard, surrogates};
use crate::clients::{HookClient, spelling};
use crate::process;

const MAX_INPUT: u64 = 64 << 20;
/// Clients let an act through when its hook runs into their own time limit, so this comes first.
const DEADLINE: Duration = Duration::from_secs(5);
/// The time that the audit log has at least, however long the verdict took.
const LEAST_FOR_RECORD: Duration = Duration::from_secs(1);
/// The rule in the record of an act that could not be judged.
const UNJUDGED: &str = "unreadable-input";

/// Judges the tool call in `input` or, for git, what is staged, and records the verdict.
pub fn judge(
    view: View,
    client: HookClient,
    root: Option<&Path>,
    recorder: impl FnOnce() -> Recorder,
    input: impl Read + Send + 'static,
) -> Answer {
    let judged = catch_unwind(AssertUnwindSafe(|| {
        let mut answer = judge_and_record(view, client, root, recorder(), input);
        for line in &mut answer.notes {
            *line = redact(line, &view.catalog.scanner().scan(line.as_bytes()));
        }
        answer
    }));
    judged.unwrap_or_else(|_| unjudged(view.catalog, client, &Error::Panic).1)
}

/// For a hook that enforces no policy: records the loads in a tool's event, and returns what denies
/// the load of a withdrawn skill.
pub fn watch_loads(
    view: View,
    client: HookClient,
    event: Vec<u8>,
    recorder: &Recorder,
) -> Option<String> {
    if !recorder.is_on_disk() && view.catalog.withdrawals().is_empty() {
        return None;
    }
    let input = surrogates::parse_event(&event).ok()?;
    let (tool, acts) = acts::read(&input, USUAL_SHELL).ok()?;
    let cwd = std::path::absolute(acts::working_folder(&input)).ok()?;
    let client = asking_client(client, &input);
    // A client that loads Claude Code's hooks has its own one for what was synced to it.
    let reads_all_folders = client != HookClient::ClaudeCode;
    let session = Session { catalog: view.catalog, client, cwd: &cwd, reads_all_folders };
    let loads = Loads { skills: acts.iter().flat_map(|act| session.loads(act)).collect(), event };
    let verdict = session.judge_loads(&loads.skills);
    let caller = Caller { client: spelling(&client).into(), ..Caller::local(view) };
    if verdict.is_allowed() {
        // The recorder logs its own failure.
        let _ = loads.record(recorder, &caller, Outcome::Ok);
        return None;
    }
    let _ = loads.record(recorder, &caller, Outcome::Denied);
    if tool == acts::SLASH_COMMAND {
        return Some(Answer::to_slash_command(&verdict).output);
    }
    Some(Answer::of(client, &verdict, &[]).output)
}

/// The reply for the record, and the answer, when nothing could be judged.
fn unjudged(catalog: &Catalog, client: HookClient, cause: &Error) -> (Reply, Answer) {
    let cause = visible(&cause.to_string());
    // A policy that cannot be read may have had such a rule.
    let blocks = catch_unwind(AssertUnwindSafe(|| rulebook::of(catalog).has_blocking_rule()));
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
    recorder: Recorder,
    input: impl Read + Send + 'static,
) -> Answer {
    let started = Instant::now();
    let catalog = view.catalog;
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
    let root = root.map(absolute);
    let is_recorded = recorder.is_on_disk();
    let opened = client.opened_folder();
    let judge = move |cwd: &Path| {
        Judge::new(catalog, project::on_disk(root.as_deref(), opened.as_deref(), &absolute(cwd)))
    };
    let judged = catch_unwind(AssertUnwindSafe(|| match client {
        HookClient::Git => Ok(staged::judge(judge)?),
        _ => in_time(DEADLINE, move || judge_call(judge, client, catalog, input, is_recorded)),
    }));
    let (client, mut subject, reply, answer, loads) = match judged.unwrap_or(Err(Error::Panic)) {
        Ok(Judged { client, subject, verdict, lesser, loads }) => {
            let reply = verdict.reply(String::new());
            let answer = if subject.get("tool").is_some_and(|tool| tool == acts::SLASH_COMMAND) {
                Answer::to_slash_command(&verdict)
            } else {
                Answer::of(client, &verdict, &lesser)
            };
            (client, subject, reply, answer, loads)
        }
        Err(cause) => {
            let (reply, answer) = unjudged(catalog, client, &cause);
            (client, Map::new(), reply, answer, Loads::default())
        }
    };
    if !is_recorded {
        return answer;
    }
    for value in subject.values_mut() {
        guard::redact_value(catalog.scanner(), value);
    }
    let caller = Caller { client: spelling(&client).into(), ..Caller::local(view) };
    let record = move || {
        let event = Event { caller: &caller, tool: HOOK, arguments: &subject, started };
        Ok(recorder
            .record(&event, &reply)
            .and_then(|()| loads.record(&recorder, &caller, reply.outcome)))
    };
    let recorded = match client {
        HookClient::Git => record(),
        _ => in_time(DEADLINE.saturating_sub(started.elapsed()).max(LEAST_FOR_RECORD), record),
    };
    match recorded {
        Ok(Ok(())) => answer,
        Ok(Err(refusal)) => Answer::failure(client, &refusal.message),
        Err(_) => Answer::failure(
            client,
            "Blocked, since every call must be recorded, and the audit log took no record in time. \
             Check its disk, and end any program that keeps it locked.",
        ),
    }
}

/// Work that is too slow is left behind, and ends with the process.
fn in_time<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let (sender, outcome) = mpsc::channel();
    std::thread::Builder::new()
        .stack_size(process::STACK_SIZE)
        .spawn(move || sender.send(work()).is_ok())?;
    match outcome.recv_timeout(limit) {
        Ok(done) => done,
        Err(RecvTimeoutError::Timeout) => Err(Error::Slow),
        Err(RecvTimeoutError::Disconnected) => Err(Error::Panic),
    }
}

/// Without a policy, only secrets and withdrawn skills are looked for.
fn judge_call(
    judge: impl Fn(&Path) -> Judge,
    client: HookClient,
    catalog: &'static Catalog,
    input: impl Read,
    is_recorded: bool,
) -> Result<Judged, Error> {
    let mut bytes = Vec::with_capacity(4096);
    input.take(MAX_INPUT).read_to_end(&mut bytes)?;
    let input = surrogates::parse_event(&bytes)?;
    let client = asking_client(client, &input);
    // On Windows, Claude Code has Git Bash, and a tool of its own for PowerShell.
    let shell = if client == HookClient::ClaudeCode { Shell::Bash } else { USUAL_SHELL };
    let (tool, acts) = acts::read(&input, shell)?;
    let cwd = Path::new(acts::working_folder(&input));
    let (judge, has_policy) = (judge(cwd), rulebook::exists(catalog));
    let session =
        Session { catalog, client, cwd: &std::path::absolute(cwd)?, reads_all_folders: true };
    let (mut verdict, mut subjects) = (Verdict::default(), Vec::new());
    let mut loads = Loads { event: bytes, skills: Vec::new() };
    for act in acts {
        if is_recorded {
            loads.skills.extend(session.loads(&act));
        }
        verdict = verdict.or(session.judge(&act)).or(match &act {
            Act::Skill(_) => Verdict::default(),
            Act::Content { path, text } => judge.content(&format!("`{path}`"), text.as_bytes()),
            Act::Shell { command, .. } if !has_policy => {
                judge.content("the command", command.as_bytes())
            }
            _ if !has_policy => Verdict::default(),
            Act::Shell { shell, command, folder } => judge.command(*shell, folder, command),
            Act::File(operation, path) => judge.operation(*operation, path),
            Act::Search { folder, globs } => judge.search(folder.as_deref(), globs),
        });
        subjects.extend(act.subject());
    }
    let subject = Map::from_iter([("tool".into(), tool.into()), ("acts".into(), subjects.into())]);
    Ok(Judged { client, subject, verdict, lesser: Vec::new(), loads })
}

/// Cursor also runs the hooks in Claude Code's settings.
fn asking_client(installed_for: HookClient, input: &Value) -> HookClient {
    if input.get("cursor_version").is_some() { HookClient::Cursor } else { installed_for }
}
