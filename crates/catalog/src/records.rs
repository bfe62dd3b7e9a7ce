//! The records of a blob, from its [`Root`] down to each file.

use bytemuck::{Pod, Zeroable};

use crate::blob::{Blob, Flag, Int, List, Span};
use crate::index::Index;
use crate::teams::TeamSet;
use crate::withdrawn::{Restored, Withdrawal};

/// What holds for the whole library.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Root {
    /// The server's name.
    pub name: Span,
    /// The library's version.
    pub version: Span,
    /// The library's digest.
    pub digest: Span,
    /// The name of a [`ToolsMode`](crate::ToolsMode).
    pub tools: Span,
    /// Whether a secret in a call is redacted, rather than refused.
    pub redact: Flag,
    /// The folder of the audit log, if one is baked in.
    pub audit: Span,
    /// The [policy](crate::policy) as JSON, if there is one.
    pub policy: Span,
    /// The policy's `rules_text`.
    pub governance: Span,
    /// The secret scanner's table.
    pub secrets: Span,
    /// See [`Catalog::entries`](crate::Catalog::entries).
    pub entries: List<Skill>,
    /// See [`Catalog::agents`](crate::Catalog::agents).
    pub agents: List<Agent>,
    /// The whole library.
    pub scope: Scope,
    /// What search reads.
    pub index: Index,
    /// What a [bundle](crate::bundle) holds, by path.
    pub bundle: List<BundleFile>,
    /// The entries, by name.
    pub names: NameTable,
    /// See [`Catalog::resolve`](crate::Catalog::resolve). Sorted by name.
    pub aliases: List<Alias>,
    /// The weights of the model that search uses, as ONNX, or nothing.
    pub model: Span,
    /// That model's `tokenizer.json`.
    pub tokeniser: Span,
    /// Whether the library had a lock file, and differed from it.
    pub unapproved: Flag,
    /// Whether audit records leave out a call's arguments.
    pub omits_arguments: Flag,
    /// See [`Catalog::teams`](crate::Catalog::teams).
    pub teams: List<Team>,
    /// For each entry, the teams that get it. It is empty if there are no teams.
    pub teams_of: List<TeamSet>,
    /// The config's `instructions`, or nothing.
    pub own_instructions: Span,
    /// See [`Catalog::withdrawals`](crate::Catalog::withdrawals).
    pub withdrawn: List<Withdrawal>,
    /// See [`Catalog::times_restored`](crate::Catalog::times_restored).
    pub restored: List<Restored>,
    /// In a published plugin, its [`teams::part_digest`](crate::teams::part_digest).
    pub part: Span,
}

/// A name that no tool can have: `plugin:name`, or one that a skill gives itself, such as `紅茶`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Alias {
    /// The name, as it was written or as [`names::qualified`](crate::names::qualified) has it.
    pub name: Span,
    /// The skill's index.
    pub entry: Int,
}

/// A perfect hash from [`names::key`](crate::names::key) to an entry, as `phf_generator` works it out.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct NameTable {
    /// The seed of the hash function, little-endian.
    pub seed: [u8; 8],
    /// The two displacements of each bucket.
    pub displacements: List<[Int; 2]>,
    /// The index of the entry in each place of the table.
    pub entries: List<Int>,
}

impl NameTable {
    /// The only entry that can have this key. The caller compares the names.
    pub(crate) fn candidate(&self, blob: Blob<'_>, key: u64) -> Option<usize> {
        let (displacements, entries) = (blob.list(self.displacements), blob.list(self.entries));
        let hashes = phf_shared::hash(&key, &u64::from_le_bytes(self.seed));
        let bucket = (hashes.g as usize).checked_rem(displacements.len())?;
        let [first, second] = displacements[bucket].map(|displacement| displacement.get() as u32);
        let place = phf_shared::displace(hashes.f1, hashes.f2, first, second) as usize;
        Some(entries[place % entries.len()].get())
    }
}

/// One file of a folder that compiles to this library again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BundleFile {
    /// Its path in that folder.
    pub path: Span,
    /// Its content.
    pub bytes: Span,
    /// Whether it could be executed.
    pub executable: Flag,
}

/// What a server offers: the whole library, or one agent's or team's part of it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Scope {
    /// Its entries, in order.
    pub members: List<Int>,
    /// Those that `per-skill` lists as tools.
    pub all_tools: List<Int>,
    /// Those that `search` lists as tools.
    pub few_tools: List<Int>,
    /// The entry of `skill_search` in `tools/list`, as JSON.
    pub search_tool: Span,
    /// The entry of `mcp` in `tools/list`, as JSON.
    pub single_tool: Span,
    /// The server's instructions under `per-skill`, `search` and `single`.
    pub instructions: [Span; 3],
}

/// One team.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Team {
    /// Its name.
    pub name: Span,
    /// What `--team` serves.
    pub scope: Scope,
    /// The topics of its skills, a line each, from which those of several teams are merged.
    pub topics: Span,
    /// The groups at a host's issuer whose people are in it.
    pub groups: List<Span>,
}

/// What an agent has that a skill does not.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Agent {
    /// What `--agent` serves.
    pub scope: Scope,
    /// Its [goal settings](crate::goals::Settings) as JSON, or nothing if it tracks no goals.
    pub goals: Span,
    /// The skills whose text its prompt holds, and those in its prompt for a small limit.
    pub included: [List<Int>; 2],
}

/// One skill.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Skill {
    /// Its tool's name.
    pub name: Span,
    /// Its title, for people.
    pub title: Span,
    /// What it is for.
    pub description: Span,
    /// Its category, or nothing.
    pub category: Span,
    /// Its topic tags.
    pub tags: List<Span>,
    /// Its digest, as in the lock file.
    pub digest: Span,
    /// The layer that it came from.
    pub layer: Int,
    /// Its folder inside that layer.
    pub path: Span,
    /// Whether only the user may invoke it, through its prompt.
    pub user_only: Flag,
    /// Whether only the model may invoke it, so that it is no prompt.
    pub model_only: Flag,
    /// Whether the client has it from the plugin that this server came in, so that no list shows it.
    pub is_native: Flag,
    /// Whether a prompt of it has [placeholders](crate::placeholders).
    pub has_placeholders: Flag,
    /// The name of the plugin that it lies in, or nothing.
    pub plugin: Span,
    /// That plugin's folder in the layer.
    pub plugin_root: Span,
    /// Whether `path` is its one file, and no folder.
    pub is_one_file: Flag,
    /// The other skills whose files it names.
    pub linked: List<Int>,
    /// Whether it bundles something to run.
    pub has_scripts: Flag,
    /// Its entry in `tools/list`, as JSON.
    pub tool: Span,
    /// The fixed part of its execution prompt, escaped for a JSON string.
    pub prompt: Span,
    /// The same, for a client with [`Limit::Small`](crate::paging::Limit::Small).
    pub small_prompt: Span,
    /// The `toolUse` object of a reply, as JSON.
    pub tool_use: Span,
    /// The frontmatter of `SKILL.md` as served, as JSON.
    pub frontmatter: Span,
    /// Its files: `SKILL.md`, then the others by path.
    pub files: List<File>,
    /// The skills that it needs, those that its phases name included.
    pub dependencies: List<Int>,
    /// The skills that need it.
    pub dependants: List<Int>,
    /// Its phases, in order.
    pub phases: List<Phase>,
    /// The version that it states, or nothing.
    pub version: Span,
    /// What the gate decided about it, as JSON for the web page.
    pub governance: Span,
    /// The skills that are most like it, nearest first.
    pub neighbours: List<Int>,
    /// What its name and description mean, if the library has a model.
    pub vector: List<i8>,
}

/// One phase of a skill.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Phase {
    /// Its name.
    pub name: Span,
    /// The skill that it stands for, if any.
    pub skill: Int,
    /// Its prompt, or what follows that skill's, escaped for a JSON string.
    pub prompt: Span,
    /// The same, for a client with [`Limit::Small`](crate::paging::Limit::Small).
    pub small_prompt: Span,
}

/// One embedded file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct File {
    /// The path that it is served under, inside its skill.
    pub path: Span,
    /// The path that it had, which differs for an entry file not named `SKILL.md`.
    pub original_path: Span,
    /// The bytes that were on disk.
    pub original: Span,
    /// The bytes that are served: the original, unless that had to be decoded or repaired.
    pub served: Span,
    /// The text with its references made to work in a copy of the skill's folder, or nothing if
    /// they do as they are.
    pub portable: Span,
    /// SHA-256 of the served bytes.
    pub digest: [u8; 32],
    /// Whether the served bytes are UTF-8 text.
    pub is_text: Flag,
    /// Whether it could be executed.
    pub executable: Flag,
    /// The innermost skill whose folder holds it.
    pub owner: Int,
}
