//! The `tool` of the records that no call of a tool makes. No skill's name has a `/`.

/// `sync` copies every skill, whether anyone wants it or not.
pub const SYNC: &str = "sync";
pub const SYNC_REMOVED: &str = "sync/remove";
/// `install` registered this executable with a client.
pub const INSTALLED: &str = "install/server";
pub const UNINSTALLED: &str = "install/remove";
/// The prompt hook named the skill.
pub const SUGGESTED: &str = "hook/suggest";
/// A client loaded its own copy of the skill.
pub const LOADED: &str = "hook/load";
pub const HOOK: &str = "hook";
pub const EXPORT: &str = "export";
pub const ARCHIVE: &str = "archive";
pub const EXTRACT: &str = "extract";

/// The `rule` of a `sync` that left a user's edit in place.
pub const EDITED_COPY: &str = "edited-copy";
/// What `copy_of` says of a copy that is no longer as `sync` wrote it.
pub const EDITED: &str = "edited";
