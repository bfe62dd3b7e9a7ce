//! An agent's goals: the eight tools of an agent that has a `decisionFramework`.

mod state;

mod store;

mod agent;

mod edit;

mod decide;

mod review;

mod specs;

use std::path::Path;
use std::sync::Arc;

use agent::{Agent, Answer};
use skillbake_catalog::schema::Spec;
use skillbake_text::invisible;
use state::State;
use store::Store;

use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::call::view::View;
use crate::policy::Judge;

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
        let settings = view.catalog.str(view.catalog.agent(entry)?.goals);
        Some((entry, serde_json::from_str(settings).ok()?))
    });
    let Some((entry, settings)) = asked else {
        return if dir.is_some() { Err(TracksNoGoals) } else { Ok(Vec::new()) };
    };
    let name = view.name(entry);
    let agent = Arc::new(Agent { name, settings, judge, store: Store::new(dir, name) });
    let mut tools: Vec<Box<dyn Tool>> = Vec::new();
    for (spec, answer) in specs::TOOLS {
        tools.push(Box::new(GoalTool { spec, answer, agent: agent.clone() }));
    }
    Ok(tools)
}

impl Tool for GoalTool {
    fn spec(&self) -> Spec<'_> {
        self.spec
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        for param in self.spec.params {
            let text = call.text(param.name).unwrap_or_default();
            if let Some(hidden) = invisible::hidden(text).first() {
                let message = format!(
                    "Refused: `{}` holds the invisible character U+{:04X}. Remove it, and call again.",
                    param.name, hidden.sign as u32
                );
                return Err(Refusal::by_rule("hidden-text", message));
            }
        }
        let may_write = !self.spec.read_only;
        let respond = |state: &mut State| (self.answer)(&self.agent, state, call);
        let answer = self.agent.store.with(may_write, respond)?;
        Ok(Reply::text(answer.to_string()))
    }

    fn does_io(&self) -> bool {
        self.agent.store.is_on_disk()
    }

    fn is_local(&self) -> bool {
        true
    }
}
