//! What a caller is told up front. For several teams together it is worked out when it is asked
//! for, since there are too many such sets to compile or to keep.

use std::borrow::Cow;
use std::collections::HashSet;

use skillbake_catalog::ToolsMode;
use skillbake_catalog::wording::{MAX_AGENTS, Offer, Wording};

use crate::call::view::View;

/// The entry in `tools/list` of the tool that searches in this mode, as JSON.
pub fn first_tool(view: View, mode: ToolsMode) -> Cow<'static, str> {
    match (view.compiled(), mode) {
        (Some((_, scope)), ToolsMode::Single) => view.catalog.str(scope.single_tool).into(),
        (Some((_, scope)), _) => view.catalog.str(scope.search_tool).into(),
        (None, ToolsMode::Single) => wording(view).single_tool.into(),
        (None, _) => wording(view).search_tool.into(),
    }
}

pub fn instructions(view: View, mode: ToolsMode) -> Cow<'static, str> {
    match view.compiled() {
        Some((_, scope)) => view.catalog.str(of_mode(scope.instructions, mode)).into(),
        None => of_mode(wording(view).instructions, mode).into(),
    }
}

/// The entries that `search` lists as tools: the pinned skills, and the agents if they are few.
pub fn few_tools(view: View) -> Vec<usize> {
    let catalog = view.catalog;
    if let Some((_, scope)) = view.compiled() {
        return catalog.indexes(scope.few_tools).collect();
    }
    let of_library = catalog.indexes(catalog.root().scope.few_tools);
    let mut few =
        Vec::from_iter(of_library.filter(|it| catalog.agent(*it).is_none() && view.has(*it)));
    let agents = Vec::from_iter(view.agents().filter(|agent| view.has_for_model(*agent)));
    if agents.len() <= MAX_AGENTS {
        few.extend(agents);
    }
    few
}

fn of_mode<T>([per_skill, search, single]: [T; 3], mode: ToolsMode) -> T {
    match mode {
        ToolsMode::Single => single,
        ToolsMode::Search => search,
        _ => per_skill,
    }
}

fn wording(view: View) -> Wording {
    let (catalog, root) = (view.catalog, view.catalog.root());
    let skills = view.all_tools().filter(|entry| catalog.agent(*entry).is_none());
    Wording::of(&Offer {
        has_native: view.entries().any(|entry| view.is_native(entry)),
        skills: &Vec::from_iter(skills.map(|skill| view.name(skill))),
        topics: &merged_topics(view),
        own_instructions: catalog.str(root.own_instructions),
        role: None,
        has_policy: !root.policy.is_empty(),
    })
}

/// Each team's first topic, then each one's second, and so on, so that all teams have a say.
fn merged_topics(view: View) -> Vec<&'static str> {
    let catalog = view.catalog;
    let of_team = |team: usize| catalog.str(catalog.teams()[team].topics).lines().enumerate();
    let mut ranked = Vec::from_iter(view.teams.iter().flat_map(of_team));
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut said = HashSet::new();
    ranked.into_iter().map(|(_, topic)| topic).filter(|topic| said.insert(*topic)).collect()
}
