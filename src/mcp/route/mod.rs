//! The one handler behind every transport and the command line: each call is looked up,
//! guarded, rendered and recorded here.

pub mod resources;
mod slash;

pub mod prompts;

pub mod handler;
mod single;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use serde_json::{Map, Value, json};
use skillbake_catalog::schema::Param;
use skillbake_catalog::{Catalog, ToolsMode, names, schema, tools as specs};

use super::tools;
use crate::audit::{Event, Recorder};
use crate::call::guard::Guard;
use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::call::view;
use crate::call::view::Caller;
use crate::render::{self};

pub struct Server {
    pub catalog: &'static Catalog,
    pub recorder: Arc<Recorder>,
    tools: Vec<Box<dyn Tool>>,
    mode: ToolsMode,
    /// `tools/list` for the whole library and for each agent, locally and remotely.
    listings: Vec<[OnceLock<String>; 2]>,
    info: OnceLock<String>,
}

pub struct Options {
    pub mode: Option<ToolsMode>,
    pub recorder: Arc<Recorder>,
    /// The tools beside those that reach the skills.
    pub tools: Vec<Box<dyn Tool>>,
}

#[derive(Debug, thiserror::Error)]
#[error("the tool `{0}` has the name of a skill or of another tool; rename one")]
pub struct NameTaken(String);

/// A name that no tool has. The text gives the nearest.
pub struct Unknown(pub String);

#[derive(Clone, Copy)]
enum Target<'s> {
    Tool(&'s dyn Tool),
    Entry(usize),
    Single,
}

impl Server {
    pub fn new(catalog: &'static Catalog, options: Options) -> Result<Self, NameTaken> {
        let mut tools = tools::for_skills();
        for tool in options.tools {
            let name = tool.spec().name;
            if catalog.find(name).is_some()
                || tools.iter().any(|known| names::same(known.spec().name, name))
            {
                return Err(NameTaken(name.into()));
            }
            tools.push(tool);
        }
        Ok(Self {
            catalog,
            recorder: options.recorder,
            tools,
            mode: options.mode.unwrap_or(catalog.tools_mode()),
            listings: (0..=catalog.agents().len()).map(|_| Default::default()).collect(),
            info: OnceLock::new(),
        })
    }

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
            reply = self.recorder.record(&event, &reply).map_or_else(Reply::from, |()| reply);
        }
        if target.is_some() { Ok(reply) } else { Err(Unknown(reply.into_text(self.catalog))) }
    }

    /// The `tools` array of `tools/list`, as JSON.
    pub fn listing(&self, caller: &Caller) -> &str {
        self.listings[caller.view.number()][usize::from(caller.remote.is_some())]
            .get_or_init(|| self.render_listing(caller, self.mode(caller)))
    }

    /// What `tools/list` would hold in a mode.
    pub fn render_listing(&self, caller: &Caller, mode: ToolsMode) -> String {
        let (catalog, scope) = (self.catalog, caller.view.scope());
        let entries = match mode.resolve(self.count(caller)) {
            ToolsMode::Single => {
                let read_only = self.offered(caller).all(|tool| tool.spec().read_only);
                let mut tool: Value = serde_json::from_str(catalog.str(scope.single_tool))
                    .expect("the compiler wrote JSON");
                tool["annotations"]["readOnlyHint"] = read_only.into();
                return json!([tool]).to_string();
            }
            ToolsMode::Search => scope.few_tools,
            _ => scope.all_tools,
        };
        let mut listing = format!("[{}", catalog.str(scope.search_tool));
        for tool in self.offered(caller).filter(|tool| tool.spec().name != specs::SEARCH.name) {
            listing.extend([",", &tool.spec().to_json()]);
        }
        listing.extend(
            catalog
                .indexes(entries)
                .flat_map(|entry| [",", catalog.str(catalog.entries()[entry].tool)]),
        );
        listing + "]"
    }

    pub fn instructions(&self, caller: &Caller) -> &'static str {
        let [per_skill, search, single] = caller.view.scope().instructions;
        self.catalog.str(match self.mode(caller) {
            ToolsMode::Single => single,
            ToolsMode::Search => search,
            _ => per_skill,
        })
    }

    /// The server's name and version.
    pub fn identity(&self) -> Value {
        let root = self.catalog.root();
        json!({"name": self.catalog.str(root.name), "version": self.catalog.str(root.version)})
    }

    /// That identity as a member of `_meta`.
    pub fn info(&self) -> &str {
        self.info.get_or_init(|| format!("\"{}\":{}", handler::SERVER_INFO, self.identity()))
    }

    /// Whether anything it does needs the disk or the network.
    pub fn does_io(&self) -> bool {
        self.recorder.is_on_disk() || self.tools.iter().any(|tool| tool.does_io())
    }

    /// A caller's text, short and without secrets, so that it can be repeated.
    pub fn quotable(&self, text: &str) -> String {
        view::quotable(self.catalog, text)
    }

    /// The arguments of an entry's own tool.
    pub fn params(&self, entry: usize) -> &'static [Param] {
        match self.catalog.agent(entry) {
            Some(_) => schema::AGENT_PARAMS,
            // A skill without phases takes `phase` too, so as to say that it has none.
            None => schema::skill_params(true),
        }
    }

    fn run(&self, target: Target<'_>, call: &Call<'_>) -> Result<Reply, Refusal> {
        match target {
            Target::Entry(entry) => render::execution_prompt(call, entry, render::Invoker::Model),
            Target::Single => single::call(self, call),
            Target::Tool(tool) => {
                // What cannot be recorded must not be done.
                if !tool.spec().read_only {
                    self.recorder.check_writable()?;
                }
                tool.call(call)
            }
        }
    }

    fn mode(&self, caller: &Caller) -> ToolsMode {
        self.mode.resolve(self.count(caller))
    }

    /// How many tools `per-skill` lists.
    fn count(&self, caller: &Caller) -> usize {
        self.offered(caller).count() + self.catalog.indexes(caller.view.scope().all_tools).len()
    }

    fn offered(&self, caller: &Caller) -> impl Iterator<Item = &dyn Tool> {
        self.tools
            .iter()
            .map(Box::as_ref)
            .filter(|tool| !(caller.remote.is_some() && tool.is_local()))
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
