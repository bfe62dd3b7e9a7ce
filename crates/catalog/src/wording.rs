//! What a client is told up front of the skills that it is offered. The compiler words this for the
//! library, each agent and each team, and a server for a caller who is in several teams.

use serde_json::json;
use skillbake_text::counted;

use crate::schema::Spec;
use crate::tools;

/// The most characters in a tool's description.
pub const MAX_DESCRIPTION: usize = 1024;
/// More agents than this would crowd the listing as skills do, and are loaded as skills are.
pub const MAX_AGENTS: usize = 20;
const MAX_INSTRUCTIONS: usize = 2048;
/// Codex shows its model little more than this, and no tool, so the first topics stand here too.
const OPENING: usize = 200;

/// What is offered.
pub struct Offer<'o> {
    /// The names of the skills that a model may load, the library's own first.
    pub skills: &'o [&'o str],
    /// Their topics, the most telling first.
    pub topics: &'o [&'o str],
    /// The config's `instructions`, or nothing.
    pub own_instructions: &'o str,
    /// Whether the client has more of the library's skills as its own.
    pub has_native: bool,
    /// The agent whose skills they are.
    pub role: Option<&'o str>,
    /// Whether the library has a policy.
    pub has_policy: bool,
}

/// The texts for every mode.
pub struct Wording {
    /// The entry of `skill_search` in `tools/list`, as JSON.
    pub search_tool: String,
    /// The entry of `mcp` in `tools/list`, as JSON.
    pub single_tool: String,
    /// The server's instructions under `per-skill`, `search` and `single`.
    pub instructions: [String; 3],
}

/// Says what is offered in a bounded space: by its names, or else by its topics.
struct Contents<'o> {
    names: String,
    topics: &'o [&'o str],
}

impl Wording {
    /// Words an offer.
    pub fn of(offer: &Offer<'_>) -> Self {
        let names = format!("Skills: {}.", offer.skills.join(", "));
        let contents = Contents { names, topics: offer.topics };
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

        let mut lead = match offer.own_instructions.trim() {
            "" => String::new(),
            own => format!("{own}\n\n"),
        };
        if let Some(role) = offer.role {
            lead += &format!(
                "Your role is `{role}`: call the tool of that name before anything else. "
            );
        }
        lead += &format!(
            "This server holds {}: this team's own procedures, which outrank your habits. ",
            counted(offer.skills.len(), "skill")
        );
        if offer.has_native {
            lead += "The team's other skills are in your own list of skills. ";
        }
        if offer.has_policy {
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
        }
    }
}

impl Contents<'_> {
    /// Every name, if they fit in `room` characters.
    fn names_within(&self, room: usize) -> Option<&str> {
        (self.names.len() <= room).then_some(&self.names)
    }

    /// At most `room` characters.
    fn within(&self, room: usize) -> String {
        const END: &str = " and more.";
        if let Some(names) = self.names_within(room) {
            return names.into();
        }
        let (mut line, mut separator) = (String::new(), "Topics: ");
        for topic in self.topics {
            if line.chars().count() + separator.len() + topic.chars().count() + END.len() > room {
                break;
            }
            line.extend([separator, *topic]);
            separator = ", ";
        }
        if line.is_empty() { line } else { line + END }
    }
}
