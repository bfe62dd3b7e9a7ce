//! A server: the tools that it has, and how it lists them and itself to each caller.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use skillbake_catalog::schema::Param;
use skillbake_catalog::{Catalog, ToolsMode, names, schema, tools as specs};

use crate::audit::Recorder;
use crate::call::tool::Tool;
use crate::call::view::{self, Caller};
use crate::mcp::tools;

pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

pub struct Server {
    pub catalog: &'static Catalog,
    pub recorder: Arc<Recorder>,
    tools: Vec<Box<dyn Tool>>,
    pub(super) mode: ToolsMode,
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

    /// The `tools` array of `tools/list`, as JSON.
    pub fn listing(&self, caller: &Caller) -> &str {
        let [local, remote] = &self.listings[caller.view.number()];
        let listing = if caller.remote.is_some() { remote } else { local };
        listing.get_or_init(|| self.render_listing(caller, self.mode(caller)))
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
        self.info.get_or_init(|| format!("\"{SERVER_INFO}\":{}", self.identity()))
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

    fn mode(&self, caller: &Caller) -> ToolsMode {
        self.mode.resolve(self.count(caller))
    }

    /// How many tools `per-skill` lists.
    fn count(&self, caller: &Caller) -> usize {
        self.offered(caller).count() + self.catalog.indexes(caller.view.scope().all_tools).len()
    }

    pub(super) fn offered(&self, caller: &Caller) -> impl Iterator<Item = &dyn Tool> {
        self.tools
            .iter()
            .map(Box::as_ref)
            .filter(|tool| !(caller.remote.is_some() && tool.is_local()))
    }
}
