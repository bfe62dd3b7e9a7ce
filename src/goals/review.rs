//! The tools that only look: recommendations, the state and the metrics.

use serde_json::{Value, json};
use skillbake_catalog::paging;
use skillbake_text::shorten;

use super::agent::Agent;
use super::state::{Action, Goal, Outcome, Priority, State, Status, Totals, rounded, word};
use super::{decide, edit};
use crate::call::reply::Refusal;
use crate::call::tool::Call;
use crate::mcp::tools::rank;

pub fn recommendations(
    agent: &Agent,
    state: &mut State,
    call: &Call<'_>,
) -> Result<Value, Refusal> {
    let (view, state) = (call.caller.view, &*state);
    let waiting_on = |goal: &Goal| {
        state
            .goals
            .iter()
            .filter(|other| other.is_open() && other.dependencies.contains(&goal.id))
            .count()
    };
    let mut open: Vec<_> = state.goals.iter().filter(|goal| goal.is_open()).collect();
    open.sort_by_key(|goal| {
        (
            !state.blockers(goal).is_empty(),
            goal.priority != Priority::Critical,
            goal.quadrant(),
            goal.priority,
            goal.status != Status::InProgress,
            std::cmp::Reverse(waiting_on(goal)),
        )
    });
    let recommend = |goal: &&Goal| {
        let (action, _, why) = decide::choose(agent, state, goal, agent.settings.framework);
        let holds_up = if waiting_on(goal) > 0 {
            format!(" Goals that wait for it: {}.", waiting_on(goal))
        } else {
            String::new()
        };
        let ranking = rank(view, &goal.description);
        let skills = ranking.best(3, |skill| view.has_for_model(skill) && ranking.is_close(skill));
        json!({
            "goalId": goal.id,
            "description": shorten(&goal.description, 200),
            "quadrant": goal.quadrant(),
            "action": action,
            "reason": format!("Its priority is {}. {why}{holds_up}", word(goal.priority)),
            "skills": Value::from_iter(skills.into_iter().map(|skill| view.name(skill))),
        })
    };
    Ok(
        json!({"open": open.len(), "recommendations": Value::from_iter(open.iter().take(call.integer("limit").unwrap_or(5)).map(recommend))}),
    )
}

pub fn state(agent: &Agent, state: &mut State, call: &Call<'_>) -> Result<Value, Refusal> {
    let (id, status) = (call.text("goalId"), edit::choice::<Status>(call, "status"));
    id.map(|id| state.position(id)).transpose()?;
    let goals: Vec<_> = state
        .goals
        .iter()
        .filter(|goal| {
            id.is_none_or(|id| goal.id == id) && status.is_none_or(|status| goal.status == status)
        })
        .collect();
    let decisions: Vec<_> = state
        .decisions
        .iter()
        .filter(|decision| {
            (id, status) == (None, None) || goals.iter().any(|goal| goal.id == decision.goal_id)
        })
        .collect();
    let settings = &agent.settings;
    let mut answer = json!({
        "agent": agent.name,
        "decisionFramework": settings.framework,
        "riskTolerance": settings.risk_tolerance,
        "specializations": settings.specializations,
        "goals": Value::from_iter(goals.iter().map(|goal| goal.shown())),
        "decisions": decisions,
        "context": state.context,
    });
    if !paging::fits(&answer.to_string()) {
        let brief = |goal: &&Goal| json!({"id": goal.id, "status": goal.status, "description": shorten(&goal.description, if goal.is_open() { 100 } else { 20 })});
        answer["goals"] = goals.iter().map(brief).collect();
        answer["decisions"] = json!(decisions[decisions.len().saturating_sub(10)..]);
        answer["note"] = "To fit, the goals are brief and only the last ten decisions are shown. Give `goalId` for all of one goal.".into();
    }
    Ok(answer)
}

pub fn metrics(_: &Agent, state: &mut State, call: &Call<'_>) -> Result<Value, Refusal> {
    let priority = edit::choice::<Priority>(call, "priority");
    let goals: Vec<_> = state
        .goals
        .iter()
        .filter(|goal| priority.is_none_or(|priority| goal.priority == priority))
        .collect();
    let totals = if priority.is_none() {
        state.totals()
    } else {
        goals.iter().copied().fold(Totals::default(), Totals::with)
    };
    let completed = totals.successes + totals.partials;
    // A decision to hold back is never put to the test.
    let to_act = state
        .decisions
        .iter()
        .filter(|made| matches!(made.decision, Action::Proceed | Action::ExecuteImmediately));
    let resolved: Vec<_> = to_act
        .filter(|made| priority.is_none() || goals.iter().any(|goal| goal.id == made.goal_id))
        .filter_map(|made| made.outcome)
        .collect();
    let right = resolved.iter().filter(|outcome| **outcome != Outcome::Failure).count();
    Ok(json!({
        "open": goals.iter().filter(|goal| goal.is_open()).count(),
        "completed": completed,
        "failed": totals.failures,
        "cancelled": totals.cancelled,
        "successRate": totals.success_rate().map(rounded),
        "meanSecondsToComplete": (completed > 0).then(|| rounded(totals.seconds / completed as f64)),
        "resolvedDecisions": resolved.len(),
        "decisionAccuracy": (!resolved.is_empty()).then(|| rounded(right as f64 / resolved.len() as f64)),
    }))
}
