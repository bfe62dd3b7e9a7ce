//! What a client is told up front: which tools are listed, and the server's instructions.

use skillbake_tables::catalog::ToolsMode;
use skillbake_tables::schema::{self, Spec};
use skillbake_tables::text::{one_line, shorten};
use skillbake_tables::{policy, tools};

use super::topics::Contents;
use crate::parse::Library;
use crate::parse::skill::Skill;
use crate::report::text::counted;

const MAX_INSTRUCTIONS: usize = 2048;
const MAX_DESCRIPTION: usize = 1024;

/// The listing of a set of entries, for every mode.
pub struct Listing {
    pub all_tools: Vec<usize>,
    pub few_tools: Vec<usize>,
    pub search_tool: String,
    pub single_tool: String,
    pub instructions: [String; 3],
}

impl Listing {
    /// `role` is the agent whose scope the members are.
    pub fn of(library: &Library, members: &[usize], role: Option<&Skill>) -> Self {
        let (all_tools, few_tools) = tool_lists(library, members);
        let skills: Vec<_> = all_tools
            .iter()
            .map(|at| &library.skills[*at])
            .filter(|skill| skill.agent.is_none())
            .collect();
        let contents = Contents::of(&skills);
        let filled = |lead: String, limit: usize| {
            let room = limit.saturating_sub(lead.chars().count() + 1);
            format!("{lead}\n{}", contents.within(room)).trim_end().to_owned()
        };
        let tool = |spec: Spec<'_>| {
            Spec { description: &filled(spec.description.into(), MAX_DESCRIPTION), ..spec }
                .to_json()
        };

        let own = library.sources.config.server.instructions.as_ref();
        let mut lead = own.map_or(String::new(), |text| format!("{}\n\n", text.get_ref().trim()));
        if let Some(role) = role {
            lead += &format!(
                "Your role is `{}`: call the tool of that name before anything else. ",
                role.name
            );
        }
        lead += &format!(
            "This server holds {}: this team's own procedures, which outrank your habits. ",
            counted(skills.len(), "skill")
        );
        if library.sources.config.compiled_policy.is_some() {
            lead += "A policy applies: call read_governance before you change anything. ";
        }
        let when = "Before you start a task on any topic below, and whenever the user or a skill names a skill,";
        let files = "A skill's files are not on disk: skill_read reads them.";
        let how = [
            format!(
                "Each is a tool. {when} call its tool, or skill_search if you are unsure which, and follow what it returns. {files}"
            ),
            format!(
                "{when} call skill_search with a few keywords, then skill_load on the best hit, and follow what it returns. {files}"
            ),
            format!(
                "{when} search with the tool `mcp` (action call_tool, name skill_search), call skill_load the same way on the best hit, and follow what it returns. {files}"
            ),
        ];
        Self {
            search_tool: tool(tools::SEARCH),
            single_tool: tool(tools::SINGLE),
            instructions: how.map(|how| filled(format!("{lead}{how}"), MAX_INSTRUCTIONS)),
            all_tools,
            few_tools,
        }
    }
}

/// The entry of a skill or an agent in `tools/list`.
pub fn tool(skill: &Skill) -> String {
    let mut description = shorten(&one_line(&skill.description), MAX_DESCRIPTION).into_owned();
    let mut append = |lead: &str, items: &[String]| {
        let mut separator = lead;
        for item in items {
            if description.chars().count() + separator.len() + item.chars().count()
                > MAX_DESCRIPTION
            {
                break;
            }
            description.extend([separator, item]);
            separator = "; ";
        }
    };
    append(
        "\nCategory: ",
        &Vec::from_iter((!skill.category.is_empty()).then(|| skill.category.clone())),
    );
    append("\nCapabilities: ", &skill.capabilities);
    let params = match skill.agent {
        Some(_) => schema::AGENT_PARAMS,
        None => schema::skill_params(!skill.phases.is_empty()),
    };
    Spec {
        name: &skill.name,
        title: &shorten(&skill.title, 80),
        description: description.trim(),
        params,
        read_only: true,
    }
    .to_json()
}

/// The mode that the config comes to, and the entries that it lists.
pub fn listed(library: &Library) -> (ToolsMode, Vec<&Skill>) {
    let (all, few) = tool_lists(library, &Vec::from_iter(0..library.skills.len()));
    let mode = library.sources.config.server.tools.resolve(all.len() + built_in(library).len());
    let listed = match mode {
        ToolsMode::Single => Vec::new(),
        ToolsMode::Search => few,
        _ => all,
    };
    (mode, listed.into_iter().map(|at| &library.skills[at]).collect())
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
    let of_policy = library.sources.config.compiled_policy.iter().flat_map(|_| policy::TOOLS);
    tools::FOR_SKILLS.into_iter().chain(of_policy).collect()
}

/// The entries that `per-skill` lists, and those that `search` does.
fn tool_lists(library: &Library, members: &[usize]) -> (Vec<usize>, Vec<usize>) {
    /// More agents than this would crowd the listing as skills do, and are loaded as skills are.
    const MAX_AGENTS: usize = 20;

    let all: Vec<_> = members.iter().copied().filter(|at| !library.skills[*at].user_only).collect();
    let pinned = &library.sources.config.server.pinned;
    let pinned: Vec<_> =
        pinned.iter().filter_map(|name| library.index.named(name.get_ref())).collect();
    let is_agent = |at: &usize| library.skills[*at].agent.is_some();
    let lists_agents = all.iter().filter(|at| is_agent(at)).count() <= MAX_AGENTS;
    let few = all
        .iter()
        .copied()
        .filter(|at| pinned.contains(at) || (lists_agents && is_agent(at)))
        .collect();
    (all, few)
}
