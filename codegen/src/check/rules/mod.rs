//! The rules, a file each: what it finds, why that matters, and the check.

use super::{Advice, Findings, Subject};
use crate::library::rule::{Rule, Weight};

pub(super) type Check = fn(&Subject<'_>, &mut Findings);

macro_rules! rules {
    ($($module:ident),* $(,)?) => {
        /// Every rule, in the order of the manual.
        pub static RULES: &[&Rule] = &[$(&$module::RULE),*];

        /// The check of each, in the same order.
        pub(super) static CHECKS: &[Check] = &[$($module::check),*];
    };
}

mod agent_settings;
mod broad_tool_grant;
mod broken_link;
mod credential_access;
mod damaged_text;
mod documentation;
mod duplicate_name;
mod empty_library;
mod extension_limit;
mod frontmatter_syntax;
mod headers_required;
mod hidden_instruction;
mod hidden_text;
mod ignored_file;
mod invalid_config;
mod lfs_pointer;
mod license;
mod lock_mismatch;
mod name_collision;
mod no_circular_deps;
mod no_secrets_in_code;
mod no_team;
mod obfuscated_code;
mod path_escape;
mod persistence;
mod phase_gate;
mod plugin_manifest;
mod policy_test;
mod possible_secret;
mod remote_code;
mod shadowed_skill;
mod similar_skills;
mod size_limit;
mod skill_spec;
mod skipped_skill;
mod stale_config;
mod stale_waiver;
mod tags_required;
mod token_budget;
mod tool_name;
mod unclear_flag;
mod unfilled_template;
mod unknown_dependency;
mod unreadable_skill;
mod unused_exclude;
mod unused_team_pattern;
mod user_config;

rules![
    headers_required,
    tags_required,
    documentation,
    no_circular_deps,
    no_secrets_in_code,
    unknown_dependency,
    duplicate_name,
    phase_gate,
    unreadable_skill,
    lfs_pointer,
    path_escape,
    size_limit,
    hidden_text,
    remote_code,
    obfuscated_code,
    credential_access,
    license,
    agent_settings,
    policy_test,
    empty_library,
    lock_mismatch,
    invalid_config,
    possible_secret,
    hidden_instruction,
    persistence,
    broad_tool_grant,
    skill_spec,
    frontmatter_syntax,
    damaged_text,
    broken_link,
    token_budget,
    name_collision,
    shadowed_skill,
    similar_skills,
    unfilled_template,
    skipped_skill,
    tool_name,
    extension_limit,
    stale_waiver,
    stale_config,
    unused_exclude,
    unused_team_pattern,
    no_team,
    unclear_flag,
    plugin_manifest,
    user_config,
    ignored_file,
];

/// Whether a rule is about how a skill is written, and not about safety, licences, what is served
/// under which name, or the config.
pub(super) fn is_of_form(rule: &Rule) -> bool {
    let of_form = [
        &broken_link::RULE,
        &documentation::RULE,
        &extension_limit::RULE,
        &frontmatter_syntax::RULE,
        &headers_required::RULE,
        &similar_skills::RULE,
        &skill_spec::RULE,
        &tags_required::RULE,
        &token_budget::RULE,
        &unfilled_template::RULE,
    ];
    of_form.iter().any(|known| known.id == rule.id)
}

pub(super) use empty_library::drop_if_explained;
pub(super) use headers_required::say_once;
pub(super) use invalid_config::RULE as INVALID_CONFIG;
pub(super) use stale_waiver::RULE as STALE_WAIVER;
