//! What the policy says to an act.

use serde_json::{Value, json};
use skillbake_catalog::policy::{Requirement, Rule};
use skillbake_judge::{Ground, Ruling};
use skillbake_secrets::Confidence;

use crate::call::reply::{Outcome, Reply};

/// The default is that no rule applies.
#[derive(Clone, Default)]
pub struct Verdict {
    pub tier: Option<u8>,
    pub rule: String,
    reason: String,
    /// The act, in words.
    act: String,
    remediation: Option<String>,
    impacts: [Option<String>; 3],
}

impl Verdict {
    /// `quotable` makes the agent's own words fit to repeat.
    pub fn of(ruling: Ruling<'_>, quotable: impl Fn(&str) -> String) -> Self {
        let Ruling { tier, ground, act } = ruling;
        let act = quotable(&act);
        let (reason, remediation) = match &ground {
            Ground::Rule(rule) => {
                let Rule { id, reason, remediation, impacts, .. } = (*rule).clone();
                return Self { tier: Some(tier), rule: id, reason, act, remediation, impacts };
            }
            Ground::Outside => {
                ("The path leaves the project's root".into(), "Use a path inside the project")
            }
            Ground::Unlisted(program) => (
                format!("`{}` is not among the allowed programs", quotable(program)),
                "Use an allowed program, or ask the user",
            ),
            Ground::Unclear(cause) => (
                format!("The command cannot be judged: {cause}"),
                "Write it out as plain commands, or ask the user",
            ),
        };
        Self::built_in(tier, ground.id(), act, reason, remediation)
    }

    /// `place` opens a sentence, as `Line 3` does.
    pub fn secret(what: String, place: &str, label: &str, confidence: Confidence) -> Self {
        let (tier, holds) = match confidence {
            Confidence::Certain => (0, "holds"),
            Confidence::Possible => (1, "may hold"),
        };
        let reason = format!("{place} {holds} a credential: {label}");
        Self::built_in(
            tier,
            "secret",
            format!("put a secret in {what}"),
            reason,
            "Name an environment variable or a secret store in its place",
        )
    }

    pub fn withdrawn(skill: &str, reason: &str) -> Self {
        Self::built_in(
            0,
            "withdrawn",
            format!("load the skill `{skill}`"),
            format!("It was withdrawn: {reason}"),
            "Go on without it, and tell the user to run `sync` or to update the plugin",
        )
    }

    pub fn unmet(requirement: &Requirement, trigger: &str, lack: String) -> Self {
        let reason = requirement
            .reason
            .clone()
            .unwrap_or(format!("With a change to `{trigger}`, you must {lack}"));
        Self::built_in(
            requirement.tier,
            "require",
            "finish the iteration".into(),
            reason,
            &format!("First {lack}"),
        )
    }

    /// The same, without the words of a command that holds a secret.
    pub fn without_quotes(self) -> Self {
        if self.rule == "secret" {
            self
        } else {
            Self { act: "run the command, which also holds a secret".into(), ..self }
        }
    }

    /// The lower tier wins, and of equals the first.
    pub fn or(self, other: Self) -> Self {
        if other.tier.unwrap_or(u8::MAX) < self.tier.unwrap_or(u8::MAX) { other } else { self }
    }

    pub fn is_allowed(&self) -> bool {
        self.tier.is_none_or(|tier| tier > 1)
    }

    pub fn to_json(&self) -> Value {
        let [user, technical, business] = &self.impacts;
        let applies = self.tier.is_some();
        json!({
            "allowed": self.is_allowed(),
            "tier": self.tier.map(|tier| format!("TIER-{tier}")),
            "needsApproval": self.tier == Some(1),
            "rule": applies.then_some(&self.rule),
            "reason": if applies { &self.reason } else { "No rule applies" },
            "consequences": {
                "operation": applies.then_some(&self.act),
                "userImpact": user,
                "technicalImpact": technical,
                "businessImpact": business,
                "remediation": self.remediation,
            },
        })
    }

    /// For a hook, which has one line to say it in.
    pub fn sentence(&self) -> String {
        let lead = ["Blocked", "Approval is needed", "Suggestion", "Note"]
            [usize::from(self.tier.unwrap_or(3))];
        let parts = [Some(&self.reason)]
            .into_iter()
            .chain(self.impacts.iter().map(Option::as_ref))
            .chain([self.remediation.as_ref()]);
        let sentences: Vec<_> = parts.flatten().map(|part| part.trim_end_matches('.')).collect();
        format!(
            "{lead} (TIER-{}, rule {}): {}. {}.",
            self.tier.unwrap_or(3),
            self.rule,
            self.act,
            sentences.join(". ")
        )
    }

    /// A reply that is recorded under this verdict's rule.
    pub fn reply(&self, text: String) -> Reply {
        let outcome = if self.is_allowed() { Outcome::Ok } else { Outcome::Denied };
        Reply { outcome, rule: self.tier.map(|_| self.rule.clone().into()), ..Reply::text(text) }
    }

    fn built_in(tier: u8, rule: &str, act: String, reason: String, remediation: &str) -> Self {
        Self {
            tier: Some(tier),
            rule: rule.into(),
            reason,
            act,
            remediation: Some(remediation.into()),
            impacts: Default::default(),
        }
    }
}
