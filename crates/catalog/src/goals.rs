//! How an agent judges its goals.

use serde::{Deserialize, Serialize};

/// The settings of an agent that tracks goals.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Settings {
    /// How it decides.
    pub framework: Framework,
    /// How much a risk weighs.
    pub risk_tolerance: RiskTolerance,
    /// How many goals may be in progress at once.
    pub max_concurrent: usize,
    /// Whether past outcomes weigh on a decision.
    pub learning: bool,
    /// What it is good at.
    pub specializations: Vec<String>,
}

/// How an agent comes to a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Framework {
    /// By fixed rules.
    RuleBased,
    /// By a score.
    Programmatic,
    /// By whichever of the two is more confident.
    Hybrid,
}

/// How much a goal's risk counts against it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum RiskTolerance {
    Conservative,
    #[default]
    Moderate,
    Aggressive,
}

impl Framework {
    /// The framework with this name.
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

impl RiskTolerance {
    /// The tolerance with this name.
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}
