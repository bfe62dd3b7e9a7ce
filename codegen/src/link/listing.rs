//! What a client is told up front: which tools are listed, and the server's instructions.

use skillbake_tables::schema::Spec;
use skillbake_tables::tools;

use super::topics::Contents;
use crate::offer::{MAX_DESCRIPTION, tool_lists};
use crate::parse::Library;
use crate::parse::entry::Entry;
use skillbake_tables::text::counted;

const MAX_INSTRUCTIONS: usize = 2048;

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
        let contents = Contents::of(&skills);
        let filled = |lead: String, limit: usize| {
            let room = limit.saturating_sub(lead.chars().count() + 1);
            format!("{lead}\n{}", contents.within(room)).trim_end().to_owned()
        };
        let tool = |spec: Spec<'_>| {
            Spec { description: &filled(spec.description.into(), MAX_DESCRIPTION), ..spec }
                .to_json()
        };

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
