//! A verdict in the form that a client obeys.
//!
//! A hook never answers `allow`, which would skip the user's own prompt. Cursor alone gets
//! that answer, since it documents no other way to have no opinion.

use serde_json::json;
use skillbake_exit::ExitStatus;
use skillbake_text::visible;

use crate::clients::HookClient;
use crate::policy::verdict::Verdict;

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
        // Codex and Cursor go on when told to ask, and Gemini's way overrides its own denials.
        let can_ask = matches!(client, HookClient::ClaudeCode | HookClient::Vscode);
        match verdict.tier {
            Some(tier @ (0 | 1)) if client == HookClient::Git => {
                let approval = " If a person approves, they commit with --no-verify.";
                answer.notes.push(note(verdict) + if tier == 1 { approval } else { "" });
                answer.status = ExitStatus::Failure;
            }
            Some(0) => answer.deny(client, &reason),
            Some(1) if can_ask => answer.output = decision(client, "ask", &reason),
            Some(1) => {
                let reason =
                    format!("{reason} This client cannot ask, so the user must do it by hand.");
                answer.deny(client, &reason);
            }
            tier => {
                if tier.is_some() {
                    answer.notes.push(note(verdict));
                }
                answer.output = no_opinion(client).into();
            }
        }
        answer
    }

    pub fn to_slash_command(verdict: &Verdict) -> Self {
        let mut output = String::new();
        if !verdict.is_allowed() {
            let reason = visible(&verdict.sentence());
            output = format!("{}\n", json!({"decision": "block", "reason": reason}));
        }
        Self { output, notes: Vec::new(), status: ExitStatus::Success }
    }

    /// Every client takes status 2 as a block, except that Gemini goes by the JSON.
    pub fn failure(client: HookClient, cause: &str) -> Self {
        let output = decision(client, "deny", cause);
        Self { output, notes: vec![format!("error: {cause}")], status: ExitStatus::Error }
    }

    fn deny(&mut self, client: HookClient, reason: &str) {
        if matches!(client, HookClient::Windsurf | HookClient::Opencode) {
            self.notes.push(format!("skillbake: {reason}"));
            self.status = ExitStatus::Error;
        } else {
            self.output = decision(client, "deny", reason);
        }
    }
}

fn no_opinion(client: HookClient) -> &'static str {
    match client {
        HookClient::Vscode | HookClient::Gemini => "{}\n",
        HookClient::Cursor => "{\"permission\":\"allow\"}\n",
        _ => "",
    }
}

fn decision(client: HookClient, decision: &str, reason: &str) -> String {
    let nested = json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    });
    let reply = match client {
        // These go by the status alone.
        HookClient::Git | HookClient::Windsurf | HookClient::Opencode => return String::new(),
        HookClient::Gemini => json!({"decision": decision, "reason": reason}),
        // Cursor may have found the hook in Claude Code's settings, so it gets both forms.
        HookClient::Cursor => json!({
            "permission": decision,
            "user_message": reason,
            "agent_message": reason,
            "hookSpecificOutput": nested,
        }),
        HookClient::ClaudeCode | HookClient::Vscode | HookClient::Codex => {
            json!({"hookSpecificOutput": nested})
        }
    };
    format!("{reply}\n")
}
