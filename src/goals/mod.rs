//! An agent's goals: the eight tools of an agent that has a `decisionFramework`.

mod state;

mod edit;
mod store;

mod decide;

mod review;

mod specs;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use skillbake_catalog::goals::Settings;
use skillbake_catalog::schema::Spec;
use skillbake_text::invisible;
use state::State;
use store::Store;

use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::call::view::View;
use crate::policy::Judge;

/// What a tool has to go by, beside the call and the state.
struct Agent {
    name: &'static str,
    settings: Settings,
    judge: Option<Arc<Judge>>,
    store: Store,
}

type Answer = fn(&Agent, &mut State, &Call<'_>) -> Result<Value, Refusal>;

struct GoalTool {
    spec: Spec<'static>,
    answer: Answer,
    agent: Arc<Agent>,
}

#[derive(Debug, thiserror::Error)]
#[error("--state keeps an agent's goals; pass --agent with one that has a `decisionFramework`")]
pub struct TracksNoGoals;

/// The goal tools, if the view is that of an agent that asks for them.
pub fn tools(
    view: View,
    dir: Option<&Path>,
    judge: Option<Arc<Judge>>,
) -> Result<Vec<Box<dyn Tool>>, TracksNoGoals> {
    let asked = view.agent.and_then(|entry| {
        Some((
            entry,
            serde_json::from_str(view.catalog.str(view.catalog.agent(entry)?.goals)).ok()?,
        ))
    });
    let Some((entry, settings)) = asked else {
        return if dir.is_some() { Err(TracksNoGoals) } else { Ok(Vec::new()) };
    };
    let name = view.name(entry);
    let agent = Arc::new(Agent { name, settings, judge, store: Store::new(dir, name) });
    Ok(specs::TOOLS
        .into_iter()
        .map(|(spec, answer)| {
            Box::new(GoalTool { spec, answer, agent: agent.clone() }) as Box<dyn Tool>
        })
        .collect())
}

impl Tool for GoalTool {
    fn spec(&self) -> Spec<'_> {
        self.spec
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        for param in self.spec.params {
            if let Some(hidden) =
                invisible::hidden(call.text(param.name).unwrap_or_default()).first()
            {
                let message = format!(
                    "Refused: `{}` holds the invisible character U+{:04X}. Remove it, and call again.",
                    param.name, hidden.sign as u32
                );
                return Err(Refusal::by_rule("hidden-text", message));
            }
        }
        let answer = self
            .agent
            .store
            .with(!self.spec.read_only, |state| (self.answer)(&self.agent, state, call))?;
        Ok(Reply::text(answer.to_string()))
    }

    fn does_io(&self) -> bool {
        self.agent.store.is_on_disk()
    }

    fn is_local(&self) -> bool {
        true
    }
}
