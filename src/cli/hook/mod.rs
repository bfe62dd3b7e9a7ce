//! `hook`: the policy's verdict, where a coding agent or git is about to act.
//!
//! A hook never answers `allow`, which would skip the user's own prompt.

mod acts;
mod git;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Map, Value, json};
use skillbake_tables::text::visible;

use super::args::{HookClient, spelling};
use super::{note, print};
use crate::policy::{self, Judge, Project, Verdict};
use crate::record::{Event, Recorder};
use crate::render::Refusal;
use crate::route::{Caller, View};
use crate::{disk, guard};
use acts::Act;
pub use git::git;

const MAX_INPUT: u64 = 64 << 20;

/// What was judged, for the record, and the verdict.
type Judged = (Map<String, Value>, Verdict);

/// An error ends with status 2, which every client takes as a block.
pub fn hook(
    view: View,
    client: HookClient,
    root: Option<&Path>,
    recorder: &Recorder,
) -> super::Verdict {
    let (started, catalog) = (Instant::now(), view.catalog);
    let fails_closed = || policy::of(catalog).rules.iter().any(|rule| rule.tier == 0);
    let judge = |cwd: &Path| {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
        let project = Project::on_disk(root.map(absolute).as_deref(), &absolute(cwd));
        Judge::new(catalog, project)
    };
    let judged = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match client {
        HookClient::Git => git::judge_staged(judge),
        _ => judge_input(judge, policy::exists(catalog)),
    }));
    let (mut arguments, reply, verdict) = match judged.unwrap_or(Err("the hook has a bug".into())) {
        Ok((arguments, verdict)) => (arguments, verdict.reply(String::new()), Ok(verdict)),
        Err(cause) if fails_closed() => {
            (Map::new(), Refusal::by_rule("unreadable-input", "").into(), Err(cause))
        }
        Err(cause) => {
            note(&format!("skillbake: nothing was judged: {}", visible(&cause)));
            (Map::new(), Verdict::default().reply(String::new()), Ok(Verdict::default()))
        }
    };
    let mut recorded = Ok(());
    if recorder.is_on_disk() {
        arguments.values_mut().for_each(|value| guard::redact_value(catalog.scanner(), value));
        let caller = Caller { client: spelling(&client).into(), ..Caller::local(view) };
        recorded = recorder.record(
            &Event { caller: &caller, tool: "hook", arguments: &arguments, started },
            &reply,
        );
    }
    let failure = match (verdict, recorded) {
        (Ok(verdict), Ok(())) => return answer(client, &verdict),
        (_, Err(refusal)) => refusal.message,
        (Err(cause), _) => format!(
            "Blocked, since the policy has tier-0 rules and nothing could be judged: {}",
            visible(&cause)
        ),
    };
    // Gemini obeys the JSON whatever the status.
    if client != HookClient::Git {
        print(&decision(client, "deny", &failure))?;
    }
    Err(failure)
}

/// Without a policy, only secrets are looked for.
fn judge_input(judge: impl Fn(&Path) -> Judge, has_policy: bool) -> Result<Judged, String> {
    let mut bytes = Vec::with_capacity(4096);
    std::io::stdin()
        .take(MAX_INPUT)
        .read_to_end(&mut bytes)
        .map_err(|error| format!("cannot read the input: {error}"))?;
    let input: Value = serde_json::from_slice(&disk::decode(&bytes))
        .map_err(|error| format!("the input is not the JSON of a tool call ({error})"))?;
    let (tool, acts) = acts::read(&input)?;
    let judge = judge(
        &input["cwd"].as_str().filter(|cwd| !cwd.is_empty()).map_or(".".into(), PathBuf::from),
    );
    let (mut verdict, mut subjects) = (Verdict::default(), Vec::new());
    for act in acts {
        verdict = verdict.or(match &act {
            Act::Content { path, text } => judge.content(&format!("`{path}`"), text.as_bytes()),
            Act::Shell { command, .. } if !has_policy => {
                judge.content("the command", command.as_bytes())
            }
            Act::Shell { command, folder } => {
                judge.command_in(folder.as_deref().unwrap_or("."), command)
            }
            Act::File(operation, path) if has_policy => judge.operation(*operation, path),
            Act::File(..) => Verdict::default(),
        });
        subjects.extend(act.subject());
    }
    Ok((Map::from_iter([("tool".into(), tool.into()), ("acts".into(), subjects.into())]), verdict))
}

fn answer(client: HookClient, verdict: &Verdict) -> super::Verdict {
    let reason = visible(&verdict.sentence());
    // Codex goes on when told to ask, and Gemini's way to ask overrides its own denials.
    let can_ask = matches!(client, HookClient::ClaudeCode | HookClient::Vscode);
    match verdict.tier {
        Some(0 | 1) if client == HookClient::Git => {
            let approval = if verdict.tier == Some(1) {
                " If a person approves, they commit with --no-verify."
            } else {
                ""
            };
            note(&format!("skillbake: {reason}{approval}"));
            Ok(false)
        }
        Some(1) if can_ask => print(&decision(client, "ask", &reason)),
        Some(1) => print(&decision(
            client,
            "deny",
            &format!("{reason} This client cannot ask, so the user must do it by hand."),
        )),
        Some(0) => print(&decision(client, "deny", &reason)),
        tier => {
            if tier.is_some() {
                note(&format!("skillbake: {reason}"));
            }
            print(if matches!(client, HookClient::Vscode | HookClient::Gemini) {
                "{}\n"
            } else {
                ""
            })
        }
    }
}

fn decision(client: HookClient, decision: &str, reason: &str) -> String {
    let reply = match client {
        HookClient::Gemini => json!({"decision": decision, "reason": reason}),
        _ => {
            json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}})
        }
    };
    format!("{reply}\n")
}
