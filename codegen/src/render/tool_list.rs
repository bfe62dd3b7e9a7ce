//! Which entries `tools/list` gives as tools, and what it says of each.

use serde_json::json;
use skillbake_catalog::schema::Spec;
use skillbake_catalog::wording::{MAX_AGENTS, MAX_DESCRIPTION};
use skillbake_catalog::{ToolsMode, policy, schema, tools};
use skillbake_text::{one_line, shorten};

use crate::parse::Library;
use crate::parse::entry::Entry;

/// Every listed tool is paid for in every conversation. A model chooses by the description, which
/// is given whole. The category and the capabilities only fill a thin one out, to this length.
const PADDED_DESCRIPTION: usize = 260;

/// The entry of a skill or an agent in `tools/list`.
pub fn tool(skill: &Entry) -> String {
    let mut description = shorten(&one_line(&skill.description), MAX_DESCRIPTION).into_owned();
    let mut append = |lead: &str, items: &[String]| {
        let mut separator = lead;
        for item in items {
            if description.chars().count() + separator.len() + item.chars().count()
                > PADDED_DESCRIPTION
            {
                break;
            }
            description.extend([separator, item]);
            separator = "; ";
        }
    };
    if !skill.category().is_empty() {
        append("\nCategory: ", &[skill.category().into()]);
    }
    append("\nCapabilities: ", &skill.capabilities);
    let params = if skill.is_skill() {
        schema::skill_params(!skill.phases().is_empty())
    } else {
        schema::AGENT_PARAMS
    };
    let title = shorten(&skill.title, 80);
    let spec = Spec {
        name: &skill.name,
        title: &title,
        description: description.trim(),
        params,
        read_only: true,
    };
    let mut tool = spec.to_value();
    // `skill_load` explains these once. Beside each skill, a name and a type say enough.
    for param in schema::skill_params(false) {
        let schema = &mut tool["inputSchema"]["properties"][param.name];
        *schema = json!({"type": schema["type"]});
    }
    tool.to_string()
}

/// The mode that the config comes to, and the entries that it lists.
pub fn listed(library: &Library) -> (ToolsMode, Vec<&Entry>) {
    let (all, few) = tool_lists(library, &Vec::from_iter(0..library.entries.len()));
    let mode = library.setup.config.server.tools.resolve(all.len() + built_in(library).len());
    let listed = match mode {
        ToolsMode::Single => Vec::new(),
        ToolsMode::Search => few,
        _ => all,
    };
    (mode, listed.into_iter().map(|at| &library.entries[at]).collect())
}

/// That listing's entries, near enough to price it without working out the topics.
pub fn preview(library: &Library) -> (ToolsMode, Vec<String>) {
    let (mode, listed) = listed(library);
    let names = library.skill_names().take(MAX_DESCRIPTION).collect::<Vec<_>>().join(", ");
    let mut specs = if mode == ToolsMode::Single { vec![tools::SINGLE] } else { built_in(library) };
    let description = format!("{}\nSkills: {names}", specs[0].description);
    specs[0].description = &description;
    (mode, specs.iter().map(Spec::to_json).chain(listed.into_iter().map(tool)).collect())
}

fn built_in<'s>(library: &Library) -> Vec<Spec<'s>> {
    let mut specs = Vec::from(tools::FOR_SKILLS);
    if library.setup.config.compiled_policy.is_some() {
        specs.extend(policy::TOOLS);
    }
    specs
}

/// The entries that `per-skill` lists, and those that `search` does.
pub fn tool_lists(library: &Library, members: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let is_listed = |at: &usize| !library.entries[*at].user_only && !library.entries[*at].is_native;
    let all: Vec<_> = members.iter().copied().filter(is_listed).collect();
    let pinned = &library.setup.config.server.pinned;
    let pinned: Vec<_> =
        pinned.iter().filter_map(|name| library.index.named(name.get_ref())).collect();
    let is_agent = |at: &usize| !library.entries[*at].is_skill();
    let lists_agents = all.iter().filter(|at| is_agent(at)).count() <= MAX_AGENTS;
    let few = all
        .iter()
        .copied()
        .filter(|at| pinned.contains(at) || (lists_agents && is_agent(at)))
        .collect();
    (all, few)
}
