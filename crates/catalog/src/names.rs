//! The one set of names that skills, agents and built-in tools share.

/// The name of a server whose config gives none.
pub const UNNAMED_SERVER: &str = "skills";

/// The tools that a server may have of its own. No skill gets one of these names, so adding a
/// policy or an agent to a library never renames anything.
pub const BUILT_IN: &[&str] = &[
    "skill_search",
    "skill_load",
    "skill_read",
    "mcp",
    "validate_operation",
    "validate_path",
    "validate_command",
    "scan_secrets",
    "read_governance",
    "read_audit_log",
    "iteration_complete",
    "create_agent_goal",
    "update_agent_goal",
    "complete_agent_goal",
    "make_agent_decision",
    "get_agent_recommendations",
    "get_agent_state",
    "get_agent_metrics",
    "update_agent_context",
];

/// Whether a library is a later build of one of its name, which `had` so many skills, of which it
/// has `lost` some. Two libraries may have one name, so it must keep half. Under the default name,
/// which many have, it must keep more.
pub fn is_same_library(name: &str, had: usize, lost: usize) -> bool {
    let is_doubtful = name == UNNAMED_SERVER && lost > 0 && 2 * lost == had;
    2 * lost <= had && !is_doubtful
}

/// Whether two names are one. Some clients turn `-` into `_`.
pub fn same(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().map(fold).eq(b.bytes().map(fold))
}

/// The spelling that all of a name's forms share.
pub fn canonical(name: &str) -> String {
    name.replace('_', "-")
}

/// How `plugin:name` is looked up.
pub fn qualified(plugin: &str, name: &str) -> String {
    canonical(&format!("{plugin}:{name}")).to_lowercase()
}

/// A name's key in the perfect-hash table: 64-bit FNV-1a.
pub fn key(name: &str) -> u64 {
    name.bytes().map(fold).fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// Up to three candidates that `name` may have been meant as, nearest first.
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Vec<&'c str> {
    // No name is longer, and the comparison is quadratic.
    let name = canonical(skillbake_text::prefix(name, 80)).to_lowercase();
    let mut scored: Vec<_> = candidates
        .into_iter()
        .map(|candidate| {
            let known = canonical(candidate).to_lowercase();
            let part = name.len() > 2 && (known.contains(&name) || name.contains(&known));
            let likeness = strsim::normalized_damerau_levenshtein(&name, &known);
            (likeness + if part { 0.4 } else { 0.0 }, candidate)
        })
        .filter(|(score, _)| *score >= 0.5)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.into_iter().take(3).map(|(_, candidate)| candidate).collect()
}

/// How many letters must be added, dropped, changed or swapped to make one name of the other.
pub fn distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(a, b)
}

/// ``did you mean `a` or `b`?``, if any candidate is near.
pub fn suggestion<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<String> {
    let near = nearest(name, candidates);
    (!near.is_empty()).then(|| format!("did you mean `{}`?", near.join("` or `")))
}

/// What to tell someone who named a team that is not among the `known` ones.
pub fn team_hint(name: &str, known: &[&str]) -> String {
    if known.is_empty() {
        return "this library has none; add a `[team.NAME]` to skillbake.toml".into();
    }
    suggestion(name, known.iter().copied()).unwrap_or(format!("the teams are {}", known.join(", ")))
}

/// Whether two texts are no more than two slips of the keyboard apart.
pub fn is_slip(a: &str, b: &str) -> bool {
    a.len().abs_diff(b.len()) <= 2 && a.len() <= 256 && strsim::osa_distance(a, b) <= 2
}

fn fold(byte: u8) -> u8 {
    if byte == b'_' { b'-' } else { byte }
}
