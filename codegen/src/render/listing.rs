//! What a client is told up front: which tools are listed, and the server's instructions.

use serde_json::json;
use skillbake_catalog::schema::Spec;
use skillbake_catalog::tools;
use skillbake_text::counted;

use super::tool_list::{MAX_DESCRIPTION, tool_lists};
use super::topics::Contents;
use crate::parse::Library;
use crate::parse::entry::Entry;

const MAX_INSTRUCTIONS: usize = 2048;
/// Codex shows its model little more than this, and no tool, so the first topics stand here too.
const OPENING: usize = 200;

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
    pub fn of(library: &Library, members: &[usize], role: Option<&Entry>) -> Self {
        let (all_tools, few_tools) = tool_lists(library, members);
        let skills: Vec<_> = all_tools
            .iter()
            .map(|at| &library.entries[*at])
            .filter(|skill| skill.is_skill())
            .collect();
        let is_own = |skill: &&Entry| library.setup.layers[skill.origin.layer].upstream.is_none();
        let (own_skills, added): (Vec<_>, Vec<_>) = skills.iter().copied().partition(is_own);
        let contents = Contents::of(&own_skills, &added);
        let room_after = |lead: &str, limit: usize| limit.saturating_sub(lead.chars().count() + 1);
        // The list stands in the tool's description, since Copilot CLI shows no instructions.
        let tool = |spec: Spec<'_>| {
            let list = contents.within(room_after(spec.description, MAX_DESCRIPTION));
            let description = format!("{}\n{list}", spec.description).trim_end().to_owned();
            let mut tool = Spec { description: &description, ..spec }.to_value();
            // Claude Code otherwise shows only a tool's name, until its model asks for more.
            tool["_meta"] = json!({"anthropic/alwaysLoad": true});
            tool.to_string()
        };
        let opening = |call: &str| {
            let start = format!("Call {call} before any task that this team's skills may cover. ");
            let about = contents.within(OPENING - start.len());
            format!("{}\n\n", (start + &about).trim_end())
        };
        let [direct, through_one] =
            ["skill_search", "skill_search (tool `mcp`, action call_tool)"].map(opening);

        let own = library.setup.config.server.instructions.as_ref();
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
        if library.setup.config.compiled_policy.is_some() {
            lead += "A policy applies: call read_governance before you change anything. ";
        }
        let when = "Before you start a task on any topic named here or in a tool's description, and whenever the user or a skill names a skill,";
        let files = "A skill's files are not on disk: skill_read reads them.";
        let [per_skill, search, single] = [
            format!(
                "Each is a tool. {when} call its tool, or skill_search if you are unsure which, and follow what it returns. {files}"
            ),
            format!(
                "{when} call skill_search with a few keywords, then skill_load on the best hit if it fits, and follow what it returns. {files}"
            ),
            format!(
                "{when} search with the tool `mcp` (action call_tool, name skill_search), call skill_load the same way on the best hit if it fits, and follow what it returns. {files}"
            ),
        ];
        // Names that are too many for the tool may still fit in the instructions.
        let instructions = |(opening, how, spec): (&String, String, Spec<'_>)| {
            let text = format!("{opening}{lead}{how}");
            let in_tool = contents.names_within(room_after(spec.description, MAX_DESCRIPTION));
            match contents.names_within(room_after(&text, MAX_INSTRUCTIONS)) {
                Some(names) if in_tool.is_none() => format!("{text}\n{names}"),
                _ => text,
            }
        };
        Self {
            search_tool: tool(tools::SEARCH),
            single_tool: tool(tools::SINGLE),
            instructions: [
                (&direct, per_skill, tools::SEARCH),
                (&direct, search, tools::SEARCH),
                (&through_one, single, tools::SINGLE),
            ]
            .map(instructions),
            all_tools,
            few_tools,
        }
    }
}
