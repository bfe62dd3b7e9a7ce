//! The tools that change goals and the context.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use super::agent::Agent;
use super::state::{Goal, Outcome, Risk, State, Status, now, word};
use crate::call::reply::Refusal;
use crate::call::tool::Call;

const MAX_OPEN: usize = 50;
const MAX_TEXT: usize = 1000;
const MAX_CONTEXT: usize = 5000;

pub fn create(agent: &Agent, state: &mut State, call: &Call<'_>) -> Result<Value, Refusal> {
    state.created += 1;
    state.goals.push(Goal {
        id: format!("goal-{}", state.created),
        importance: 5,
        urgency: 5,
        created_at: now(),
        ..Goal::default()
    });
    apply(agent, state, state.goals.len() - 1, call)
}

pub fn update(agent: &Agent, state: &mut State, call: &Call<'_>) -> Result<Value, Refusal> {
    apply(agent, state, named(state, call)?, call)
}

pub fn complete(_: &Agent, state: &mut State, call: &Call<'_>) -> Result<Value, Refusal> {
    let at = named_open(state, call)?;
    let outcome = choice(call, "outcome").unwrap_or(Outcome::Success);
    let goal = &mut state.goals[at];
    goal.actual_effort = call.get("actualEffort").and_then(Value::as_f64);
    goal.notes = text(call, "notes", MAX_TEXT)?.or(goal.notes.take());
    set_status(
        state,
        at,
        if outcome == Outcome::Failure { Status::Failed } else { Status::Completed },
        Some(outcome),
    );
    let id = &state.goals[at].id;
    let freed = state.goals.iter().filter(|other| {
        other.is_open() && other.dependencies.contains(id) && state.blockers(other).is_empty()
    });
    Ok(
        json!({"goal": state.goals[at].shown(), "unblocked": Value::from_iter(freed.map(|goal| goal.id.as_str()))}),
    )
}

pub fn context(_: &Agent, state: &mut State, call: &Call<'_>) -> Result<Value, Refusal> {
    let key = text(call, "key", 100)?.unwrap_or_default();
    match text(call, "value", MAX_CONTEXT)? {
        Some(value) => state.context.insert(key, value),
        None => state.context.remove(&key),
    };
    let size: usize =
        state.context.iter().map(|(key, value)| key.chars().count() + value.chars().count()).sum();
    if size > MAX_CONTEXT {
        return Err(Refusal::new(format!(
            "Refused: the context would have {size} characters, past 5,000. Shorten `value`, or remove a key."
        )));
    }
    Ok(json!({"context": state.context}))
}

/// The goal that `goalId` names, which must not be finished.
pub fn named_open(state: &State, call: &Call<'_>) -> Result<usize, Refusal> {
    let at = named(state, call)?;
    let Goal { id, status, .. } = &state.goals[at];
    let finished = || {
        Refusal::new(format!(
            "Refused: `{id}` is {} already. To take it up again, set its `status` with update_agent_goal.",
            word(status)
        ))
    };
    state.goals[at].is_open().then_some(at).ok_or_else(finished)
}

/// An argument that is one of an enum's words.
pub fn choice<T: DeserializeOwned>(call: &Call<'_>, name: &str) -> Option<T> {
    serde_json::from_value(call.get(name)?.clone()).ok()
}

fn named(state: &State, call: &Call<'_>) -> Result<usize, Refusal> {
    state.position(call.text("goalId").unwrap_or_default())
}

fn apply(agent: &Agent, state: &mut State, at: usize, call: &Call<'_>) -> Result<Value, Refusal> {
    if let Some(mut ids) = call.list("dependencies") {
        ids.sort_unstable();
        ids.dedup();
        ids.iter().try_for_each(|id| check_dependency(state, at, id))?;
        state.goals[at].dependencies = ids.into_iter().map(str::to_owned).collect();
    }
    let goal = &mut state.goals[at];
    goal.description = text(call, "description", MAX_TEXT)?.unwrap_or(goal.description.clone());
    goal.notes = text(call, "notes", MAX_TEXT)?.or(goal.notes.take());
    goal.priority = choice(call, "priority").unwrap_or(goal.priority);
    goal.importance = call.integer("importance").map_or(goal.importance, |score| score as u8);
    goal.urgency = call.integer("urgency").map_or(goal.urgency, |score| score as u8);
    goal.estimated_effort =
        call.get("estimatedEffort").and_then(Value::as_f64).or(goal.estimated_effort);
    let words = format!("{} {}", goal.description, goal.notes.as_deref().unwrap_or_default());
    goal.blocked_by_policy =
        agent.judge.as_ref().and_then(|judge| judge.blocks_mention(&words)).map(str::to_owned);
    goal.risk_level = if goal.blocked_by_policy.is_some() {
        Risk::High
    } else {
        choice(call, "riskLevel").unwrap_or(goal.risk_level)
    };
    if let Some(status) = choice(call, "status").filter(|status| *status != goal.status) {
        let outcome = [(Status::Completed, Outcome::Success), (Status::Failed, Outcome::Failure)]
            .into_iter()
            .find(|(end, _)| *end == status);
        set_status(state, at, status, outcome.map(|(_, outcome)| outcome));
    }
    if state.goals.iter().filter(|goal| goal.is_open()).count() > MAX_OPEN {
        return Err(Refusal::new(
            "Refused: there are 50 open goals already. Complete or cancel one first.",
        ));
    }
    Ok(json!({"goal": state.goals[at].shown()}))
}

fn set_status(state: &mut State, at: usize, status: Status, outcome: Option<Outcome>) {
    let goal = &mut state.goals[at];
    (goal.status, goal.outcome) = (status, outcome);
    goal.finished_at = (!goal.is_open()).then(now);
    // A goal that is taken up again has no outcome, and so neither have its decisions.
    let about_it = state.decisions.iter_mut().filter(|decision| decision.goal_id == goal.id);
    about_it.for_each(|decision| decision.outcome = outcome);
}

fn check_dependency(state: &State, at: usize, id: &str) -> Result<(), Refusal> {
    let mut seen = vec![false; state.goals.len()];
    let mut paths = vec![vec![at, state.position(id)?]];
    while let Some(path) = paths.pop() {
        let last = path[path.len() - 1];
        if last == at {
            let ids: Vec<_> = path.iter().map(|at| state.goals[*at].id.as_str()).collect();
            return Err(Refusal::new(format!(
                "Invalid `dependencies`: they would make the cycle {}. Leave `{id}` out.",
                ids.join(" → ")
            )));
        }
        let next = state.goals[last].dependencies.iter().filter_map(|id| state.position(id).ok());
        paths.extend(
            next.filter(|next| !std::mem::replace(&mut seen[*next], true))
                .map(|next| [&path[..], &[next]].concat()),
        );
    }
    Ok(())
}

fn text(call: &Call<'_>, name: &str, most: usize) -> Result<Option<String>, Refusal> {
    let text: Option<String> = call.text(name).map(|text| text.trim().nfc().collect());
    match text.as_ref().map(|text| text.chars().count()) {
        Some(length) if length > most => Err(Refusal::new(format!(
            "Invalid `{name}`: it has {length} characters, past {most}. Shorten it."
        ))),
        _ => Ok(text),
    }
}
