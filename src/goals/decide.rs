//! The three decision frameworks, and the assessment of risk. docs/reference.md gives the weights.

use serde_json::{Value, json};
use skillbake_catalog::goals::{Framework, RiskTolerance};

use super::agent::Agent;
use super::edit;
use super::state::{
    Action, Decision, Goal, Priority, Quadrant, Risk, State, Status, now, rounded, word,
};
use crate::call::reply::Refusal;
use crate::call::tool::Call;

const MAX_DECISIONS: usize = 100;

/// An action, how sure the framework is of it, and why.
pub type Choice = (Action, f64, String);

pub fn make(agent: &Agent, state: &mut State, call: &Call<'_>) -> Result<Value, Refusal> {
    let goal = &state.goals[edit::named_open(state, call)?];
    let framework =
        call.text("framework").and_then(Framework::named).unwrap_or(agent.settings.framework);
    let (decision, confidence, reasoning) = choose(agent, state, goal, framework);
    let made = Decision {
        goal_id: goal.id.clone(),
        decision,
        reasoning,
        framework,
        confidence: rounded(confidence),
        time: now(),
        outcome: None,
    };
    let mut answer = json!(made);
    answer["riskAssessment"] = assess(agent, state, goal);
    state.decisions.push(made);
    state.decisions.drain(..state.decisions.len().saturating_sub(MAX_DECISIONS));
    Ok(answer)
}

pub fn choose(agent: &Agent, state: &State, goal: &Goal, framework: Framework) -> Choice {
    binding(agent, state, goal).unwrap_or_else(|| {
        let (rules, score) = (by_rules(agent, state, goal), by_score(agent, state, goal));
        match framework {
            Framework::RuleBased => rules,
            Framework::Programmatic => score,
            Framework::Hybrid if score.1 > rules.1 => {
                (score.0, score.1, format!("The score is the more confident. {}", score.2))
            }
            Framework::Hybrid => {
                (rules.0, rules.1, format!("The rules are the more confident. {}", rules.2))
            }
        }
    })
}

/// What holds whatever the framework.
fn binding(agent: &Agent, state: &State, goal: &Goal) -> Option<Choice> {
    let blockers: Vec<_> = state
        .blockers(goal)
        .iter()
        .map(|other| format!("{} ({})", other.id, word(other.status)))
        .collect();
    if !blockers.is_empty() {
        return Some((Action::Wait, 0.95, format!("It depends on {}.", blockers.join(", "))));
    }
    let needs_approval = goal.risk_level == Risk::High
        && agent.settings.risk_tolerance == RiskTolerance::Conservative;
    needs_approval.then(|| {
        (Action::RequestApproval, 0.9, "Its risk is high, and this agent is conservative.".into())
    })
}

fn by_rules(agent: &Agent, state: &State, goal: &Goal) -> Choice {
    if goal.priority == Priority::Critical && goal.urgency >= 7 {
        (Action::ExecuteImmediately, 0.9, "It is critical and urgent.".into())
    } else if is_full(agent, state, goal) {
        (
            Action::Queue,
            0.85,
            format!(
                "The load is full: at most {} may be in progress.",
                agent.settings.max_concurrent
            ),
        )
    } else {
        (Action::Proceed, 0.7, "Nothing stands in its way.".into())
    }
}

fn by_score(agent: &Agent, state: &State, goal: &Goal) -> Choice {
    let caution = match agent.settings.risk_tolerance {
        RiskTolerance::Conservative => 1.5,
        RiskTolerance::Moderate => 1.0,
        RiskTolerance::Aggressive => 0.5,
    };
    let totals = state.totals();
    let has_learnt = agent.settings.learning && totals.finished() >= 3;
    let learnt = if has_learnt { totals.success_rate() } else { None };
    let terms = [
        (
            "quadrant",
            match goal.quadrant() {
                Quadrant::DoFirst => 0.3,
                Quadrant::Schedule => 0.15,
                Quadrant::Delegate => 0.05,
                Quadrant::Eliminate => -0.1,
            },
        ),
        (
            "risk",
            match goal.risk_level {
                Risk::Low => 0.05,
                Risk::Medium => -0.1 * caution,
                Risk::High => -0.2 * caution,
            },
        ),
        (
            "effort",
            goal.estimated_effort.map_or(0.0, |hours| {
                if hours <= 2.0 {
                    0.05
                } else if hours > 16.0 {
                    -0.1
                } else {
                    0.0
                }
            }),
        ),
        ("past success", learnt.map_or(0.0, |rate| (rate - 0.5) * 0.2)),
    ];
    let score = rounded(0.5 + terms.iter().map(|(_, term)| term).sum::<f64>());
    let action = match score {
        0.8.. => Action::ExecuteImmediately,
        0.4.. if is_full(agent, state, goal) => Action::Queue,
        0.4.. => Action::Proceed,
        _ => Action::Defer,
    };
    let terms: Vec<_> = terms
        .iter()
        .filter(|(_, term)| *term != 0.0)
        .map(|(name, term)| format!("{name} {term:+.2}"))
        .collect();
    (
        action,
        (0.5 + (score - 0.4).abs()).min(0.95),
        format!("It scores {score:.2}: 0.50, {}.", terms.join(", ")),
    )
}

fn is_full(agent: &Agent, state: &State, goal: &Goal) -> bool {
    state
        .goals
        .iter()
        .filter(|other| other.status == Status::InProgress && other.id != goal.id)
        .count()
        >= agent.settings.max_concurrent
}

fn assess(agent: &Agent, state: &State, goal: &Goal) -> Value {
    let policy = goal
        .blocked_by_policy
        .as_ref()
        .map(|rule| format!("The policy's rule `{rule}` would block it"));
    let found = [
        (policy, "Read read_governance, and reach the goal another way"),
        (
            (goal.risk_level != Risk::Low)
                .then(|| format!("It is rated {} risk", word(goal.risk_level))),
            "Agree a way back before you start, and have the result reviewed",
        ),
        (
            (!state.blockers(goal).is_empty()).then(|| "A dependency is not completed".into()),
            "Finish it first, or remove the dependency",
        ),
        (
            goal.estimated_effort
                .filter(|hours| *hours > 16.0)
                .map(|hours| format!("It is estimated at {hours} hours")),
            "Split it into goals of a day or less",
        ),
        (
            is_full(agent, state, goal).then(|| "The load is full".into()),
            "Finish a goal that is in progress first",
        ),
    ];
    let (factors, mitigations): (Vec<String>, Vec<_>) =
        found.into_iter().filter_map(|(factor, mitigation)| Some((factor?, mitigation))).unzip();
    let level = if goal.risk_level == Risk::Low && factors.len() >= 2 {
        Risk::Medium
    } else {
        goal.risk_level
    };
    json!({"level": level, "factors": factors, "mitigations": mitigations})
}
