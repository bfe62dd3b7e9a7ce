//! The `tool` of the records that are no use of their skill.

/// `sync` copies every skill, whether anyone wants it or not.
pub const SYNC: &str = "sync";
/// The prompt hook named the skill. A skill's own tool cannot have this name.
pub const SUGGESTED: &str = "hook/suggest";
