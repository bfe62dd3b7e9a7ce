//! The formats that the compiler writes and a server reads: a compiled library and its lock file.

pub mod blob;
pub mod bundle;
pub mod goals;
pub mod names;
pub mod oauth;
pub mod paging;
pub mod placeholders;
pub mod schema;
pub mod skill_folder;
pub mod slot;
pub mod teams;

pub mod clients;
pub mod index;
pub mod lock;
pub mod policy;
pub mod tools;
pub mod withdrawn;

pub mod evals;
pub mod wording;

pub mod manifest;

use blob::{Blob, Flag, Header, Int, List, Span};
use bytemuck::{Pod, Zeroable};
use index::Index;
pub use phf;
use serde::{Deserialize, Serialize};
use skillbake_secrets::Scanner;
use teams::TeamSet;
use withdrawn::{Restored, Withdrawal};

/// A compiled library. A build script generates one as `static CATALOG`.
pub struct Catalog {
    /// All content and records.
    pub blob: Blob<'static>,
    /// From [`names::key`] to an index into [`Catalog::entries`]. The keys are hashes, because
    /// string keys would each cost a relocation at start-up. Where no Rust was generated, this is
    /// empty, and the blob's own [`NameTable`] serves.
    pub names: phf::Map<u64, u32>,
}

impl Catalog {
    /// The catalog of a blob that was written into a template.
    pub const fn of_blob(blob: Blob<'static>) -> Self {
        Self { blob, names: phf::Map::new() }
    }

    /// The record that leads to all others. It follows the header.
    pub fn root(&self) -> &'static Root {
        bytemuck::from_bytes(&self.blob.0[size_of::<Header>()..][..size_of::<Root>()])
    }

    /// The skills by name, then the agents by name. An agent is served much as a skill is.
    pub fn entries(&self) -> &'static [Skill] {
        self.blob.list(self.root().entries)
    }

    /// The entries that are skills.
    pub fn skills(&self) -> &'static [Skill] {
        &self.entries()[..self.entries().len() - self.agents().len()]
    }

    /// Agent-only data, in entry order.
    pub fn agents(&self) -> &'static [Agent] {
        self.blob.list(self.root().agents)
    }

    /// The teams, by name.
    pub fn teams(&self) -> &'static [Team] {
        self.blob.list(self.root().teams)
    }

    /// The agent that an entry is, if it is one.
    pub fn agent(&self, entry: usize) -> Option<&'static Agent> {
        self.agents().get(entry.checked_sub(self.skills().len())?)
    }

    /// The index of the entry with this name, `-` and `_` counted equal.
    pub fn find(&self, name: &str) -> Option<usize> {
        let key = names::key(name);
        let index = if self.names.is_empty() {
            self.root().names.candidate(self.blob, key)?
        } else {
            *self.names.get(&key)? as usize
        };
        names::same(self.str(self.entries()[index].name), name).then_some(index)
    }

    /// The entry that a user or a skill means by this name, which may be written `plugin:name`, or
    /// as the skill writes it.
    pub fn resolve(&self, name: &str) -> Option<usize> {
        let found = match name.split_once(':') {
            Some((plugin, inside)) => self
                .find_alias(&names::qualified(plugin, inside))
                .or_else(|| self.find_outside_plugins(plugin, name)),
            None => self.find(name),
        };
        found.or_else(|| self.find_alias(name))
    }

    /// The withdrawn skills, by name.
    pub fn withdrawals(&self) -> &'static [Withdrawal] {
        self.blob.list(self.root().withdrawn)
    }

    /// What a caller is told who asks for a withdrawn skill, by a name or a `skill://` URI.
    pub fn withdrawal_notice(&self, asked: &str) -> Option<String> {
        let name =
            asked.trim_start_matches("skill://").trim_start_matches('/').split('/').next()?;
        if self.resolve(name).is_some() {
            return None;
        }
        let called = |name| self.withdrawals().iter().find(|it| it.is_called(self.blob, name));
        let found = called(name).or_else(|| called(name.rsplit(':').next()?))?;
        Some(found.notice(self.blob))
    }

    /// How often a skill's withdrawal was taken back.
    pub fn times_restored(&self, name: &str) -> usize {
        let mut all = self.blob.list(self.root().restored).iter();
        all.find(|it| self.str(it.name) == name).map_or(0, |it| it.times.get())
    }

    /// Each [`Alias`], with the index of its entry.
    pub fn aliases(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        let blob = self.blob;
        let all = blob.list(self.root().aliases).iter();
        all.map(move |alias| (blob.str(alias.name), alias.entry.get()))
    }

    /// Skills name each other as `plugin:name` also where the library holds them without their
    /// plugin. Then the part before the colon says nothing.
    fn find_outside_plugins(&self, plugin: &str, name: &str) -> Option<usize> {
        let entry = self.find(name.rsplit(':').next()?)?;
        if self.withdrawals().iter().any(|it| it.is_called(self.blob, name)) {
            return None;
        }
        let start = names::qualified(plugin, "");
        let is_known = self.aliases().any(|(alias, _)| alias.starts_with(&start));
        if is_known || !self.entries()[entry].plugin.is_empty() { None } else { Some(entry) }
    }

    fn find_alias(&self, name: &str) -> Option<usize> {
        let aliases = self.blob.list(self.root().aliases);
        let at = aliases.binary_search_by_key(&name, |alias| self.str(alias.name)).ok()?;
        Some(aliases[at].entry.get())
    }

    /// The mode that the library's config asks for.
    pub fn tools_mode(&self) -> ToolsMode {
        ToolsMode::named(self.str(self.root().tools)).unwrap_or_default()
    }

    /// The secret scanner, in-house formats included.
    pub fn scanner(&self) -> Scanner<'static> {
        Scanner::new(self.blob.bytes(self.root().secrets))
    }

    /// The text of a span.
    pub fn str(&self, span: Span) -> &'static str {
        self.blob.str(span)
    }

    /// The indexes in a list.
    pub fn indexes(&self, list: List<Int>) -> impl ExactSizeIterator<Item = usize> + use<> {
        self.blob.list(list).iter().map(|index| index.get())
    }
}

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
    /// The name of a [`ToolsMode`].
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
    /// See [`Catalog::entries`].
    pub entries: List<Skill>,
    /// See [`Catalog::agents`].
    pub agents: List<Agent>,
    /// The whole library.
    pub scope: Scope,
    /// What search reads.
    pub index: Index,
    /// What a [bundle](crate::bundle) holds, by path.
    pub bundle: List<BundleFile>,
    /// The entries, by name.
    pub names: NameTable,
    /// See [`Catalog::resolve`]. Sorted by name.
    pub aliases: List<Alias>,
    /// The weights of the model that search uses, as ONNX, or nothing.
    pub model: Span,
    /// That model's `tokenizer.json`.
    pub tokeniser: Span,
    /// Whether the library had a lock file, and differed from it.
    pub unapproved: Flag,
    /// Whether audit records leave out a call's arguments.
    pub omits_arguments: Flag,
    /// See [`Catalog::teams`].
    pub teams: List<Team>,
    /// For each entry, the teams that get it. It is empty if there are no teams.
    pub teams_of: List<TeamSet>,
    /// The config's `instructions`, or nothing.
    pub own_instructions: Span,
    /// See [`Catalog::withdrawals`].
    pub withdrawn: List<Withdrawal>,
    /// See [`Catalog::times_restored`].
    pub restored: List<Restored>,
    /// In a published plugin, its [`teams::part_digest`].
    pub part: Span,
}

/// A name that no tool can have: `plugin:name`, or one that a skill gives itself, such as `紅茶`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Alias {
    /// The name, as it was written or as [`names::qualified`] has it.
    pub name: Span,
    /// The skill's index.
    pub entry: Int,
}

/// A perfect hash from [`names::key`] to an entry, as `phf_generator` works it out.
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
    fn candidate(&self, blob: Blob<'_>, key: u64) -> Option<usize> {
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

/// [`goals::Settings`](crate::goals::Settings), with strings in place of its enums.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct GoalSettings {
    /// `rule_based`, `programmatic` or `hybrid`.
    pub framework: String,
    /// `conservative`, `moderate` or `aggressive`.
    pub risk_tolerance: String,
    /// How many goals may be in progress at once.
    pub max_concurrent: usize,
    /// Whether past outcomes weigh on a decision.
    pub learning: bool,
    /// What it is good at.
    pub specializations: Vec<String>,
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

/// Which tools `tools/list` shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolsMode {
    /// `PerSkill` while that makes at most [`ToolsMode::AUTO_LIMIT`] tools, else `Search`.
    #[default]
    Auto,
    /// A tool for each skill, beside the built-in ones.
    PerSkill,
    /// The built-in tools and the pinned skills.
    Search,
    /// One tool that reaches all others.
    Single,
}

impl ToolsMode {
    /// Clients cap the tools of all their servers together at about twice this.
    pub const AUTO_LIMIT: usize = 60;

    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Auto, Self::PerSkill, Self::Search, Self::Single];

    /// The mode's name in the config and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::PerSkill => "per-skill",
            Self::Search => "search",
            Self::Single => "single",
        }
    }

    /// The mode that this one comes to, where `per-skill` would list this many tools.
    pub fn resolve(self, tools: usize) -> Self {
        match self {
            Self::Auto if tools <= Self::AUTO_LIMIT => Self::PerSkill,
            Self::Auto => Self::Search,
            other => other,
        }
    }

    /// The mode with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}
