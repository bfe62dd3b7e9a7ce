//! Takes a call of a tool on its way: looked up, guarded, rendered and recorded.

use std::time::Instant;

use serde_json::{Map, Value};
use skillbake_catalog::schema::Param;
use skillbake_catalog::{ToolsMode, names, tools as specs};

use super::server::Server;
use super::single;
use crate::audit::Event;
use crate::call::guard::Guard;
use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::call::view::Caller;
use crate::mcp::tools;
use crate::render;

/// A name that no tool has. The text gives the nearest.
pub struct Unknown(pub String);

#[derive(Clone, Copy)]
enum Target<'s> {
    Tool(&'s dyn Tool),
    Entry(usize),
    Single,
}

impl Server {
    pub fn call(
        &self,
        caller: &Caller,
        name: &str,
        mut arguments: Map<String, Value>,
    ) -> Result<Reply, Unknown> {
        let started = Instant::now();
        let target = self.find(caller, name);
        let (tool, params, judged): (&str, &[Param], &[&str]) = match target {
            Some(Target::Tool(tool)) => (tool.spec().name, tool.spec().params, tool.judges()),
            Some(Target::Entry(entry)) => (caller.view.name(entry), self.params(entry), &[]),
            Some(Target::Single) => (specs::SINGLE.name, specs::SINGLE.params, single::JUDGED),
            None => (&self.quotable(name), &[], &[]),
        };
        if tool == specs::SEARCH.name {
            tools::cut_query(&mut arguments);
        }
        let admitted = Guard::of(self.catalog).admit(params, judged, &mut arguments);
        let call = Call { caller, arguments: &arguments };
        let reply = match target {
            Some(target) => {
                admitted.and_then(|redacted| Ok(self.run(target, &call)?.noting(redacted)))
            }
            None => Err(Refusal::by_rule("unknown-tool", self.unknown(caller, tool))),
        };
        let mut reply = reply.unwrap_or_else(Reply::from);
        if let (Some(Target::Entry(entry)), None) = (target, reply.entry) {
            reply.entry = Some(entry);
        }
        if !reply.is_recorded {
            arguments.retain(|key, _| !judged.contains(&key.as_str()));
            let event = Event { caller, tool, arguments: &arguments, started };
            if let Err(refusal) = self.recorder.record(&event, &reply) {
                reply = refusal.into();
            }
        }
        if target.is_some() { Ok(reply) } else { Err(Unknown(reply.into_text(self.catalog))) }
    }

    fn run(&self, target: Target<'_>, call: &Call<'_>) -> Result<Reply, Refusal> {
        match target {
            Target::Entry(entry) => render::execution_prompt(call, entry, render::Invoker::Model),
            Target::Single => single::call(self, call, |name, arguments| {
                self.call(call.caller, name, arguments).map_err(|unknown| Refusal::new(unknown.0))
            }),
            Target::Tool(tool) => {
                // What cannot be recorded must not be done.
                if !tool.spec().read_only {
                    self.recorder.check_writable()?;
                }
                tool.call(call)
            }
        }
    }

    fn find(&self, caller: &Caller, name: &str) -> Option<Target<'_>> {
        if let Some(entry) = caller.view.find_for_model(name) {
            return Some(Target::Entry(entry));
        }
        if self.mode == ToolsMode::Single && name == specs::SINGLE.name {
            return Some(Target::Single);
        }
        self.offered(caller).find(|tool| names::same(tool.spec().name, name)).map(Target::Tool)
    }

    fn unknown(&self, caller: &Caller, name: &str) -> String {
        if names::BUILT_IN.contains(&name) {
            return format!(
                "`{name}` is not offered here: the policy's tools need a policy, the goal tools `--agent` on stdio, and `mcp` `--tools single`"
            );
        }
        let tools = self.offered(caller).map(|tool| tool.spec().name);
        caller.view.unknown("tool", name, tools)
    }
}
