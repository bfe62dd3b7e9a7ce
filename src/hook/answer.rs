//! A verdict in the form that a client obeys.
//!
//! A hook never answers `allow`, which would skip the user's own prompt.

use serde_json::json;
use skillbake_tables::exit::ExitStatus;
use skillbake_tables::text::visible;

use crate::clients::HookClient;
use crate::policy::Verdict;

pub struct Answer {
    /// For standard output.
    pub output: String,
    /// Lines for standard error.
    pub notes: Vec<String>,
    pub status: ExitStatus,
}

impl Answer {
    pub fn of(client: HookClient, verdict: &Verdict, lesser: &[Verdict]) -> Self {
        let note = |verdict: &Verdict| format!("skillbake: {}", visible(&verdict.sentence()));
        let mut answer = Self {
            output: String::new(),
            notes: lesser.iter().map(note).collect(),
            status: ExitStatus::Success,
        };
        let reason = visible(&verdict.sentence());
        // Codex goes on when told to ask, and Gemini's way to ask overrides its own denials.
        let can_ask = matches!(client, HookClient::ClaudeCode | HookClient::Vscode);
        match verdict.tier {
            Some(tier @ (0 | 1)) if client == HookClient::Git => {
                let approval = " If a person approves, they commit with --no-verify.";
                answer.notes.push(note(verdict) + if tier == 1 { approval } else { "" });
                answer.status = ExitStatus::Failure;
            }
            Some(0) => answer.output = decision(client, "deny", &reason),
            Some(1) if can_ask => answer.output = decision(client, "ask", &reason),
            Some(1) => {
                let reason =
                    format!("{reason} This client cannot ask, so the user must do it by hand.");
                answer.output = decision(client, "deny", &reason);
            }
            tier => {
                if tier.is_some() {
                    answer.notes.push(note(verdict));
                }
                if matches!(client, HookClient::Vscode | HookClient::Gemini) {
                    answer.output = "{}\n".into();
                }
            }
        }
        answer
    }

    /// Every client takes status 2 as a block, except that Gemini goes by the JSON.
    pub fn failure(client: HookClient, cause: &str) -> Self {
        let output =
            if client == HookClient::Git { String::new() } else { decision(client, "deny", cause) };
        Self { output, notes: vec![format!("error: {cause}")], status: ExitStatus::Error }
    }
}

fn decision(client: HookClient, decision: &str, reason: &str) -> String {
    let reply = match client {
        HookClient::Gemini => json!({"decision": decision, "reason": reason}),
        _ => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }}),
    };
    format!("{reply}\n")
}
