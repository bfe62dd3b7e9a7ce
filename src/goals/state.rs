//! What is kept of an agent. Serialised, it is the state file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skillbake_catalog::goals::Framework;

use crate::call::reply::Refusal;

pub const VERSION: u32 = 1;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub version: u32,
    /// How many goals were ever made, so that no id is used twice.
    pub created: u64,
    pub goals: Vec<Goal>,
    pub decisions: Vec<Decision>,
    pub context: BTreeMap<String, String>,
    /// What is left of the finished goals that were dropped for room.
    pub dropped: Totals,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Goal {
    pub id: String,
    pub description: String,
    pub status: Status,
    pub priority: Priority,
    pub importance: u8,
    pub urgency: u8,
    pub dependencies: Vec<String>,
    pub risk_level: Risk,
    /// The tier-0 rule that its text runs into.
    pub blocked_by_policy: Option<String>,
    pub estimated_effort: Option<f64>,
    pub actual_effort: Option<f64>,
    pub notes: Option<String>,
    pub outcome: Option<Outcome>,
    pub created_at: String,
    pub finished_at: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub goal_id: String,
    pub decision: Action,
    pub reasoning: String,
    pub framework: Framework,
    pub confidence: f64,
    pub time: String,
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Totals {
    pub successes: u64,
    pub partials: u64,
    pub failures: u64,
    pub cancelled: u64,
    /// From creation to completion, over the successes and partials.
    pub seconds: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Pending,
    InProgress,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    Critical,
    High,
    #[default]
    Medium,
    Low,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    #[default]
    Low,
    Medium,
    High,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Success,
    Partial,
    Failure,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Quadrant {
    DoFirst,
    Schedule,
    Delegate,
    Eliminate,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    ExecuteImmediately,
    Proceed,
    Queue,
    Defer,
    RequestApproval,
    Wait,
}

impl State {
    pub fn position(&self, id: &str) -> Result<usize, Refusal> {
        self.goals.iter().position(|goal| goal.id == id).ok_or_else(|| {
            Refusal::new(format!(
                "Invalid arguments: there is no goal `{}`; get_agent_state lists them.",
                skillbake_text::shorten(id, 80)
            ))
        })
    }

    /// The dependencies of a goal that are not completed.
    pub fn blockers<'s>(&'s self, goal: &'s Goal) -> Vec<&'s Goal> {
        self.goals
            .iter()
            .filter(|other| {
                goal.dependencies.contains(&other.id) && other.status != Status::Completed
            })
            .collect()
    }

    pub fn totals(&self) -> Totals {
        self.goals.iter().fold(self.dropped, Totals::with)
    }

    /// Drops the oldest finished goal that no other needs, and returns its id.
    pub fn drop_oldest(&mut self) -> Option<String> {
        let is_needed = |goal: &Goal| {
            self.goals.iter().any(|other| other.is_open() && other.dependencies.contains(&goal.id))
        };
        let goal = self
            .goals
            .remove(self.goals.iter().position(|goal| !goal.is_open() && !is_needed(goal))?);
        self.goals.iter_mut().for_each(|other| other.dependencies.retain(|id| *id != goal.id));
        self.dropped = self.dropped.with(&goal);
        Some(goal.id)
    }
}

impl Goal {
    pub fn is_open(&self) -> bool {
        matches!(self.status, Status::Pending | Status::InProgress)
    }

    pub fn quadrant(&self) -> Quadrant {
        match (self.importance >= 7, self.urgency >= 7) {
            (true, true) => Quadrant::DoFirst,
            (true, false) => Quadrant::Schedule,
            (false, true) => Quadrant::Delegate,
            (false, false) => Quadrant::Eliminate,
        }
    }

    /// As a model is shown it.
    pub fn shown(&self) -> Value {
        let mut shown = json!(self);
        shown["quadrant"] = json!(self.quadrant());
        shown.as_object_mut().expect("it is a struct").retain(|_, value| !value.is_null());
        shown
    }
}

impl Totals {
    pub fn with(mut self, goal: &Goal) -> Self {
        match goal.outcome {
            Some(Outcome::Success) => self.successes += 1,
            Some(Outcome::Partial) => self.partials += 1,
            Some(Outcome::Failure) => self.failures += 1,
            None => self.cancelled += u64::from(goal.status == Status::Cancelled),
        }
        let time = |text: &str| text.parse::<jiff::Timestamp>().ok();
        if let Some((end, start)) = goal
            .finished_at
            .as_deref()
            .and_then(time)
            .zip(time(&goal.created_at))
            .filter(|_| goal.status == Status::Completed)
        {
            self.seconds += end.duration_since(start).as_secs_f64().max(0.0);
        }
        self
    }

    pub fn finished(self) -> u64 {
        self.successes + self.partials + self.failures
    }

    /// A partial outcome counts as half.
    pub fn success_rate(self) -> Option<f64> {
        (self.finished() > 0)
            .then(|| (self.successes as f64 + self.partials as f64 / 2.0) / self.finished() as f64)
    }
}

pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// How a value of one of these enums is written.
pub fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}

pub fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
