//! A server: the tools that it has, and how it lists them and itself to each caller.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use skillbake_catalog::schema::Param;
use skillbake_catalog::{Catalog, ToolsMode, names, schema, tools as specs};

use super::offer;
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
    /// `tools/list` for the whole library, each agent and each team, locally and remotely.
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
            listings: (0..=catalog.agents().len() + catalog.teams().len())
                .map(|_| Default::default())
                .collect(),
            info: OnceLock::new(),
        })
    }

    /// The `tools` array of `tools/list`, as JSON.
    pub fn listing(&self, caller: &Caller) -> Cow<'_, str> {
        let render = || self.render_listing(caller, self.mode(caller));
        let Some((number, _)) = caller.view.compiled() else { return render().into() };
        let [local, remote] = &self.listings[number];
        let listing = if caller.remote.is_some() { remote } else { local };
        listing.get_or_init(render).as_str().into()
    }

    /// What `tools/list` would hold in a mode.
    pub fn render_listing(&self, caller: &Caller, mode: ToolsMode) -> String {
        let (view, mode) = (caller.view, mode.resolve(self.count(caller)));
        let first_tool = offer::first_tool(view, mode);
        let entries = match mode {
            ToolsMode::Single => {
                let read_only = self.offered(caller).all(|tool| tool.spec().read_only);
                let mut tool: Value =
                    serde_json::from_str(&first_tool).expect("it was written as JSON");
                tool["annotations"]["readOnlyHint"] = read_only.into();
                return json!([tool]).to_string();
            }
            ToolsMode::Search => offer::few_tools(view),
            _ => view.all_tools().collect(),
        };
        let mut listing = format!("[{first_tool}");
        for tool in self.offered(caller).filter(|tool| tool.spec().name != specs::SEARCH.name) {
            listing.extend([",", &tool.spec().to_json()]);
        }
        for entry in entries {
            listing.extend([",", self.catalog.str(view.entry(entry).tool)]);
        }
        listing + "]"
    }

    pub fn instructions(&self, caller: &Caller) -> Cow<'static, str> {
        offer::instructions(caller.view, self.mode(caller))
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
        let entries = match caller.view.compiled() {
            Some((_, scope)) => self.catalog.indexes(scope.all_tools).len(),
            None => caller.view.all_tools().count(),
        };
        self.offered(caller).count() + entries
    }

    pub(super) fn offered(&self, caller: &Caller) -> impl Iterator<Item = &dyn Tool> {
        self.tools
            .iter()
            .map(Box::as_ref)
            .filter(|tool| !(caller.remote.is_some() && tool.is_local()))
    }
}
