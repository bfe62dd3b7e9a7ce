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
mod tools_mode;

pub mod clients;
pub mod index;
pub mod lock;
pub mod policy;
pub mod tools;
pub mod withdrawn;

pub mod evals;
mod records;
pub mod wording;

pub mod manifest;

use blob::{Blob, Header, Int, List, Span};
pub use phf;
pub use records::{Agent, Alias, BundleFile, File, NameTable, Phase, Root, Scope, Skill, Team};
use skillbake_secrets::Scanner;
pub use tools_mode::ToolsMode;
use withdrawn::Withdrawal;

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
