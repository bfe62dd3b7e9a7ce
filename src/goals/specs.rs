//! The goal tools' names and arguments.

use skillbake_catalog::schema::{Kind, Param, Spec};

use super::agent::Answer;
use super::{decide, edit, review};

const GOAL_ID: Param = Param::required("goalId", Kind::Text, "The goal's id, such as goal-1");
const DESCRIPTION: Param =
    Param::required("description", Kind::Text, "What is to be achieved, in up to 1,000 characters");
const PRIORITY: Param = Param::optional(
    "priority",
    Kind::Choice(&["critical", "high", "medium", "low"]),
    "medium for a new goal",
);
const IMPORTANCE: Param =
    Param::optional("importance", Kind::Integer(1, 10), "7 or more is high; 5 for a new goal");
const URGENCY: Param =
    Param::optional("urgency", Kind::Integer(1, 10), "7 or more is high; 5 for a new goal");
const DEPENDENCIES: Param = Param::optional(
    "dependencies",
    Kind::List,
    "The ids of the goals that must be completed first",
);
const RISK: Param =
    Param::optional("riskLevel", Kind::Choice(&["low", "medium", "high"]), "low for a new goal");
const EFFORT: Param = Param::optional("estimatedEffort", Kind::Number, "In hours");
const NOTES: Param = Param::optional("notes", Kind::Text, "Up to 1,000 characters");
const STATUS: Param = Param::optional(
    "status",
    Kind::Choice(&["pending", "in_progress", "completed", "failed", "cancelled"]),
    "Where the goal stands",
);

const fn spec(
    name: &'static str,
    title: &'static str,
    description: &'static str,
    params: &'static [Param],
    read_only: bool,
) -> Spec<'static> {
    Spec { name, title, description, params, read_only }
}

pub const TOOLS: [(Spec<'_>, Answer); 8] = [
    (
        spec(
            "create_agent_goal",
            "Create a goal",
            "Add a goal to track. Returns it with its id and quadrant.",
            &[
                DESCRIPTION,
                PRIORITY,
                IMPORTANCE,
                URGENCY,
                DEPENDENCIES,
                RISK,
                EFFORT,
                NOTES,
                STATUS,
            ],
            false,
        ),
        edit::create,
    ),
    (
        spec(
            "update_agent_goal",
            "Update a goal",
            "Change the given fields of a goal, such as its status when you start on it.",
            &[
                GOAL_ID,
                Param { required: false, ..DESCRIPTION },
                PRIORITY,
                IMPORTANCE,
                URGENCY,
                DEPENDENCIES,
                RISK,
                EFFORT,
                NOTES,
                STATUS,
            ],
            false,
        ),
        edit::update,
    ),
    (
        spec(
            "complete_agent_goal",
            "Complete a goal",
            "Close a goal with its outcome, which also resolves the decisions made on it.",
            &[
                GOAL_ID,
                Param::optional(
                    "outcome",
                    Kind::Choice(&["success", "failure", "partial"]),
                    "success by default",
                ),
                Param::optional("actualEffort", Kind::Number, "In hours"),
                NOTES,
            ],
            false,
        ),
        edit::complete,
    ),
    (
        spec(
            "make_agent_decision",
            "Decide on a goal",
            "Decide whether to start a goal now. Returns the decision, its reasoning, a heuristic confidence and the risks.",
            &[
                GOAL_ID,
                Param::optional(
                    "framework",
                    Kind::Choice(&["rule_based", "programmatic", "hybrid"]),
                    "The agent's own by default",
                ),
            ],
            false,
        ),
        decide::make,
    ),
    (
        spec(
            "get_agent_recommendations",
            "What to do next",
            "The open goals in the order to take them, each with the reason and the skills that fit it.",
            &[Param::optional(
                "limit",
                Kind::Integer(1, 50),
                "The most goals to return; 5 by default",
            )],
            true,
        ),
        review::recommendations,
    ),
    (
        spec(
            "get_agent_state",
            "Goals and decisions",
            "The goals, decisions and context. Call it when you take up the role again.",
            &[Param { required: false, ..GOAL_ID }, STATUS],
            true,
        ),
        review::state,
    ),
    (
        spec(
            "get_agent_metrics",
            "Goal metrics",
            "The success rate, the mean time to complete a goal, and how often a decision to act proved right.",
            &[Param { description: "Only goals of this priority", ..PRIORITY }],
            true,
        ),
        review::metrics,
    ),
    (
        spec(
            "update_agent_context",
            "Remember a fact",
            "Keep a short fact under a key, or remove it. All of them together hold 5,000 characters.",
            &[
                Param::required("key", Kind::Text, "The fact's name"),
                Param::optional("value", Kind::Text, "Leave it out to remove the key"),
            ],
            false,
        ),
        edit::context,
    ),
];
