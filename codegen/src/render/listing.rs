//! What a client is told up front: which tools are listed, and the server's instructions.

use skillbake_catalog::wording::{Offer, Wording};

use super::tool_list::tool_lists;
use super::topics;
use crate::parse::Library;
use crate::parse::entry::Entry;

/// The listing of a set of entries, for every mode.
pub struct Listing {
    pub all_tools: Vec<usize>,
    pub few_tools: Vec<usize>,
    pub topics: Vec<String>,
    pub wording: Wording,
}

impl Listing {
    /// `role` is the agent whose scope the members are.
    pub fn of(library: &Library, members: &[usize], role: Option<&Entry>) -> Self {
        let config = &library.setup.config;
        let (all_tools, few_tools) = tool_lists(library, members);
        let skills = all_tools.iter().map(|at| &library.entries[*at]).filter(|it| it.is_skill());
        let is_own = |skill: &&Entry| library.setup.layers[skill.origin.layer].upstream.is_none();
        let (own, added): (Vec<_>, Vec<_>) = skills.partition(is_own);
        let topics = topics::of(&own, &added);
        let wording = Wording::of(&Offer {
            skills: &Vec::from_iter(own.iter().chain(&added).map(|skill| skill.name.as_str())),
            topics: &Vec::from_iter(topics.iter().map(String::as_str)),
            own_instructions: config.server.instructions.as_ref().map_or("", |it| it.get_ref()),
            has_native: members.iter().any(|at| library.entries[*at].is_native),
            role: role.map(|agent| agent.name.as_str()),
            has_policy: config.compiled_policy.is_some(),
        });
        Self { all_tools, few_tools, topics, wording }
    }
}
